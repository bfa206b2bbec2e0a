package api

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnIPv6SubscriberIsThrottledAsOneCaller(t *testing.T) {
	t.Parallel()
	for ip, want := range map[string]string{
		"192.0.2.7":            "192.0.2.7",
		"::ffff:192.0.2.7":     "192.0.2.7",
		"2001:db8:1:2::1":      "2001:db8:1:2::/64",
		"2001:DB8:1:2:a:b:c:d": "2001:db8:1:2::/64",
		"2001:db8:1:3::1":      "2001:db8:1:3::/64",
		"":                     "",
	} {
		assert.Equal(t, want, throttledAs(ip), ip)
	}
}
