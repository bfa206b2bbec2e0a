// Package smtp hands mail to a relay.
package smtp

import (
	"context"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"github.com/wneessen/go-mail"
)

const (
	// timeout bounds one message, from the dial to the relay's acceptance.
	timeout = 30 * time.Second

	submissionPort    = 587
	submissionTLSPort = 465
)

// Mailer is safe for concurrent use: each message has a connection of its own.
type Mailer struct {
	host    string
	from    string
	options []mail.Option
}

// The URL is not quoted back: it may hold a password.
var errBadURL = errors.New("the relay's URL must be smtp://[user:password@]host[:port], or smtps:// for TLS from the start")

// New contacts nothing. With smtp://, a relay must offer STARTTLS unless it is on a loopback address.
func New(relayURL, from string) (*Mailer, error) {
	relay, err := url.Parse(relayURL)
	if err != nil || (relay.Scheme != "smtp" && relay.Scheme != "smtps") || relay.Hostname() == "" || len(relay.Path) > 1 || relay.RawQuery != "" {
		return nil, errBadURL
	}
	if _, err := netmail.ParseAddress(from); err != nil {
		return nil, fmt.Errorf("the sender must be an address, such as Ballast <ballast@example.com>; got %q", from)
	}
	m := &Mailer{host: relay.Hostname(), from: from}
	port, auth, security := submissionPort, mail.SMTPAuthAutoDiscover, mail.WithTLSPolicy(mail.TLSMandatory)
	if relay.Scheme == "smtps" {
		port, security = submissionTLSPort, mail.WithSSL()
	} else if m.host == "localhost" || net.ParseIP(m.host).IsLoopback() {
		auth, security = mail.SMTPAuthPlainNoEnc, mail.WithTLSPolicy(mail.NoTLS)
	}
	if relay.Port() != "" {
		if port, err = strconv.Atoi(relay.Port()); err != nil {
			return nil, errBadURL
		}
	}
	m.options = []mail.Option{security, mail.WithPort(port), mail.WithTimeout(timeout)}
	if relay.User != nil {
		password, _ := relay.User.Password()
		m.options = append(m.options, mail.WithSMTPAuth(auth), mail.WithUsername(relay.User.Username()), mail.WithPassword(password))
	}
	if _, err := mail.NewClient(m.host, m.options...); err != nil {
		return nil, fmt.Errorf("%w: %w", errBadURL, err)
	}
	return m, nil
}

// Send returns once the relay has accepted the message. Its error is logged and stored, so it leaves the recipient out.
func (m *Mailer) Send(ctx context.Context, to, subject, text string) error {
	if err := m.send(ctx, to, subject, text); err != nil {
		recipient := regexp.MustCompile(`(?i)` + regexp.QuoteMeta(to))
		return fmt.Errorf("send mail through %s: %s", m.host, recipient.ReplaceAllLiteralString(err.Error(), "the recipient"))
	}
	return nil
}

func (m *Mailer) send(ctx context.Context, to, subject, text string) error {
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if err := errors.Join(message.From(m.from), message.To(to)); err != nil {
		return err
	}
	message.Subject(subject)
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(mail.TypeTextPlain, text)

	client, err := mail.NewClient(m.host, m.options...)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return client.DialAndSendWithContext(ctx, message)
}
