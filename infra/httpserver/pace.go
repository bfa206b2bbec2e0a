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
			// The server looks at the type of its own request's body, so that one is left alone.
			r = r.WithContext(r.Context())
			r.Body = body
		}
		next.ServeHTTP(w, r)
	})
}

// pacedBody charges the client for the time that reads wait, and pays it
// for each byte, so that neither silence nor a trickle can go on for ever.
type pacedBody struct {
	io.ReadCloser
	control        *http.ResponseController
	patience, left time.Duration
	// err ends the deadlines. After a body the server watches for the client's leaving, and one would cancel the call.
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
