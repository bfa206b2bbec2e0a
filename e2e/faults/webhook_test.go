//go:build linux

package faults

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// webhook receives alerts as the manual says to: it unfolds storms, and ignores a webhook-id that it has seen.
type webhook struct {
	url string

	mu   sync.Mutex
	seen map[string]bool
	// alerts are each a type and the id of its subject, in the order of arrival.
	alerts  []string
	repeats int
}

func startWebhook(t *testing.T) *webhook {
	h := &webhook{seen: map[string]bool{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil { // its sender was killed
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		h.receive(r.Header.Get("webhook-id"), gjson.ParseBytes(body))
	}))
	t.Cleanup(server.Close)
	h.url = server.URL
	return h
}

func (h *webhook) receive(id string, message gjson.Result) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.seen[id] {
		h.repeats++
		return
	}
	h.seen[id] = true
	alerts := []gjson.Result{message}
	if message.Get("type").Str == "alert.storm" {
		alerts = message.Get("data.alerts").Array()
	}
	for _, a := range alerts {
		h.alerts = append(h.alerts, a.Get("type").Str+" "+cmp.Or(a.Get("data.halt_id").Str, a.Get("data.decision_id").Str))
	}
}

func (h *webhook) received() (alerts []string, repeats int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.alerts), h.repeats
}
