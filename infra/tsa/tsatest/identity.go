package tsatest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Identity is a root and a timestamping certificate under it, valid from 2000 to 2100.
type Identity struct {
	Root, Certificate *x509.Certificate
	Key               *ecdsa.PrivateKey
	// The files hold the same in PEM form.
	RootsFile, CertificateFile, KeyFile string
}

// NewIdentity makes a new root and signer. alter, unless nil, may spoil the signer's certificate before it is issued.
func NewIdentity(t testing.TB, alter func(*x509.Certificate)) Identity {
	t.Helper()
	from, until := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
	root, rootKey := issue(t, &x509.Certificate{
		Subject: pkix.Name{CommonName: "Test Root"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}, nil, nil)

	// RFC 3161 wants the usage critical, which the template's own field cannot say.
	timestamping, err := asn1.Marshal([]asn1.ObjectIdentifier{{1, 3, 6, 1, 5, 5, 7, 3, 8}})
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Test Authority"}, NotBefore: from, NotAfter: until, KeyUsage: x509.KeyUsageDigitalSignature,
		ExtraExtensions: []pkix.Extension{{Id: asn1.ObjectIdentifier{2, 5, 29, 37}, Critical: true, Value: timestamping}},
	}
	if alter != nil {
		alter(template)
	}
	certificate, key := issue(t, template, root, rootKey)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)

	dir := t.TempDir()
	write := func(name, kind string, der []byte) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	return Identity{
		Root: root, Certificate: certificate, Key: key,
		RootsFile:       write("root.pem", "CERTIFICATE", root.Raw),
		CertificateFile: write("signer.pem", "CERTIFICATE", certificate.Raw),
		KeyFile:         write("signer.key", "PRIVATE KEY", keyDER),
	}
}

func issue(t testing.TB, template, parent *x509.Certificate, parentKey *ecdsa.PrivateKey) (*x509.Certificate, *ecdsa.PrivateKey) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	if parent == nil {
		parent, parentKey = template, key
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), parentKey)
	require.NoError(t, err)
	certificate, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	return certificate, key
}
