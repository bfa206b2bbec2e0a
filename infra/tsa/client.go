package tsa

import (
	"bytes"
	"context"
	"crypto"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"net/url"
	"time"

	"github.com/digitorus/timestamp"
)

const (
	// requestTimeout is short enough for a tool call to wait on.
	requestTimeout = 10 * time.Second
	// maxReplyBytes is ten times a reply with a chain of three RSA certificates.
	maxReplyBytes = 64 << 10
	// nonceBytes is the 64 bits that RFC 3161 suggests.
	nonceBytes = 8
)

// Client asks one authority for timestamps over HTTP. A user and password in the URL are sent as basic authentication.
type Client struct {
	URL string
}

// A redirect would send the root to a host that the operator did not choose.
var direct = &http.Client{
	Timeout:       requestTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Stamp returns the DER TimeStampResp for a SHA-256 digest, having checked all but its root, which is for a [Checker].
// Its errors never quote the URL, so a team may be shown them.
func (c Client) Stamp(ctx context.Context, digest []byte) ([]byte, error) {
	random := make([]byte, nonceBytes)
	rand.Read(random)
	request := timestamp.Request{HashAlgorithm: crypto.SHA256, HashedMessage: digest, Certificates: true, Nonce: new(big.Int).SetBytes(random)}
	query, err := request.Marshal()
	if err != nil {
		return nil, fmt.Errorf("encode the timestamp request: %w", err)
	}
	token, err := c.post(ctx, query)
	if err != nil {
		return nil, err
	}
	stamp, _, err := open(token, digest)
	if err != nil {
		return nil, err
	}
	if stamp.Nonce == nil || stamp.Nonce.Cmp(request.Nonce) != 0 {
		return nil, errors.New("the token's nonce is not this request's")
	}
	return token, nil
}

func (c Client) post(ctx context.Context, query []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(query))
	if err != nil {
		return nil, errors.New("the authority's address is not valid")
	}
	request.Header.Set("Content-Type", "application/timestamp-query")
	reply, err := direct.Do(request)
	if err != nil {
		if quoting, ok := errors.AsType[*url.Error](err); ok {
			err = quoting.Err
		}
		return nil, fmt.Errorf("the authority could not be reached: %w", err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK && reply.StatusCode != http.StatusCreated {
		return nil, fmt.Errorf("the authority answered with HTTP status %d", reply.StatusCode)
	}
	token, err := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the authority's reply was cut short: %w", err)
	case len(token) > maxReplyBytes:
		return nil, fmt.Errorf("the authority's reply is longer than %d bytes", maxReplyBytes)
	}
	return token, nil
}
