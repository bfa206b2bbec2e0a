package bundle

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

// Verdict is what a bundle proves, and what it does not.
type Verdict struct {
	// Intact means that there is no finding. If there is one, nothing is proven.
	Intact   bool      `json:"intact"`
	Findings []Finding `json:"findings"`
	// FindingsOmitted counts those that were left out of a long list.
	FindingsOmitted int         `json:"findings_omitted"`
	Proven          []Statement `json:"proven"`
	NotProven       []Statement `json:"not_proven"`

	// TeamID, Range, LastDataHash and CreatedAt are the manifest's, if it could be read.
	TeamID string `json:"team_id"`
	Range
	LastDataHash string    `json:"last_data_hash"`
	CreatedAt    time.Time `json:"created_at,omitzero"`
	// KeyIDs are the keys that signed.
	KeyIDs []string `json:"key_ids"`

	// SealedThrough is the last event under a checkpoint, and TimestampedThrough the last
	// under a verified timestamp, whose time is TimestampedAt. Each is 0 if there is none.
	SealedThrough      int64     `json:"sealed_through_seq"`
	TimestampedThrough int64     `json:"timestamped_through_seq"`
	TimestampedAt      time.Time `json:"timestamped_at,omitzero"`
}

// Code is the stable kind of a [Finding].
type Code string

// The codes.
const (
	BadManifest   Code = "manifest"
	BadFile       Code = "file"
	BadSignature  Code = "signature"
	UntrustedKey  Code = "untrusted_key"
	BadEvent      Code = "event"
	BadLink       Code = "link"
	MissingEvents Code = "missing_events"
	BadImport     Code = "import"
	BadCheckpoint Code = "checkpoint"
	BadTimestamp  Code = "timestamp"
	BadReadable   Code = "readable_file"
	BadStatement  Code = "statement"
	Rewritten     Code = "rewritten"
	Shortened     Code = "shortened"
)

// Finding is something wrong.
type Finding struct {
	Code Code `json:"code"`
	// File and Seq say where, if that is known.
	File    string `json:"file,omitempty"`
	Seq     int64  `json:"seq,omitempty"`
	Message string `json:"message"`
}

// Statement is one thing that is proven, or is not.
type Statement struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// maxFindings keeps a verdict readable: one rewritten event upsets every checkpoint after it.
const maxFindings = 20

func newFinding(code Code, file string, seq int64, format string, args ...any) Finding {
	return Finding{Code: code, File: file, Seq: seq, Message: printable(fmt.Sprintf(format, args...))}
}

func (v *verifier) find(code Code, file string, seq int64, format string, args ...any) {
	if len(v.findings) >= maxFindings {
		v.omitted++
		return
	}
	v.findings = append(v.findings, newFinding(code, file, seq, format, args...))
}

// printable makes text from a bundle safe to print, since control codes in it could rewrite the verdict on a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

func (v *verifier) verdict() Verdict {
	verdict := Verdict{
		Intact: len(v.findings) == 0, Findings: append([]Finding{}, v.findings...), FindingsOmitted: v.omitted,
		Proven: []Statement{}, NotProven: []Statement{},
		TeamID: v.manifest.TeamID, Range: v.manifest.Range, LastDataHash: v.manifest.LastDataHash, CreatedAt: v.manifest.CreatedAt.Time,
		KeyIDs: append([]string{}, v.signers...),
	}
	if verdict.Intact {
		v.explain(&verdict)
	}
	return verdict
}

// String is the verdict for a person to read.
func (v Verdict) String() string {
	var text strings.Builder
	if !v.Intact {
		text.WriteString("BROKEN: do not rely on this bundle.\n\nFindings\n")
		for _, finding := range v.Findings {
			fmt.Fprintf(&text, "  - %s\n", strings.TrimPrefix(finding.File+": "+finding.Message, ": "))
		}
		if v.FindingsOmitted > 0 {
			fmt.Fprintf(&text, "  - and %d more\n", v.FindingsOmitted)
		}
		return text.String()
	}
	fmt.Fprintf(&text, "INTACT: %s of team %s.\n\nProven\n", events(v.FirstSeq, v.LastSeq), v.TeamID)
	for _, statement := range v.Proven {
		fmt.Fprintf(&text, "  - %s\n", statement.Message)
	}
	text.WriteString("\nNot proven\n")
	for _, statement := range v.NotProven {
		fmt.Fprintf(&text, "  - %s\n", statement.Message)
	}
	return text.String()
}
