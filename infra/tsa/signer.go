package tsa

import (
	"bytes"
	"crypto"
	_ "crypto/sha1" // the first form of certificate id
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"slices"
	"time"

	"github.com/digitorus/pkcs7"
)

var (
	oidTSTInfo              = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 16, 1, 4}
	oidSigningCertificate   = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 16, 2, 12}
	oidSigningCertificateV2 = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 16, 2, 47}
	oidExtendedKeyUsage     = asn1.ObjectIdentifier{2, 5, 29, 37}

	certificateHashes = map[string]crypto.Hash{
		pkcs7.OIDDigestAlgorithmSHA1.String():   crypto.SHA1,
		pkcs7.OIDDigestAlgorithmSHA256.String(): crypto.SHA256,
		pkcs7.OIDDigestAlgorithmSHA384.String(): crypto.SHA384,
		pkcs7.OIDDigestAlgorithmSHA512.String(): crypto.SHA512,
	}
)

// signingCertificate reads both the attribute of RFC 2634 and its second version, of RFC 5035.
type signingCertificate struct {
	IDs []struct {
		Algorithm    pkix.AlgorithmIdentifier `asn1:"optional"`
		Hash         []byte
		IssuerSerial asn1.RawValue `asn1:"optional"`
	}
	Policies asn1.RawValue `asn1:"optional"`
}

// checkSigner holds the signer to RFC 3161, sections 2.3 and 2.4.2.
func checkSigner(signed *pkcs7.PKCS7, signer *x509.Certificate, at time.Time) error {
	var contentType asn1.ObjectIdentifier
	if err := signed.UnmarshalSignedAttribute(pkcs7.OIDAttributeContentType, &contentType); err != nil || !contentType.Equal(oidTSTInfo) {
		return errors.New("what the authority signed is not a timestamp")
	}
	critical := slices.ContainsFunc(signer.Extensions, func(e pkix.Extension) bool { return e.Critical && e.Id.Equal(oidExtendedKeyUsage) })
	if !critical || len(signer.UnknownExtKeyUsage) > 0 || !slices.Equal(signer.ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageTimeStamping}) {
		return errors.New("the signer's certificate must have timestamping as its only, critical, extended key usage")
	}
	if at.Before(signer.NotBefore) || at.After(signer.NotAfter) {
		return errors.New("the signer's certificate was not valid at the token's time")
	}
	if !namesSigner(signed, oidSigningCertificateV2, crypto.SHA256, signer) && !namesSigner(signed, oidSigningCertificate, crypto.SHA1, signer) {
		return errors.New("the token's certificate id is not that of its signer")
	}
	return nil
}

// namesSigner reports whether the attribute's first id is the signer's hash.
func namesSigner(signed *pkcs7.PKCS7, attribute asn1.ObjectIdentifier, hash crypto.Hash, signer *x509.Certificate) bool {
	var named signingCertificate
	if err := signed.UnmarshalSignedAttribute(attribute, &named); err != nil || len(named.IDs) == 0 {
		return false
	}
	id := named.IDs[0]
	if algorithm := id.Algorithm.Algorithm; algorithm != nil {
		if hash = certificateHashes[algorithm.String()]; hash == 0 {
			return false
		}
	}
	sum := hash.New()
	sum.Write(signer.Raw)
	return bytes.Equal(sum.Sum(nil), id.Hash)
}
