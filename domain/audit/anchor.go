package audit

import "time"

// Anchor is a seal's timestamp, or how the attempts to get one have gone.
type Anchor struct {
	// Token is the authority's whole DER TimeStampResp (RFC 3161), as `openssl ts -verify -in` reads it, or nil. Its message
	// imprint names SHA-256 as the algorithm, and holds the raw 32 bytes of the checkpoint's root.
	Token []byte
	// Attempts counts the requests made, and Failure says why the last one gave no token.
	Attempts int
	Failure  string
	// NextAttemptAt is when a seal with no token, or with one from an unknown root, is tried again.
	NextAttemptAt *time.Time
}

// TokenStatus is what a timestamp token proves.
type TokenStatus string

const (
	// TokenVerified is a sound token whose signer chains to a trusted root at the token's time.
	TokenVerified TokenStatus = "verified"
	// TokenUnknownRoot is a sound token whose signer chains to no trusted root. Anyone could have made it.
	TokenUnknownRoot TokenStatus = "unknown_root"
	// TokenInvalid is malformed, refused, for another digest, wrongly signed, or signed by a certificate unfit for timestamping.
	TokenInvalid TokenStatus = "invalid"
)

// TokenCheck is the verdict on one token.
type TokenCheck struct {
	Status TokenStatus
	// Time and Signer (the certificate's subject) are the token's claims. They are empty if it is invalid.
	Time   time.Time
	Signer string
	// Reason says why the token is not verified.
	Reason string
}

// TokenChecker judges stored tokens against the roots that it trusts, with no network and no clock.
type TokenChecker interface {
	// CheckToken takes an [Anchor]'s Token and the raw 32 bytes that it should cover.
	CheckToken(token, digest []byte) TokenCheck
}
