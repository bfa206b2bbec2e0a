package bundle

import (
	"encoding/pem"
	"errors"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/audit"
)

// FingerprintOfID returns the fingerprint in a key's id, for [Trust].
func FingerprintOfID(id string) (fingerprint string, ok bool) {
	_, fingerprint, _ = strings.Cut(id, "-")
	return fingerprint, keyID.MatchString(id)
}

// FingerprintsOfPEM returns those of one or more public keys, for [Trust].
func FingerprintsOfPEM(text []byte) ([]string, error) {
	var fingerprints []string
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		key, err := audit.ParsePublicKey(pem.EncodeToMemory(block))
		if err != nil {
			return nil, err
		}
		fingerprints = append(fingerprints, audit.Fingerprint(key))
	}
	if len(fingerprints) == 0 {
		return nil, errors.New("it holds no public key in PEM form")
	}
	return fingerprints, nil
}

func (v *verifier) loadKeys() {
	for _, file := range v.manifest.Files {
		match := keyName.FindStringSubmatch(file.Name)
		if match == nil {
			continue
		}
		text, ok := v.content(file.Name)
		if !ok {
			continue
		}
		if key, err := audit.ParsePublicKey(text); err != nil || !audit.KeyMatchesID(key, match[1]) {
			v.find(BadSignature, file.Name, 0, "it is not the key that its name says")
		} else {
			v.keys[match[1]] = audit.PublicKey{ID: match[1], Key: key}
		}
	}
}

func (v *verifier) checkSignature(name, id string, body, signature []byte) {
	key, known := v.keys[id]
	switch {
	case !known:
		v.find(BadSignature, name, 0, "the bundle lacks its key, %.50q", id)
	case !key.Verify(body, signature):
		v.find(BadSignature, name, 0, "its signature is not that of key %s over these bytes", id)
	case !slices.Contains(v.signers, id):
		v.signers = append(v.signers, id)
		if len(v.trust.Keys) > 0 && !slices.Contains(v.trust.Keys, audit.Fingerprint(key.Key)) {
			v.find(UntrustedKey, name, 0, "it is signed by key %s, which was not given with --key", id)
		}
	}
}
