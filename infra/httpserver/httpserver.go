// Package httpserver is an HTTP server that no slow client can tie up.
//
// Its deadlines are on progress, not on the whole request, so a large file
// may take as long as it needs and a handler may work or wait for as long as it likes.
package httpserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

// patience is how long a client may keep the server waiting.
type patience struct {
	// Header is for all of a request's headers, and Idle for the next request.
	Header, Idle time.Duration
	// Read is for more of a body, and Write for taking a part of the reply.
	Read, Write time.Duration
}

// Write is the longest, since the kernel wakes a writer only once much of its buffer has gone.
var defaultPatience = patience{Header: 10 * time.Second, Idle: 2 * time.Minute, Read: 30 * time.Second, Write: 2 * time.Minute}

// Server serves one handler.
type Server struct {
	server   *http.Server
	patience patience
}

// New returns a Server that is not yet listening.
func New(handler http.Handler) *Server { return newServer(handler, defaultPatience) }

func newServer(handler http.Handler, limits patience) *Server {
	return &Server{patience: limits, server: &http.Server{
		Handler: pacingBodies(handler, limits.Read), ReadHeaderTimeout: limits.Header, IdleTimeout: limits.Idle,
	}}
}

// Serve always returns an error: [http.ErrServerClosed] after Drain.
func (s *Server) Serve(listener net.Listener) error {
	return s.server.Serve(pacedListener{Listener: listener, patience: s.patience.Write})
}

// RegisterOnShutdown has f called when Drain begins, to end calls that only wait.
func (s *Server) RegisterOnShutdown(f func()) { s.server.RegisterOnShutdown(f) }

// Drain stops listening and lets the calls in flight finish. It cuts off those that outlast ctx.
func (s *Server) Drain(ctx context.Context) error {
	if err := s.server.Shutdown(ctx); err != nil {
		return errors.Join(fmt.Errorf("cut off the calls that were still running: %w", err), s.server.Close())
	}
	return nil
}
