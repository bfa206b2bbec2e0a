package bundle

import (
	"cmp"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
)

// checkpoint is one of the bundle's own.
type checkpoint struct {
	audit.Checkpoint
	file string
	// token has no status if the checkpoint has none.
	token audit.TokenCheck
	// existedBy is the earliest verified time of this checkpoint or a later one, each of which commits to these events too.
	existedBy time.Time
}

// loadCheckpoints checks all that does not need the events.
func (v *verifier) loadCheckpoints() {
	for _, file := range v.manifest.Files {
		switch match := checkpointName.FindStringSubmatch(file.Name); {
		case match == nil:
		case match[2] == "json":
			v.loadCheckpoint(match[1])
		case !v.lists(match[1] + ".json"):
			v.find(BadCheckpoint, file.Name, 0, "its checkpoint is missing")
		}
	}
	slices.SortStableFunc(v.checkpoints, func(a, b checkpoint) int { return cmp.Compare(a.LastSeq, b.LastSeq) })

	var earliest time.Time
	for i, c := range slices.Backward(v.checkpoints) {
		if c.token.Status == audit.TokenVerified && (earliest.IsZero() || c.token.Time.Before(earliest)) {
			earliest = c.token.Time
		}
		v.checkpoints[i].existedBy = earliest
	}
}

func (v *verifier) loadCheckpoint(stem string) {
	name := stem + ".json"
	body, ok := v.content(name)
	if !ok {
		return
	}
	parsed, err := audit.ParseCheckpoint(body)
	if err != nil {
		v.find(BadCheckpoint, name, 0, "%v", err)
		return
	}
	if signature, ok := v.content(stem + ".sig"); ok {
		v.checkSignature(name, parsed.KeyID, body, signature)
	}
	c := checkpoint{Checkpoint: parsed, file: name, token: v.checkToken(stem+".tsr", parsed.Root)}
	switch {
	case c.TeamID != v.manifest.TeamID:
		v.find(BadCheckpoint, name, 0, "it is of another team, %.70q", c.TeamID)
	case stem != checkpointStem(c.Day, c.LastSeq, c.Final):
		v.find(BadCheckpoint, name, 0, "it is not the checkpoint that its name says")
	case c.FirstSeq < v.manifest.FirstSeq:
		v.find(MissingEvents, name, c.FirstSeq, "it covers events from %d, but the bundle starts at %d", c.FirstSeq, v.manifest.FirstSeq)
	case c.LastSeq > v.manifest.LastSeq:
		v.find(MissingEvents, name, v.manifest.LastSeq+1, "it covers events up to %d, but the bundle ends at %d", c.LastSeq, v.manifest.LastSeq)
	default:
		v.checkpoints = append(v.checkpoints, c)
	}
}

func (v *verifier) checkToken(name, root string) audit.TokenCheck {
	if !v.lists(name) {
		return audit.TokenCheck{}
	}
	token, ok := v.content(name)
	if !ok {
		return audit.TokenCheck{}
	}
	digest, _ := audit.HashBytes(root) // ParseCheckpoint has read it
	check := v.trust.Tokens.CheckToken(token, digest)
	if check.Status == audit.TokenInvalid {
		v.find(BadTimestamp, name, 0, "%s", check.Reason)
	}
	return check
}

// compareCheckpoint is called when the history has reached the checkpoint's last event.
func (v *verifier) compareCheckpoint(c checkpoint) {
	h := &v.history
	switch {
	case c.Day != h.day || c.FirstSeq != h.dayFirstSeq:
		v.find(BadCheckpoint, c.file, c.FirstSeq, "it says that %s starts at event %d, but event %d is of %s, which starts at %d",
			c.Day, c.FirstSeq, h.seq, h.day, h.dayFirstSeq)
	case c.Root != h.tree.Root() || c.LastDataHash != h.dataHash:
		v.find(BadCheckpoint, c.file, c.FirstSeq, "events %d to %d, or some before them, are not those that it sealed", c.FirstSeq, c.LastSeq)
	case h.prevRoot != "" && c.PrevRoot != h.prevRoot:
		v.find(BadCheckpoint, c.file, c.FirstSeq, "its prev_root is not the root of the day before")
	case h.unsealedPrevDay != "":
		v.find(BadCheckpoint, c.file, 0, "it follows the final checkpoint of %s, which is missing", h.unsealedPrevDay)
	}
	if c.Final {
		h.sealedBy = c.file
	}
	h.noteTimestamp(c)
}
