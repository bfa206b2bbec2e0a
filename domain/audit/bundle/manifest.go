package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// Range is the part of a chain that a bundle holds: whole UTC days.
type Range struct {
	// Start and End are the days that were asked for, inclusive. Null means from the first event, or to the latest.
	Start    *audit.Day `json:"start"`
	End      *audit.Day `json:"end"`
	FirstSeq int64      `json:"first_seq"`
	LastSeq  int64      `json:"last_seq"`
}

func (r Range) startsAfter(day audit.Day) bool { return r.Start != nil && day < *r.Start }
func (r Range) endsBefore(day audit.Day) bool  { return r.End != nil && day > *r.End }

// Manifest says what a bundle holds. It is signed as RFC 8785 JSON, and is a released format: a bundle in testdata pins it.
type Manifest struct {
	Type    string `json:"type"`
	Version int    `json:"version"`
	TeamID  string `json:"team_id"`
	Range
	// PrevHash is the data_hash of event FirstSeq-1, and LastDataHash that of event LastSeq.
	PrevHash     string `json:"prev_hash"`
	LastDataHash string `json:"last_data_hash"`
	// CreatedAt is the server's own claim.
	CreatedAt op.Instant `json:"created_at"`
	KeyID     string     `json:"key_id"`
	// Files lists all but the manifest and its signature.
	Files []File `json:"files"`
}

// File is an entry of a manifest.
type File struct {
	Name   string `json:"name"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

var (
	errVersion = errors.New("use a newer ballast")

	// These also keep a terminal's control codes out of a verdict.
	teamID  = regexp.MustCompile(`^[\w-]{1,64}$`)
	hexHash = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// parseManifest refuses any bytes that this format would not have written. It does not check a signature.
func parseManifest(body []byte) (Manifest, error) {
	var m Manifest
	err := json.Unmarshal(body, &m)
	if m.Type == audit.ManifestType && m.Version > notedVersion {
		return Manifest{}, fmt.Errorf("the bundle has format version %d, and this build reads %d: %w", m.Version, notedVersion, errVersion)
	}
	if err != nil {
		return Manifest{}, fmt.Errorf("not a manifest: %w", err)
	}
	if err := m.validate(); err != nil {
		return Manifest{}, err
	}
	if canonical, err := audit.Canonical(m); err != nil || !bytes.Equal(canonical, body) {
		return Manifest{}, errors.New("the manifest is not in canonical form")
	}
	return m, nil
}

func (m Manifest) validate() error {
	switch {
	case m.Type != audit.ManifestType || m.Version < firstVersion:
		return fmt.Errorf("not a manifest: its type is %.40q and its version %d", m.Type, m.Version)
	case !teamID.MatchString(m.TeamID) || !keyID.MatchString(m.KeyID) || !hexHash.MatchString(m.PrevHash) || !hexHash.MatchString(m.LastDataHash):
		return errors.New("the manifest has a malformed id or hash")
	case m.Start != nil && !m.Start.Valid(), m.End != nil && !m.End.Valid(), m.FirstSeq < 1, m.LastSeq < m.FirstSeq:
		return errors.New("the manifest names an impossible day or range of events")
	case m.Start == nil && m.FirstSeq != 1:
		return fmt.Errorf("the manifest claims the chain from its beginning, but starts at event %d", m.FirstSeq)
	case (m.FirstSeq == 1) != (m.PrevHash == audit.GenesisHash):
		return errors.New("the manifest's prev_hash must be 64 zeros if it starts at event 1, and only then")
	}
	return nil
}
