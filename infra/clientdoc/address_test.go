package clientdoc

import (
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/infra/dialguard"
)

// These tests give addresses to the dialer's check as text. Nothing is dialled.

func TestTheDialersCheckRefusesEveryAddressThatIsNotPublic(t *testing.T) {
	check := New().dialer.Control
	for host := range strings.FieldsSeq(`
		0.0.0.0 0.1.2.3 10.0.0.1 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.255.0.1 169.254.0.1 169.254.255.254
		172.16.0.0 172.31.255.255 192.0.0.8 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 198.19.255.255 198.51.100.1 203.0.113.1
		224.0.0.1 240.0.0.1 255.255.255.255
		:: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:a00:1:: 3fff::1
		5f00::1 fc00::1 fd00::1 fe80::1 fe80::1%eth0 2600::1%eth0 fec0::1 ff02::1 a-name.example`) {
		assert.ErrorIs(t, check("tcp", net.JoinHostPort(host, "443"), nil), dialguard.ErrNotPublic, host)
	}
}

func TestTheDialersCheckAdmitsThePublicAddressesBesideThoseRanges(t *testing.T) {
	check := New().dialer.Control
	for host := range strings.FieldsSeq(`
		9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255 172.15.255.255 172.32.0.0
		192.167.255.255 192.169.0.0 198.17.255.255 198.20.0.0 223.255.255.255 ::ffff:11.0.0.0 2001:200::1 2003::1 2600::1`) {
		assert.NoError(t, check("tcp", net.JoinHostPort(host, "443"), nil), host)
	}
}
