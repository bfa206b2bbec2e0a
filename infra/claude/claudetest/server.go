// Package claudetest stands in for Anthropic's Messages API on loopback. It checks each
// request as the API's documentation says, and then gives the reply that a test queued.
package claudetest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/ballast-desk/ballast/infra/claude"
)

// The one key and the one model that the server knows.
const (
	Key   = "a-key-for-tests"
	Model = "claude-sonnet-5-5"
)

// Server is a running stand-in.
type Server struct {
	URL string

	t        testing.TB
	mu       sync.Mutex
	replies  []Reply
	requests []Request
}

// New starts a server that stops with the test. A sound request with no reply queued fails the test.
func New(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Config is for a client of this server.
func (s *Server) Config() claude.Config { return claude.Config{URL: s.URL, Key: Key, Model: Model} }

// Queue adds replies, each for one sound request.
func (s *Server) Queue(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies = append(s.replies, replies...)
}

// Requests lists the sound requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	request, refusal := check(r)
	if refusal != nil {
		refusal(w, r)
		return
	}
	s.next(request)(w, r)
}

func (s *Server) next(request Request) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	if len(s.replies) == 0 {
		s.t.Errorf("the model was asked a question that the test did not expect: %+v", request.Messages)
		return Fail(http.StatusBadRequest)
	}
	reply := s.replies[0]
	s.replies = s.replies[1:]
	if request.thinksPastItsTokens() {
		return Stop("max_tokens", "")
	}
	return reply
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Request-Id", requestID)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have given up
}
