package api

import "net/netip"

// subscriberBits is the length of the smallest IPv6 prefix that one subscriber is given. They may use any address in it.
const subscriberBits = 64

// throttledAs is the name under which a caller's attempts are counted: its IPv4 address, or its IPv6 network.
func throttledAs(ip string) string {
	address, err := netip.ParseAddr(ip)
	if err != nil {
		return ip
	}
	if address = address.Unmap(); address.Is4() {
		return address.String()
	}
	return netip.PrefixFrom(address, subscriberBits).Masked().String()
}
