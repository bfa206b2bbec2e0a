package bundle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/audit"
)

// Kept is an earlier checkpoint, manifest or whole bundle that the person verifying has kept. Its
// signatures are not checked, because they trust it for having been in their own hands.
type Kept struct {
	// Name is how a verdict refers to it.
	Name  string
	marks []mark
}

// mark is a place in a chain. Its hash commits to every event up to it.
type mark struct {
	teamID   string
	lastSeq  int64
	dataHash string
	// day is the day of event lastSeq. For a mark from a manifest, day is only an upper bound and root is empty.
	day  audit.Day
	root string
}

// ReadKept reads a copy for [Trust]. JSON may have been indented since, and a checkpoint may still be in get_daily_root's result.
func ReadKept(name string, file io.ReaderAt, size int64) (Kept, error) {
	start, err := io.ReadAll(io.NewSectionReader(file, 0, min(size, maxManifest)))
	if err != nil {
		return Kept{}, err
	}
	if !bytes.HasPrefix(start, []byte("PK")) {
		var result struct{ Checkpoint struct{ Body string } }
		if json.Unmarshal(start, &result) == nil && result.Checkpoint.Body != "" {
			start = []byte(result.Checkpoint.Body)
		}
		only, err := parseMark(start)
		return Kept{Name: name, marks: []mark{only}}, err
	}
	earlier, err := openArchive(file, size)
	if err != nil {
		return Kept{}, err
	}
	kept := Kept{Name: name}
	documents := slices.DeleteFunc(slices.Clone(earlier.names), func(name string) bool {
		return !checkpointName.MatchString(name) || !strings.HasSuffix(name, ".json")
	})
	for _, document := range append(documents, manifestFile) {
		var found mark
		body, err := earlier.read(document)
		if err == nil {
			found, err = parseMark(body)
		}
		if err != nil {
			return Kept{}, fmt.Errorf("%s: %w", document, err)
		}
		kept.marks = append(kept.marks, found)
	}
	return kept, nil
}

func parseMark(body []byte) (mark, error) {
	var kind struct{ Type string }
	canonical, err := audit.Canonical(json.RawMessage(body))
	if err != nil || json.Unmarshal(canonical, &kind) != nil || kind.Type != audit.CheckpointType && kind.Type != audit.ManifestType {
		return mark{}, errors.New("not a checkpoint, a manifest or a bundle")
	}
	if kind.Type == audit.CheckpointType {
		c, err := audit.ParseCheckpoint(canonical)
		return mark{teamID: c.TeamID, lastSeq: c.LastSeq, dataHash: c.LastDataHash, day: c.Day, root: c.Root}, err
	}
	m, err := parseManifest(canonical)
	day := audit.DayOf(m.CreatedAt.Time)
	if m.endsBefore(day) {
		day = *m.End
	}
	return mark{teamID: m.TeamID, lastSeq: m.LastSeq, dataHash: m.LastDataHash, day: day}, err
}

// placedMark is one that the bundle's events reach.
type placedMark struct {
	mark
	kept *Kept
}

// placeKept finds the marks that the events can be compared with, and those that they should reach and do not.
func (v *verifier) placeKept() {
	for i := range v.trust.Kept {
		kept := &v.trust.Kept[i]
		for _, m := range kept.marks {
			if !v.placeMark(placedMark{m, kept}) {
				break
			}
		}
	}
	slices.SortStableFunc(v.marks, func(a, b placedMark) int { return cmp.Compare(a.lastSeq, b.lastSeq) })
}

// placeMark returns false after a finding, which the copy's other marks would only repeat.
func (v *verifier) placeMark(m placedMark) bool {
	bundle := v.manifest
	switch {
	case m.teamID != bundle.TeamID:
		v.find(Rewritten, "", 0, "%s is of team %.70q, and the bundle of %s", m.kept.Name, m.teamID, bundle.TeamID)
		return false
	case m.lastSeq > bundle.LastSeq && !bundle.endsBefore(m.day):
		v.find(Shortened, "", bundle.LastSeq+1, "%s reaches event %d, but the bundle ends at %d: the history was shortened, unless that copy is the newer",
			m.kept.Name, m.lastSeq, bundle.LastSeq)
		return false
	case m.lastSeq < bundle.FirstSeq && m.root != "" && !bundle.startsAfter(m.day):
		v.find(Rewritten, "", m.lastSeq, "%s has event %d on %s, but the bundle's days start at event %d", m.kept.Name, m.lastSeq, m.day, bundle.FirstSeq)
		return false
	case m.lastSeq >= bundle.FirstSeq-1 && m.lastSeq <= bundle.LastSeq:
		v.marks = append(v.marks, m)
	}
	return true
}

// compareMark is called when the history has reached the mark. A mark just before the bundle's first event is
// compared with the manifest's prev_hash.
func (v *verifier) compareMark(m placedMark) {
	h := &v.history
	hasRoot := m.root != "" && m.lastSeq >= v.manifest.FirstSeq
	if m.dataHash != h.dataHash || hasRoot && m.root != h.tree.Root() {
		v.find(Rewritten, "", m.lastSeq, "the history up to event %d is not the one that %s has: it was rewritten", m.lastSeq, m.kept.Name)
	}
}

// reach is the last event at which the copy was compared, or 0.
func (v *verifier) reach(kept *Kept) int64 {
	for _, m := range slices.Backward(v.marks) {
		if m.kept == kept {
			return m.lastSeq
		}
	}
	return 0
}
