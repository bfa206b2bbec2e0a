package httpserver

import (
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"time"
)

const (
	// timePerByte is the slowest that a body may come: about 1 kB a second.
	timePerByte = time.Millisecond
	// writeChunk is how much of a reply each deadline covers.
	writeChunk = 64 << 10
)

func pacingBodies(next http.Handler, patience time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Body != http.NoBody {
			body := &pacedBody{ReadCloser: r.Body, control: http.NewResponseController(w), patience: patience, left: patience}
			// The server itself reads what a handler leaves.
			_ = body.control.SetReadDeadline(time.Now().Add(patience)) // a closed connection fails the read too
			// net/http inspects the type of the original request's body, so the body is replaced on a copy of the request.
			r = r.WithContext(r.Context())
			r.Body = body
		}
		next.ServeHTTP(w, r)
	})
}

// pacedBody gives a request's body a time budget. Waiting for a read spends it and each byte received
// adds to it, so that neither silence nor a trickle can go on for ever.
type pacedBody struct {
	io.ReadCloser
	control        *http.ResponseController
	patience, left time.Duration
	// Once err is set, no more deadlines are set. After the body, net/http keeps reading to detect
	// a disconnect, and a deadline on that read would cancel the call.
	err error
}

func (b *pacedBody) Read(p []byte) (n int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	started := time.Now()
	if err := b.control.SetReadDeadline(started.Add(b.left)); err != nil {
		return 0, err
	}
	n, b.err = b.ReadCloser.Read(p)
	b.left = min(b.patience, b.left-time.Since(started)+time.Duration(n)*timePerByte)
	return n, b.err
}

type pacedListener struct {
	net.Listener
	patience time.Duration
}

func (l pacedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &pacedConn{Conn: conn, patience: l.patience}, nil
}

// pacedConn gives each part of a write its own deadline.
type pacedConn struct {
	net.Conn
	patience time.Duration
}

func (c *pacedConn) Write(p []byte) (written int, err error) {
	for chunk := range slices.Chunk(p, writeChunk) {
		if err := c.SetWriteDeadline(time.Now().Add(c.patience)); err != nil {
			return written, err
		}
		n, err := c.Conn.Write(chunk)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// CloseWrite is how the server lets a client read a refusal while it is still sending.
func (c *pacedConn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return errors.ErrUnsupported
}
