package oauth

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// maxAddressBytes is several times the longest redirect or document address of a known client.
const maxAddressBytes = 512

var (
	// webAddress leaves out all that browsers and Go might read differently, or that could pass
	// for another host on the consent page: a login, a backslash, and anything but printable ASCII.
	webAddress = regexp.MustCompile(`^https://(?:[A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(?::\d{1,5})?` + pathAndQuery)
	// loopbackAddress captures what stands before and after the port.
	loopbackAddress = regexp.MustCompile(`^(http://(?:127\.0\.0\.1|\[::1\]|localhost))(?::\d{1,5})?` + pathAndQuery)
)

// pathAndQuery is printable ASCII with no space, # or backslash.
const pathAndQuery = `([/?][!"$-\[\]-~]*)?$`

func wellFormed(address string, form *regexp.Regexp) bool {
	_, err := url.Parse(address)
	return err == nil && len(address) <= maxAddressBytes && form.MatchString(address)
}

// mayRedirectTo holds MCP's rule: https, or the person's own computer. Unlike RFC 8252, it allows no application's own scheme.
func mayRedirectTo(address string) bool {
	return wellFormed(address, webAddress) || wellFormed(address, loopbackAddress)
}

// redirect returns the address to answer at, if the client has registered it. The match is exact, but for the
// port of a loopback address, which a program learns only as it starts to listen (RFC 8252, section 7.3).
func (c Client) redirect(asked string) (string, bool) {
	if asked == "" {
		return c.RedirectURIs[0], len(c.RedirectURIs) == 1
	}
	return asked, slices.ContainsFunc(c.RedirectURIs, func(registered string) bool {
		return withoutLoopbackPort(registered) == withoutLoopbackPort(asked)
	})
}

func withoutLoopbackPort(address string) string {
	return loopbackAddress.ReplaceAllString(address, "${1}${2}")
}

// hostOf is for an address that is well formed.
func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Host)
}

// withParameters keeps the address's own query as it is.
func withParameters(address string, parameters url.Values) string {
	if strings.Contains(address, "?") {
		return address + "&" + parameters.Encode()
	}
	return address + "?" + parameters.Encode()
}
