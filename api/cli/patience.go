package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	// CallPatience is how long the server may be silent. It allows for verifying a million events on a slow machine.
	CallPatience = 10 * time.Minute
	// uploadPatience is as long as the server lets an import's transaction run.
	uploadPatience = time.Hour
)

// NewClient returns a client that gives up once the server has been silent for patience. A reply that keeps arriving has no
// limit. It follows no redirect, which could turn a POST into a GET or carry the token elsewhere.
func NewClient(patience time.Duration) *http.Client {
	return &http.Client{
		Transport:     patientTransport(patience),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type patientTransport time.Duration

func (t patientTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	patience := time.Duration(t)
	ctx, cancel := context.WithCancelCause(request.Context())
	silence := time.AfterFunc(patience, func() { cancel(fmt.Errorf("the server was silent for %s", patience)) })
	end := func() {
		silence.Stop()
		cancel(nil)
	}
	reply, err := http.DefaultTransport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		end()
		return nil, err
	}
	reply.Body = patientBody{ReadCloser: reply.Body, heard: func() { silence.Reset(patience) }, end: end}
	return reply, nil
}

type patientBody struct {
	io.ReadCloser
	heard, end func()
}

func (b patientBody) Read(p []byte) (int, error) {
	b.heard()
	return b.ReadCloser.Read(p)
}

func (b patientBody) Close() error {
	defer b.end()
	return b.ReadCloser.Close()
}
