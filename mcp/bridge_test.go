package mcp_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/mcp"
)

func (c caller) bridge(t *testing.T, in io.Reader) string {
	var out strings.Builder
	require.NoError(t, (&mcp.Bridge{URL: c.url, Token: c.token, Client: http.DefaultClient}).Run(t.Context(), in, &out))
	return out.String()
}

func TestTheBridgeAnswersEveryRequestOnALineOfItsOwn(t *testing.T) {
	t.Parallel()
	out := newSite(t).newCaller(t).bridge(t, strings.NewReader(
		initialize+"\r\n"+`{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n\nnot JSON\n"+whoami))
	assert.Equal(t, 3, strings.Count(out, "\n"), out)
	assert.Contains(t, out, `"protocolVersion":"2025-11-25"`)
	assert.Contains(t, out, `"id":null,"error":{"code":-32700`)
	assert.Contains(t, out, `"structuredContent"`)
}

func TestTheBridgeSaysWhyARequestWasNotDelivered(t *testing.T) {
	t.Parallel()
	c := newSite(t).newCaller(t)
	stopped := httptest.NewServer(http.NotFoundHandler())
	stopped.Close()
	for says, c := range map[string]caller{
		"401 Unauthorized: the token is not one": {url: c.url, token: "mistyped"},
		"it is not a Ballast endpoint":           {url: c.url + "/more", token: c.token},
		"cannot reach Ballast":                   {url: stopped.URL, token: c.token},
	} {
		out := c.bridge(t, strings.NewReader(whoami))
		assert.Contains(t, out, `"id":2,"error"`)
		assert.Contains(t, out, says)
	}
}

func TestTheBridgeCancelsItsOwnCallByHangingUp(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in, client := io.Pipe()
	go func() {
		defer client.Close()
		fmt.Fprintln(client, wait)
		<-s.waiting
		fmt.Fprintln(client, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`)
		<-s.cancelled
	}()
	assert.Empty(t, s.newCaller(t).bridge(t, in), "a cancelled request gets no reply")
}
