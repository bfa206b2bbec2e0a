// Package bundle writes and verifies the zip that carries a range of a team's
// audit chain to someone who trusts neither the team nor the server. Both
// directions stream. docs/reference/audit-format.md is the format's specification.
package bundle

import (
	_ "embed" // for the guide
	"fmt"
	"regexp"
	"strconv"

	"github.com/ballast-desk/ballast/domain/audit"
)

// The files of a bundle, besides those of its checkpoints and keys.
const (
	eventsFile    = "events.jsonl"
	chainFile     = "chain.txt"
	importsFile   = "imports.jsonl"
	decisionsFile = "decisions.csv"
	guideFile     = "README.html"
	manifestFile  = "manifest.json"
	signatureFile = "manifest.sig"
)

// The versions of a bundle, which its manifest states. Events and checkpoints have their own, [audit.FormatVersion].
const (
	firstVersion = 1
	// guardedVersion also keeps formulas from starting inside a cell of decisions.csv. A bundle
	// has it only if a cell needed that, so that the first verifiers can read all the others.
	// A bundle also has it if it holds a type of batch that they do not know.
	guardedVersion = 2
	// notedVersion adds [noteColumns] to decisions.csv, and statements.
	notedVersion = 3
)

// Limits that keep a verifier's time and memory in proportion to the zip.
const (
	// MaxCheckpoints is one a day for fifty years.
	MaxCheckpoints = 18_300
	// maxFiles allows three for each checkpoint, and thousands of keys.
	maxFiles = 60_000
	// maxDirectory is the zip's list of maxFiles names, with room to spare.
	maxDirectory = 8 << 20
	// maxLine counts the line feed.
	maxLine     = audit.MaxEventBytes + 1
	maxManifest = 16 << 20
	// maxSmallFile bounds a checkpoint, signature, token, key or the guide. A token is some 6 kB.
	maxSmallFile = 1 << 20
	// A bundle unpacks to about ten times its size, and a bomb to a thousand.
	maxExpansion  = 200
	freeExpansion = 64 << 20
)

// guide tells a reader what to run, so the verifier accepts no other text: it
// is as permanent as the rest of the format, and states nothing about one bundle.
//
//go:embed README.html
var guide []byte

const keyIDPattern = `[1-9][0-9]{0,9}-[0-9a-f]{32}`

var (
	keyID          = regexp.MustCompile(`^` + keyIDPattern + `$`)
	keyName        = regexp.MustCompile(`^keys/(` + keyIDPattern + `)\.pem$`)
	checkpointName = regexp.MustCompile(`^(checkpoints/\d{4}-\d\d-\d\d-\d{1,16}-(?:final|interim))\.(json|sig|tsr)$`)
)

func keyFile(id string) string { return "keys/" + id + ".pem" }

// checkpointStem takes .json for the checkpoint, .sig for its signature and .tsr for its token.
func checkpointStem(day audit.Day, lastSeq int64, final bool) string {
	kind := "interim"
	if final {
		kind = "final"
	}
	return fmt.Sprintf("checkpoints/%s-%d-%s", day, lastSeq, kind)
}

// appendLink adds a line of chain.txt, without its line feed.
func appendLink(line []byte, seq int64, dataHash string) []byte {
	line = append(strconv.AppendInt(line, seq, 10), ' ')
	return append(line, dataHash...)
}
