package intake

import (
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
)

// ImportTrades adds a file's trades to a book.
var ImportTrades = op.Define[ImportInput, Result](op.Definition{
	Name: "import_trades", Title: "Import trades",
	Description: "Add what is new in a platform's file to a book, all or nothing; dry_run shows the outcome first. " +
		"A person's import confirms the trades that were recorded, and an agent's is a claim. " +
		"A file that leaves something open is refused with questions, each naming the argument that answers it.",
	Scope: op.ScopeMemory, Effect: op.Writes, Staged: true, LocksLate: true, Idempotent: true, Heavy: true,
	Method: http.MethodPost, Path: "/imports",
})

// Request is all that is said of a file to import.
type Request struct {
	op.InBook
	imports.Answers
	DryRun bool   `json:"dry_run,omitempty" doc:"Report what would happen, and store nothing."`
	Cash   bool   `json:"cash,omitempty" doc:"Also record the statement's deposits and withdrawals, and start a book that has no earlier entry from its opening balance. For a person only."`
	Expect string `json:"expect,omitempty" maxLength:"64" doc:"The figures of a dry run. If the import would give others, it is refused and nothing is stored."`

	Doubtful      source.Verdict `json:"doubtful,omitempty" enum:"same,different,later" doc:"Whether rows that are only like the book's claims are the same trades. later counts both, and lists them."`
	AcceptChanges bool           `json:"accept_changes,omitempty" doc:"If the book has this file and it is now read differently, replace the earlier reading. For a person only."`
}

// Upload is the file as a request's body.
type Upload struct {
	File op.Upload `json:"-" maxMiB:"256" doc:"A statement, a tester's report, or any table of fills or closed trades." example:"time,symbol,side,quantity,price\n2025-03-03T10:00Z,ABC,buy,10,50\n2025-03-03T11:00Z,ABC,sell,10,52\n"`
}

// ImportInput is the input of [ImportTrades].
type ImportInput struct {
	Request
	Upload
}

// Result is what an import did, or would do.
type Result struct {
	ImportID   string            `json:"import_id,omitempty" doc:"Absent, with a seq of 0, if nothing was stored: in a dry run, or when the book has the file."`
	Stores     bool              `json:"stores" doc:"The import stores something, or would. A file whose rows the book has from others is stored, as a further source of them."`
	DryRun     bool              `json:"dry_run"`
	Format     string            `json:"format"`
	Currency   string            `json:"currency" doc:"That of every amount here."`
	Foreign    bool              `json:"foreign" doc:"The currency is not the book's, so the file can only be previewed."`
	Provenance ledger.Provenance `json:"provenance"`

	Timezone       string             `json:"timezone,omitempty" doc:"The zone that times were read in. Absent if the file gives its own."`
	TimezoneSource imports.ZoneSource `json:"timezone_source" enum:"file,given,book"`

	New          int        `json:"new" doc:"The file's closed trades that the book lacked."`
	Duplicates   int        `json:"duplicates" doc:"Those that it had."`
	Matched      int        `json:"matched" doc:"Those that it had only as claims, which the file confirms. They take the file's figures, and keep their words."`
	Updated      int        `json:"updated" doc:"Trades of the book that get another result, as when fees come late."`
	Replaced     int        `json:"replaced" doc:"Trades of earlier imports that are voided, because this file's fills come before theirs and pair differently."`
	NetPnL       op.Decimal `json:"net_pnl" doc:"Over all the trades that the file closes or changes, as are wins and losses."`
	Wins         int        `json:"wins"`
	Losses       int        `json:"losses"`
	NewNetPnL    op.Decimal `json:"new_net_pnl" doc:"Over the new trades alone."`
	NewFills     int        `json:"new_fills" doc:"Fills that are kept, for later files to close."`
	MatchedFills int        `json:"matched_fills" doc:"Claimed fills that the file confirms."`
	NewPlans     int        `json:"new_plans"`
	Cash         *Cash      `json:"cash,omitempty" doc:"Present for a live statement that gives a balance, deposits or withdrawals."`
	Figures      string     `json:"figures" doc:"Identifies these counts and amounts, for the argument expect."`

	Unconfirmed      []BriefTrade        `json:"unconfirmed" doc:"Up to 1,000 claims in the statement's period that it lacks."`
	Unmentioned      int                 `json:"unmentioned" doc:"The file's trades that nobody recorded, if the book has claims from before its end."`
	Doubtful         []Doubt             `json:"doubtful" doc:"Up to 1,000 of the file's trades that may be the book's claims. The argument doubtful decides."`
	UnconfirmedFills []position.FillView `json:"unconfirmed_fills" doc:"The same as unconfirmed, for claimed fills that are still open."`
	DoubtfulFills    []FillDoubt         `json:"doubtful_fills" doc:"The same as doubtful, for fills."`
	Reread           *Reread             `json:"reread,omitempty" doc:"Present if the book has this file, and it is now read differently."`

	OpenPositions int            `json:"open_positions" doc:"The length of open."`
	Open          []OpenPosition `json:"open" doc:"What is still held of the file's symbols."`
	Sample        []SampleTrade  `json:"sample" doc:"The first and last few trades, to compare with the platform."`

	Skipped    []imports.Skipped `json:"skipped"`
	Warnings   []string          `json:"warnings"`
	Reconciled bool              `json:"reconciled" doc:"The file has totals of its own, and all agree with what was read."`
	Checks     []Check           `json:"checks"`
	Questions  []op.Question     `json:"questions" doc:"Those that do not stop a dry run. Only doubtful stops the import; for the others, a warning says what happens without an answer."`
	op.Receipt
}

