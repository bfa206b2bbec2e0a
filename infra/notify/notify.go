// Package notify sends alerts to webhooks, chat services and mailboxes. Their addresses come from users, so it connects only to
// public hosts and to those that the operator names, follows no redirect, and repeats nothing of an address or of a reply.
package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/mail"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/alert"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/dialguard"
)

// maxReply bounds a reply's headers, and its body, which is read only for how long to wait.
const maxReply = 16 << 10

// Sender is an [alert.Sender]. It is safe for concurrent use.
type Sender struct {
	// Hosts may be reached at any address, and without TLS. Each is a host, or a host and a port.
	Hosts []string
	// Offline allows no other host.
	Offline bool
	// Strangers means that anyone on the network may make a team. Mail then goes only to the domains in Hosts.
	Strangers bool
	// Mailer is nil if the server sends no mail.
	Mailer team.Mailer
}

var errNoMail = errors.New("this server sends no mail until its operator sets BALLAST_SMTP_URL and --mail-from")

// Check contacts nothing. What a name resolves to is checked at each connection instead.
func (s Sender) Check(kind alert.Kind, address string) error {
	if kind == alert.Email {
		if s.Mailer == nil {
			return fmt.Errorf("cannot be used: %w", errNoMail)
		}
		if parsed, err := mail.ParseAddress(address); err != nil || parsed.Address != address {
			return errors.New("must be one e-mail address, such as risk@example.com")
		}
		if domain := address[strings.LastIndex(address, "@")+1:]; s.Strangers && !s.names(&url.URL{Host: domain}) {
			return errors.New("must be at a domain in this server's --alert-hosts, since anyone may sign up to it")
		}
		return nil
	}
	target, err := url.Parse(address)
	if err != nil || target.Scheme != "https" && target.Scheme != "http" || target.Hostname() == "" {
		return errors.New("must be a web address that starts with https://")
	}
	if !s.names(target) {
		host := strings.ToLower(strings.TrimSuffix(target.Hostname(), "."))
		literal, notLiteral := netip.ParseAddr(host)
		switch {
		case s.Offline:
			return errors.New("must be on a host in this server's --alert-hosts, since it runs with --offline")
		case notLiteral == nil && !dialguard.IsPublic(literal), strings.HasSuffix("."+host, ".localhost"):
			return errors.New("must be on a public host, or on one in this server's --alert-hosts")
		case target.Scheme != "https":
			return errors.New("must start with https://, unless its host is in this server's --alert-hosts")
		}
	}
	switch {
	case kind == alert.Telegram && (!strings.HasSuffix(target.Path, "/sendMessage") || target.Query().Get("chat_id") == ""):
		return errors.New("must have the form https://api.telegram.org/bot<token>/sendMessage?chat_id=<chat>")
	case kind == alert.Ntfy && strings.Trim(target.Path, "/") == "":
		return errors.New("must end with a topic, as in https://ntfy.sh/<topic>")
	}
	return nil
}

// names reports whether the operator has named the target's host.
func (s Sender) names(target *url.URL) bool {
	port := target.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[target.Scheme]
	}
	return slices.ContainsFunc(s.Hosts, func(host string) bool {
		return strings.EqualFold(strings.Trim(host, "[]"), target.Hostname()) || strings.EqualFold(host, net.JoinHostPort(target.Hostname(), port))
	})
}

// Send checks the address again, since the server's settings may have changed since it was stored.
func (s Sender) Send(ctx context.Context, kind alert.Kind, to alert.Target, m alert.Message) error {
	if err := s.Check(kind, to.Address); err != nil {
		return fmt.Errorf("its address %w", err)
	}
	if kind == alert.Email {
		if err := s.Mailer.Send(ctx, to.Address, m.Title, m.Text+"\n\n"+m.URL+"\n"); err != nil {
			// The cause names the operator's relay, so it goes to the log and not to the team.
			slog.WarnContext(ctx, "an alert was not mailed", "cause", err)
			return errors.New("the server's mail relay could not be reached, or refused the message")
		}
		return nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.Address, nil)
	if err != nil {
		return errors.New("its address cannot be read")
	}
	request.Header.Set("User-Agent", "Ballast")
	request.Header.Set("Content-Type", "application/json")
	if login := request.URL.User; login != nil {
		password, _ := login.Password()
		request.SetBasicAuth(login.Username(), password)
	}
	body, err := formats[kind](request, to, m)
	if err != nil {
		return err
	}
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return s.post(request)
}

func (s Sender) post(request *http.Request) error {
	dialer := net.Dialer{Control: dialguard.OnlyPublic}
	if s.names(request.URL) {
		dialer.Control = nil
	}
	// A transport, unlike a client, never follows a redirect. It has no proxy, which would hide the real address from the check.
	transport := http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: maxReply}
	defer transport.CloseIdleConnections() // this also ends a dial that outlives the request
	response, err := transport.RoundTrip(request)
	if err != nil {
		return explain(request.Context(), err)
	}
	defer response.Body.Close()
	status := response.StatusCode
	if status >= http.StatusOK && status < http.StatusMultipleChoices {
		return nil
	}
	reason := strings.TrimSpace(fmt.Sprintf("its host answered %d %s", status, http.StatusText(status)))
	if status >= http.StatusMultipleChoices && status < http.StatusBadRequest {
		reason += ", and redirects are not followed"
	}
	return &alert.Refusal{Reason: reason, RetryAfter: retryAfter(response)}
}

// explain replaces a connection's error with one that reveals nothing of the server's own network, not even whether a name exists in it.
func explain(ctx context.Context, err error) error {
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case unresolved || errors.Is(err, dialguard.ErrNotPublic):
		return dialguard.ErrNotPublic
	case untrusted:
		return errors.New("its host has no valid certificate")
	case ctx.Err() != nil:
		return errors.New("its host did not answer in time")
	default:
		return errors.New("its host could not be reached")
	}
}

// retryAfter takes the longest wait that the header names, or the body as Discord and Telegram write it.
func retryAfter(response *http.Response) time.Duration {
	var body struct {
		RetryAfter float64 `json:"retry_after"`
		Parameters struct {
			RetryAfter float64 `json:"retry_after"`
		} `json:"parameters"`
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxReply)).Decode(&body) // most replies are no JSON
	header := response.Header.Get("Retry-After")
	seconds, _ := strconv.ParseFloat(header, 64)
	if date, err := http.ParseTime(header); err == nil {
		seconds = time.Until(date).Seconds()
	}
	// The upper bound keeps the duration from overflowing.
	if seconds = min(max(seconds, body.RetryAfter, body.Parameters.RetryAfter), 1e9); seconds > 0 {
		return time.Duration(seconds * float64(time.Second))
	}
	return 0
}
