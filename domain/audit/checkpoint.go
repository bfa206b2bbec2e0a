package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ballast-desk/ballast/domain/op"
)

// Every signed document names its kind under the key "type", so that a signature on one never passes for another.
const (
	CheckpointType = "ballast.checkpoint"
	ManifestType   = "ballast.manifest"
)

// Checkpoint commits to the events of one UTC day. It is serialised once as RFC 8785
// JSON, and those bytes are stored and signed. It is a released format: a golden file pins it.
type Checkpoint struct {
	// Type is CheckpointType and Version is FormatVersion.
	Type    string `json:"type"`
	Version int    `json:"version"`
	TeamID  string `json:"team_id"`
	Day     Day    `json:"day"`
	// Final means that the day was over and LastSeq is its last event: a day has one such
	// checkpoint. An interim one covers the day's events so far, and a day may have several.
	Final bool `json:"final"`
	// FirstSeq is always the day's first event. LastSeq is inclusive.
	FirstSeq int64 `json:"first_seq"`
	LastSeq  int64 `json:"last_seq"`
	// Root is the [Tree] of the data_hash of events FirstSeq to LastSeq.
	Root string `json:"root"`
	// PrevRoot is the root of the final checkpoint that ends at FirstSeq-1, or GenesisHash if FirstSeq is 1.
	PrevRoot string `json:"prev_root"`
	// LastDataHash is the data_hash of event LastSeq, which commits to the whole chain before it.
	LastDataHash string `json:"last_data_hash"`
	// SignedAt is the server's own claim. Only an authority's token proves a time.
	SignedAt op.Instant `json:"signed_at"`
	KeyID    string     `json:"key_id"`
}

// ParseCheckpoint reads a checkpoint's bytes, and refuses any that this format
// would not have written. It does not check a signature.
func ParseCheckpoint(body []byte) (Checkpoint, error) {
	var c Checkpoint
	if err := json.Unmarshal(body, &c); err != nil {
		return Checkpoint{}, fmt.Errorf("not a checkpoint: %w", err)
	}
	switch {
	case c.Type != CheckpointType:
		return Checkpoint{}, fmt.Errorf("not a checkpoint: its type is %.40q", c.Type)
	case c.Version != FormatVersion:
		return Checkpoint{}, fmt.Errorf("the checkpoint has format version %d; this build reads %d", c.Version, FormatVersion)
	case !c.Day.Valid() || c.FirstSeq < 1 || c.LastSeq < c.FirstSeq:
		return Checkpoint{}, errors.New("the checkpoint names an impossible day or range of events")
	}
	for _, hash := range []string{c.Root, c.PrevRoot, c.LastDataHash} {
		if _, err := HashBytes(hash); err != nil {
			return Checkpoint{}, fmt.Errorf("in the checkpoint, %w", err)
		}
	}
	if canonical, err := Canonical(c); err != nil || !bytes.Equal(canonical, body) {
		return Checkpoint{}, errors.New("the checkpoint is not in canonical form")
	}
	return c, nil
}

// Seal is a stored checkpoint: its exact bytes, its signature, its timestamp,
// and copies of the fields by which it is looked up.
type Seal struct {
	// Day, LastSeq and Final identify the seal within its team.
	Day     Day
	LastSeq int64
	Final   bool

	Body []byte
	// Signature is the 64 bytes of pure Ed25519 (RFC 8032) over Body.
	Signature []byte
	Anchor
}