// OpenPosition is something still held.
type OpenPosition struct {
	Symbol   string     `json:"symbol"`
	Quantity op.Decimal `json:"quantity" doc:"Negative for a short."`
}

// SampleTrade is a trade as it was read.
type SampleTrade struct {
	Symbol     string           `json:"symbol"`
	Direction  ledger.Direction `json:"direction"`
	Strategy   string           `json:"strategy_name"`
	LotSize    *op.Decimal      `json:"lot_size"`
	EntryPrice op.Decimal       `json:"entry_price"`
	ExitPrice  op.Decimal       `json:"exit_price"`
	Fees       *op.Decimal      `json:"fees"`
	PnL        op.Decimal       `json:"pnl"`
	ClosedAt   time.Time        `json:"closed_at"`
}

// Check compares one of the file's own totals with what was read.
type Check struct {
	Name   string     `json:"name"`
	Stated op.Decimal `json:"stated"`
	Found  op.Decimal `json:"found"`
	Agrees bool       `json:"agrees" doc:"Within the file's rounding."`
}

// View is an import as clients see it.
type View struct {
	ImportID    string            `json:"import_id"`
	CreatedAt   time.Time         `json:"created_at"`
	MemberID    string            `json:"member_id"`
	Filename    string            `json:"filename"`
	FileSHA256  string            `json:"file_sha256" doc:"Empty for the format paired_again, which has no file: in an earlier release it held the trades that a void made of the fills that remained."`
	Format      string            `json:"format"`
	Provenance  ledger.Provenance `json:"provenance"`
	Trades      int               `json:"trades" doc:"Those that it added."`
	Duplicates  int               `json:"duplicates"`
	Matched     int               `json:"matched"`
	Fills       int               `json:"fills"`
	Plans       int               `json:"plans"`
	CashEntries int               `json:"cash_entries" doc:"Its deposits, withdrawals and opening entry that still stand."`
	NetPnL      op.Decimal        `json:"net_pnl" doc:"Over the trades that it added, as they were then."`
	Reconciled  bool              `json:"reconciled"`
	Confirms    bool              `json:"confirms" doc:"It is a person's statement. Any other import is a claim."`
	ReplacedBy  string            `json:"replaced_by,omitempty" doc:"A later import of the same file, whose trades and fills took the place of this one's."`
	VoidedAt    *time.Time        `json:"voided_at"`
	VoidReason  string            `json:"void_reason,omitempty"`
}

func (i Import) view() View {
	return View{
		ImportID: i.ID, CreatedAt: i.CreatedAt, MemberID: i.MemberID, Filename: i.Filename, FileSHA256: i.FileSHA256,
		Format: i.Format, Provenance: i.Provenance, Trades: i.Trades, Duplicates: i.Duplicates, Fills: i.Fills, Plans: i.Plans,
		Matched: i.Matched, Confirms: i.Confirmed, ReplacedBy: i.ReplacedBy,
		NetPnL: op.Dec(i.NetPnL), Reconciled: i.Reconciled, VoidedAt: i.VoidedAt, VoidReason: i.VoidReason,
	}
}
