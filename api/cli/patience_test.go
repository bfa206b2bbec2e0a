package cli_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/api/cli"
)

func fetchWithin(t *testing.T, patience time.Duration, handler http.HandlerFunc) ([]byte, error) {
	t.Parallel()
	server := httptest.NewServer(handler)
	defer server.Close()
	reply, err := cli.NewClient(patience).Get(server.URL)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	return io.ReadAll(reply.Body)
}

func sendByte(w http.ResponseWriter) {
	_, _ = io.WriteString(w, "x")
	_ = http.NewResponseController(w).Flush()
}

func TestAClientGivesUpOnAServerThatNeverAnswers(t *testing.T) {
	_, err := fetchWithin(t, 200*time.Millisecond, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	assert.ErrorContains(t, err, "the server was silent for 200ms")
}

func TestAClientGivesUpOnAReplyThatStops(t *testing.T) {
	_, err := fetchWithin(t, time.Second, func(w http.ResponseWriter, r *http.Request) {
		sendByte(w)
		<-r.Context().Done()
	})
	assert.ErrorContains(t, err, "the server was silent for 1s")
}

func TestAReplyThatKeepsComingMayOutlastThePatience(t *testing.T) {
	const patience, parts = 2 * time.Second, 25
	body, err := fetchWithin(t, patience, func(w http.ResponseWriter, _ *http.Request) {
		for range parts {
			sendByte(w)
			time.Sleep(patience / 20)
		}
	})
	require.NoError(t, err)
	assert.Len(t, body, parts)
}
