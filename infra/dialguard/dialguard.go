// Package dialguard keeps an address that a user gave from reaching the server's own network.
package dialguard

import (
	"errors"
	"net/netip"
	"slices"
	"syscall"
)

// ErrNotPublic is the refusal of [OnlyPublic].
var ErrNotPublic = errors.New("its host has no public address")

// globalIPv6 is all that is allocated for global unicast. The ranges that embed
// an IPv4 address lie outside it (mapped, NAT64) or are listed below (6to4, Teredo).
var globalIPv6 = netip.MustParsePrefix("2000::/3")

// specialUse follows IANA's special-purpose registries, with multicast.
var specialUse = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),       // this network
	netip.MustParsePrefix("10.0.0.0/8"),      // private
	netip.MustParsePrefix("100.64.0.0/10"),   // carriers' NAT
	netip.MustParsePrefix("127.0.0.0/8"),     // loopback
	netip.MustParsePrefix("169.254.0.0/16"),  // link-local, where clouds keep their metadata
	netip.MustParsePrefix("172.16.0.0/12"),   // private
	netip.MustParsePrefix("192.0.0.0/24"),    // protocol assignments
	netip.MustParsePrefix("192.0.2.0/24"),    // documentation
	netip.MustParsePrefix("192.88.99.0/24"),  // 6to4 relays
	netip.MustParsePrefix("192.168.0.0/16"),  // private
	netip.MustParsePrefix("198.18.0.0/15"),   // benchmarks
	netip.MustParsePrefix("198.51.100.0/24"), // documentation
	netip.MustParsePrefix("203.0.113.0/24"),  // documentation
	netip.MustParsePrefix("224.0.0.0/3"),     // multicast, reserved and broadcast
	netip.MustParsePrefix("2001::/23"),       // protocol assignments, Teredo among them
	netip.MustParsePrefix("2001:db8::/32"),   // documentation
	netip.MustParsePrefix("2002::/16"),       // 6to4
	netip.MustParsePrefix("3fff::/20"),       // documentation
}

// OnlyPublic is a dialer's Control. It sees each address that a name resolved to, just
// before the connection, so a name cannot resolve one way for the check and another for the dial.
func OnlyPublic(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil || !IsPublic(target.Addr()) {
		return ErrNotPublic
	}
	return nil
}

// IsPublic reports whether an address is routed on the internet.
func IsPublic(address netip.Addr) bool {
	address = address.Unmap()
	// No prefix contains an address with a zone.
	if !address.Is4() && !globalIPv6.Contains(address) {
		return false
	}
	return !slices.ContainsFunc(specialUse, func(block netip.Prefix) bool { return block.Contains(address) })
}
