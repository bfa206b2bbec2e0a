package mcp

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// checkOrigin keeps other sites' pages out, as the MCP specification requires.
// A page can point its own name at 127.0.0.1, so on a loopback connection the
// Host must be one that is ours, too.
func checkOrigin(r *http.Request, public *url.URL) error {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	if local != nil && isLoopback(local.String()) && !isLoopback(r.Host) && !strings.EqualFold(hostname(r.Host), public.Hostname()) {
		return op.Errorf(op.Forbidden, "this server does not answer to that Host: start it with --public-url")
	}
	origin := r.Header.Get("Origin")
	if origin == "" || origin == public.Scheme+"://"+public.Host {
		return nil
	}
	if page, err := url.Parse(origin); err == nil && page.Host == r.Host && isLoopback(r.Host) {
		return nil
	}
	return op.Errorf(op.Forbidden, "pages from another origin may not call this endpoint")
}

func isLoopback(authority string) bool {
	host := hostname(authority)
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func hostname(authority string) string { return (&url.URL{Host: authority}).Hostname() }
