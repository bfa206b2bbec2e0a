// Package smtptest stands in for a mail relay, on loopback. It speaks the part
// of RFC 5321 that submitting a message needs, and AUTH PLAIN of RFC 4954.
package smtptest

import (
	"bytes"
	"encoding/base64"
	"io"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"net/textproto"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

const user, password = "ballast", "relay-password"

// Message is one that the relay accepted.
type Message struct {
	// To is the envelope's recipient.
	To     string
	Header mail.Header
	Text   string
}

// Relay accepts mail from a client that has signed in.
type Relay struct {
	// URL holds the credentials.
	URL string
	// Refusing makes the relay turn every recipient away for now.
	Refusing atomic.Bool

	mu       sync.Mutex
	messages []Message
}

// New starts a relay, which stops when the test ends.
func New(t testing.TB) *Relay {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	r := &Relay{URL: "smtp://" + user + ":" + password + "@" + listener.Addr().String()}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go r.converse(textproto.NewConn(conn))
		}
	}()
	return r
}

// Messages are those accepted so far.
func (r *Relay) Messages() []Message {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.messages)
}

func (r *Relay) converse(conn *textproto.Conn) {
	defer conn.Close()
	var signedIn bool
	var to string
	reply := "220 relay.test ESMTP"
	for conn.PrintfLine("%s", reply) == nil {
		line, err := conn.ReadLine()
		if err != nil {
			return
		}
		verb, argument, _ := strings.Cut(line, " ")
		reply = "250 OK"
		switch verb {
		case "EHLO":
			reply = "250-relay.test\r\n250 AUTH PLAIN"
		case "AUTH":
			reply = "535 5.7.8 Authentication credentials invalid"
			if signedIn = argument == "PLAIN "+base64.StdEncoding.EncodeToString([]byte("\x00"+user+"\x00"+password)); signedIn {
				reply = "235 2.7.0 Authentication successful"
			}
		case "MAIL":
			if !signedIn {
				reply = "530 5.7.0 Authentication required"
			}
		case "RCPT":
			if to = strings.Trim(strings.TrimPrefix(argument, "TO:"), "<>"); r.Refusing.Load() {
				reply = "450 4.2.0 <" + to + ">: try again later"
			}
		case "DATA":
			if err := r.accept(conn, to); err != nil {
				reply = "554 5.6.0 The message is malformed"
			}
		case "QUIT":
			reply = "221 Bye"
		case "NOOP", "RSET":
		default:
			reply = "502 5.5.1 Command not implemented"
		}
	}
}

func (r *Relay) accept(conn *textproto.Conn, to string) error {
	if err := conn.PrintfLine("354 End with a line of one dot"); err != nil {
		return err
	}
	data, err := conn.ReadDotBytes()
	if err != nil {
		return err
	}
	message, err := mail.ReadMessage(bytes.NewReader(data))
	if err != nil {
		return err
	}
	if message.Header.Get("Content-Transfer-Encoding") == "quoted-printable" {
		message.Body = quotedprintable.NewReader(message.Body)
	}
	text, err := io.ReadAll(message.Body)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.messages = append(r.messages, Message{To: to, Header: message.Header, Text: string(text)})
	return nil
}
