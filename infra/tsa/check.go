// Package tsa gets RFC 3161 timestamps from an authority, and checks them.
package tsa

import (
	"bytes"
	"crypto"
	"crypto/x509"
	_ "embed" // for the built-in root
	"errors"
	"fmt"
	"os"

	"github.com/digitorus/pkcs7"
	"github.com/digitorus/timestamp"

	"github.com/ballast-desk/ballast/domain/audit"
)

// Checker is an [audit.TokenChecker]. It does not check revocation.
type Checker struct {
	// Roots are the certificates that an authority must chain to. With nil, no token is verified:
	// the system's roots vouch for web servers, not for clocks.
	Roots *x509.CertPool
}

// DefaultURL is Sigstore's authority, whose root is built in. docs/reference/audit-format.md explains the choice.
const DefaultURL = "https://timestamp.sigstore.dev/api/v1/timestamp"

//go:embed sigstore_root.pem
var defaultRoot []byte

// NewChecker trusts only the PEM certificates in the file or, if the name is empty, the root of [DefaultURL].
func NewChecker(rootsFile string) (_ Checker, err error) {
	text := defaultRoot
	if rootsFile != "" {
		if text, err = os.ReadFile(rootsFile); err != nil {
			return Checker{}, fmt.Errorf("--tsa-roots: %w", err)
		}
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(text) {
		return Checker{}, fmt.Errorf("--tsa-roots: %s holds no certificate in PEM form", rootsFile)
	}
	return Checker{Roots: roots}, nil
}

// CheckToken judges a DER TimeStampResp as of its own time, so a proof outlives its signer's certificate.
func (c Checker) CheckToken(token, digest []byte) audit.TokenCheck {
	stamp, signer, err := open(token, digest)
	if err != nil {
		return audit.TokenCheck{Status: audit.TokenInvalid, Reason: err.Error()}
	}
	check := audit.TokenCheck{Status: audit.TokenUnknownRoot, Time: stamp.Time.UTC(), Signer: signer.Subject.String()}
	if c.Roots == nil {
		check.Reason = "no root is trusted"
		return check
	}
	intermediates := x509.NewCertPool()
	for _, certificate := range stamp.Certificates {
		intermediates.AddCert(certificate)
	}
	_, err = signer.Verify(x509.VerifyOptions{
		Roots: c.Roots, Intermediates: intermediates, CurrentTime: stamp.Time,
		KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageTimeStamping},
	})
	if err != nil {
		check.Reason = "the signer does not chain to a trusted root: " + err.Error()
		return check
	}
	check.Status = audit.TokenVerified
	return check
}

// open checks all that needs no root: status, signature, imprint and the signer's fitness.
func open(token, digest []byte) (stamp *timestamp.Timestamp, signer *x509.Certificate, err error) {
	// The BER reader indexes past the end of some malformed input.
	defer func() {
		if recover() != nil {
			stamp, signer, err = nil, nil, errors.New("the token is malformed")
		}
	}()
	// This checks the signature whenever the token carries a certificate, which is required below.
	if stamp, err = timestamp.ParseResponse(token); err != nil {
		return nil, nil, fmt.Errorf("not a granted, well-signed timestamp: %.200s", err.Error())
	}
	if stamp.HashAlgorithm != crypto.SHA256 || !bytes.Equal(stamp.HashedMessage, digest) {
		return nil, nil, errors.New("the token's imprint is not this root")
	}
	signed, err := pkcs7.Parse(stamp.RawToken)
	if err != nil {
		return nil, nil, err
	}
	if signer = signed.GetOnlySigner(); signer == nil {
		return nil, nil, errors.New("the token must have one signer, and carry its certificate")
	}
	return stamp, signer, checkSigner(signed, signer, stamp.Time)
}
