// Package clientdoc fetches OAuth clients' metadata documents. Their addresses come
// from users, so it connects only to public hosts, follows no redirect, and reads little.
package clientdoc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/infra/dialguard"
)

const (
	// patience is for the whole fetch, which a person is waiting on.
	patience       = 5 * time.Second
	maxHeaderBytes = 16 << 10
	// defaultFreshness is how long a document with no cache header is cached: long enough to read the consent page and submit it.
	defaultFreshness = 5 * time.Minute
)

// errWithdrawn means that the host itself says the document does not exist. The built-in copy is not used in that case.
var errWithdrawn = errors.New("its host says that there is no such document")

// Fetcher is safe for concurrent use.
type Fetcher struct {
	hosts     []string
	dialer    *net.Dialer
	transport *http.Transport
	patience  time.Duration
}

// New returns a fetcher for the hosts, or with none for any.
func New(hosts ...string) *Fetcher {
	dialer := &net.Dialer{Control: dialguard.OnlyPublic}
	// It has no proxy, which would hide the real address from the check.
	transport := &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: maxHeaderBytes}
	return &Fetcher{hosts: hosts, dialer: dialer, transport: transport, patience: patience}
}

// Fetch returns a document, and how long it may be cached. If the host does not give one of the [knownDocuments], it returns the built-in copy.
func (f *Fetcher) Fetch(ctx context.Context, address string) ([]byte, time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, f.patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.Scheme != "https" {
		return nil, 0, errors.New("its address is not an https one")
	}
	isHost := func(host string) bool { return strings.EqualFold(host, request.URL.Hostname()) }
	if len(f.hosts) > 0 && !slices.ContainsFunc(f.hosts, isHost) {
		return nil, 0, errors.New("its host is not among this server's --oauth-client-hosts")
	}
	document, freshFor, err := f.get(request)
	if known, ok := knownDocuments[address]; ok && !json.Valid(document) && !errors.Is(err, errWithdrawn) {
		return []byte(known), defaultFreshness, nil
	}
	return document, freshFor, err
}

func (f *Fetcher) get(request *http.Request) ([]byte, time.Duration, error) {
	ctx := request.Context()
	request.Header.Set("Accept", "application/json")
	// A transport, unlike a client, never follows a redirect.
	response, err := f.transport.RoundTrip(request)
	if err != nil {
		return nil, 0, f.explain(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusGone {
		return nil, 0, errWithdrawn
	}
	if response.StatusCode != http.StatusOK {
		return nil, 0, fmt.Errorf("its host answered %d, not 200", response.StatusCode)
	}
	document, err := io.ReadAll(io.LimitReader(response.Body, oauth.MaxMetadataBytes+1))
	// A host may end its reply cleanly when it sees the connection close.
	if err != nil || ctx.Err() != nil {
		return nil, 0, f.explain(ctx, err)
	}
	if len(document) > oauth.MaxMetadataBytes {
		return nil, 0, fmt.Errorf("it is longer than %d bytes", oauth.MaxMetadataBytes)
	}
	return document, freshness(response.Header), nil
}

// explain replaces a connection's error with one that reveals nothing of the server's own network, not even whether a name exists in it.
func (f *Fetcher) explain(ctx context.Context, err error) error {
	_, unresolved := errors.AsType[*net.DNSError](err)
	switch {
	case unresolved || errors.Is(err, dialguard.ErrNotPublic):
		return dialguard.ErrNotPublic
	case ctx.Err() != nil:
		return fmt.Errorf("its host did not answer in %s", f.patience)
	default:
		return errors.New("its host could not be reached with a valid certificate")
	}
}

func freshness(header http.Header) time.Duration {
	fresh := defaultFreshness
	for directive := range strings.SplitSeq(strings.ToLower(strings.Join(header.Values("Cache-Control"), ",")), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
		case "no-store", "no-cache":
			return 0
		case "max-age":
			seconds, _ := strconv.ParseUint(value, 10, 31) // an overflow gives the maximum, and a malformed value gives 0
			fresh = time.Duration(seconds) * time.Second
		}
	}
	return fresh
}
