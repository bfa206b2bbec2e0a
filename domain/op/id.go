package op

import (
	"encoding/base32"

	"github.com/google/uuid"
)

// idEncoding is Crockford's alphabet, which sorts as the bytes do and has no look-alike letters.
var idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// NewID returns an id that says what it names and sorts by age, as in plan_06e4v7m2q1…
func NewID(kind string) string {
	id := uuid.Must(uuid.NewV7())
	return kind + "_" + idEncoding.EncodeToString(id[:])
}
