package export

import (
	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// The types of event. They, and the JSON of the values below, are a released format that
// a golden file pins. Each is recorded before the first byte is sent, whether or not the last arrives.
const (
	BundleDownloaded  = "bundle.downloaded"
	RecordsDownloaded = "records.downloaded"
	// StatementDownloaded has the statement's scope as its value.
	StatementDownloaded = "statement.downloaded"
)

type bundleValue struct {
	Start    *audit.Day `json:"start"`
	End      *audit.Day `json:"end"`
	FirstSeq int64      `json:"first_seq"`
	LastSeq  int64      `json:"last_seq"`
}

// recordsValue is enough to make the same file again.
type recordsValue struct {
	Format   Format `json:"format"`
	Strategy string `json:"strategy"`
	// From is inclusive and Before is not.
	From   *op.Instant `json:"from"`
	Before *op.Instant `json:"before"`
	// LastSeq is the chain's head at the time.
	LastSeq int64 `json:"last_seq"`
}
