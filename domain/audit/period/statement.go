// Package period makes a book's statement for a period, from the audit chain alone.
//
// The server and the verifier run the same code, and the verifier draws the page again to compare it. So a statement's
// JSON, its arithmetic, its wording and its page are a released format: change them only under a new [Layout].
package period

import (
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// Layout is the version of the statements that this build writes.
const Layout = 1

// Statement is one book's period. Its amounts and percentages are rounded decimal strings.
type Statement struct {
	Layout int `json:"layout"`
	Scope
	// Withheld names the gains that agents claim and that the book's feed has not confirmed. The figures leave them out.
	Withheld    []string     `json:"withheld"`
	Figures     Figures      `json:"figures"`
	Checkpoints []Checkpoint `json:"checkpoints"`
	Attested    Attested     `json:"attested"`
}

// Scope says what a statement is of.
type Scope struct {
	BookID string `json:"book_id"`
	// From is inclusive, and null for the beginning. Before is exclusive.
	From   *op.Instant `json:"from"`
	Before op.Instant  `json:"before"`
	// LastSeq is the last event that was read. A later one may yet change the period.
	LastSeq int64 `json:"last_seq"`
}

func (s Scope) precedes(at time.Time) bool { return s.From != nil && at.Before(s.From.Time) }
func (s Scope) has(at time.Time) bool      { return !s.precedes(at) && at.Before(s.Before.Time) }

// Figures are all that follows from the events.
type Figures struct {
	Book     string `json:"book"`
	Currency string `json:"currency"`
	Timezone string `json:"timezone"`
	Total    Result `json:"total"`
	// WithheldPnL sums the period's withheld gains. It is empty if there are none.
	WithheldPnL string `json:"withheld_pnl"`
	// Months are in the book's zone.
	Months []Result `json:"months"`
	// Limits are those in force when the period began.
	Limits    []Limit `json:"limits"`
	Changes   Steps   `json:"changes"`
	Halts     Steps   `json:"halts"`
	Approvals Steps   `json:"approvals"`
	Overrides Steps   `json:"overrides"`
	Breaches  Steps   `json:"breaches"`
}

// Result is a month's or the whole period's. It counts live trades when they close.
type Result struct {
	Month   string `json:"month,omitempty"`
	Opening string `json:"opening"`
	Cash    string `json:"cash"`
	PnL     string `json:"pnl"`
	Closing string `json:"closing"`
	Trades  int    `json:"trades"`
	// Return is time-weighted, and Drawdown is that return's deepest fall. Both are empty if a trade closed on no equity.
	Return   string `json:"return_pct"`
	Drawdown string `json:"drawdown_pct"`
}

// Limit is one setting.
type Limit struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Steps are the events of one kind. Count includes those that a long list leaves out.
type Steps struct {
	Count int    `json:"count"`
	First []Step `json:"first"`
}

// Step is one event in words. By and About are ids: of who took the step, unless a limit did, and of the agent that it concerns.
type Step struct {
	Seq   int64      `json:"seq"`
	At    op.Instant `json:"at"`
	Text  string     `json:"text"`
	By    string     `json:"by,omitempty"`
	About string     `json:"about,omitempty"`
}

// Checkpoint commits to every event up to its last.
type Checkpoint struct {
	Day     audit.Day `json:"day"`
	LastSeq int64     `json:"last_seq"`
	Root    string    `json:"root"`
}

// Attested is the server's own word, as of when the statement was made. The events do not hold it.
type Attested struct {
	Team   string     `json:"team"`
	MadeAt op.Instant `json:"made_at"`
	// Names has those of the members and agents that the statement mentions, by id.
	Names map[string]string `json:"names"`
	// ConfirmedShare is of gains and losses without their signs. It is empty if there are none.
	ConfirmedPnL   string    `json:"confirmed_pnl"`
	ConfirmedShare string    `json:"confirmed_pct"`
	Conduct        []Conduct `json:"conduct"`
}

// Conduct is an agent's positions that opened in the period.
type Conduct struct {
	Agent     string `json:"agent"`
	Obeyed    Tally  `json:"obeyed"`
	Oversized Tally  `json:"oversized"`
	Defied    Tally  `json:"defied"`
	Unasked   Tally  `json:"unasked"`
}

// Tally is the positions of one class.
type Tally struct {
	Count int    `json:"count"`
	PnL   string `json:"pnl"`
}

// Attest adds the server's word, with only the names that the statement needs.
func (s *Statement) Attest(attested Attested) {
	s.Attested, s.Attested.Names = attested, map[string]string{}
	f := s.Figures
	for _, steps := range []Steps{f.Changes, f.Halts, f.Approvals, f.Overrides, f.Breaches} {
		for _, step := range steps.First {
			for _, id := range []string{step.By, step.About} {
				if name := attested.Names[id]; name != "" {
					s.Attested.Names[id] = name
				}
			}
		}
	}
}

// covering keeps the last checkpoint of each month of the period, and the latest of all. They must be in order.
func (s Scope) covering(all []audit.Checkpoint) []Checkpoint {
	const month = len("2006-01")
	kept := []Checkpoint{}
	for i, c := range all {
		if s.precedes(c.Day.End().Add(-time.Microsecond)) {
			continue
		}
		if i == len(all)-1 || all[i+1].Day[:month] != c.Day[:month] && c.Day.Start().Before(s.Before.Time) {
			kept = append(kept, Checkpoint{c.Day, c.LastSeq, c.Root})
		}
	}
	return kept
}
