package audit

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// PublicKey checks signed documents.
type PublicKey struct {
	// ID is the key's generation in decimal, a hyphen, and its [Fingerprint].
	ID  string
	Key ed25519.PublicKey
}

// Fingerprint is the first 32 hex characters of the SHA-256 of a key's raw 32 bytes.
func Fingerprint(key ed25519.PublicKey) string {
	sum := sha256.Sum256(key)
	return hex.EncodeToString(sum[:16])
}

// KeyMatchesID reports whether a key id names this key.
func KeyMatchesID(key ed25519.PublicKey, id string) bool {
	_, fingerprint, _ := strings.Cut(id, "-")
	return len(key) == ed25519.PublicKeySize && fingerprint == Fingerprint(key)
}

// Verify reports whether the signature is this key's over exactly these bytes. So does
//
//	openssl pkeyutl -verify -pubin -inkey KEY.pem -rawin -in BODY -sigfile SIGNATURE
func (k PublicKey) Verify(body, signature []byte) bool {
	return len(k.Key) == ed25519.PublicKeySize && ed25519.Verify(k.Key, body, signature)
}

// PEM is the key as a "PUBLIC KEY" block (RFC 8410).
func (k PublicKey) PEM() []byte {
	der, _ := x509.MarshalPKIXPublicKey(k.Key) // an Ed25519 key always encodes
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})
}

// ParsePublicKey reads the first block of what [PublicKey.PEM] writes.
func ParsePublicKey(text []byte) (ed25519.PublicKey, error) {
	if block, _ := pem.Decode(text); block != nil {
		parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
		if key, ok := parsed.(ed25519.PublicKey); ok {
			return key, nil
		}
	}
	return nil, errors.New("not an Ed25519 public key in PEM form")
}

// Keyring signs with one key, and knows every key that its secrets can derive.
// Those are the only keys that the server trusts: it takes none from the database.
type Keyring struct {
	secrets [][]byte
	private ed25519.PrivateKey
	current PublicKey
}

// NewKeyring signs with the given generation, from 1, of the secret's keys. Retired secrets only verify.
func NewKeyring(generation int, secret []byte, retired ...[]byte) *Keyring {
	private, public := deriveKey(secret, generation)
	return &Keyring{secrets: append([][]byte{secret}, retired...), private: private, current: public}
}

// Current is the key that signs. A document carries its ID under "key_id".
func (r *Keyring) Current() PublicKey { return r.current }

// Sign signs a document's canonical bytes, which must hold its "type" and the current "key_id".
func (r *Keyring) Sign(body []byte) []byte { return ed25519.Sign(r.private, body) }

// Key derives the key with this id, of any generation, if it comes from one of the ring's secrets.
func (r *Keyring) Key(id string) (PublicKey, bool) {
	prefix, _, _ := strings.Cut(id, "-")
	generation, err := strconv.Atoi(prefix)
	if err != nil {
		return PublicKey{}, false
	}
	for _, secret := range r.secrets {
		if _, key := deriveKey(secret, generation); key.ID == id {
			return key, true
		}
	}
	return PublicKey{}, false
}

// deriveKey must never change, or no existing checkpoint could be verified.
func deriveKey(secret []byte, generation int) (ed25519.PrivateKey, PublicKey) {
	seed, err := hkdf.Key(sha256.New, secret, nil, fmt.Sprintf("ballast signing key %d", generation), ed25519.SeedSize)
	if err != nil {
		panic(err) // only for a length that SHA-256 cannot give
	}
	private := ed25519.NewKeyFromSeed(seed)
	public := ed25519.PublicKey(private[ed25519.SeedSize:])
	return private, PublicKey{ID: fmt.Sprintf("%d-%s", generation, Fingerprint(public)), Key: public}
}
