package hosting

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestHealthChecksNeedNoToken(t *testing.T) {
	for _, path := range []string{"/healthz", "/readyz"} {
		health := e2e.REST[struct{ Status string }](t, harness.Client{URL: e2e.Shared.URL}, http.MethodGet, path, nil)
		assert.Equal(t, "ok", health.Status, path)
	}
}
