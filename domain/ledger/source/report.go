package source

import (
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// These sources are not imports. Any other source is an import's id.
const (
	// Fills reports the trades that are paired from the book's fills, each under the id of its closing fill.
	Fills = "fills"
	// remembered reports the trades of remember_trade. Each keeps the id that its caller was given.
	remembered = "remembered"
)

// These are the strategies of a file's rows and of fills that name none. They give way to any other.
const (
	ImportedStrategy = "imported"
	UnnamedStrategy  = "unnamed"
)

// Report is what one source says of one trade.
type Report struct {
	Source string
	// Key is the same for the same trade in every file that has it.
	Key string
	// Ref is the platform's id for the trade, if that is known. Reports of different accounts never match.
	Ref, Account string
	// Claimed means that an agent or a person recorded the trade too. An unconfirmed report is always claimed.
	Confirmed, Claimed bool
	// TokenID is the agent whose trade it is. The trades of two agents never match.
	TokenID string
	// DecisionID and WantedID are used only if the report adds a trade. The trade cites DecisionID, and takes WantedID as its id.
	DecisionID, WantedID string
	ledger.Facts
}

// Rank orders reports by how far their figures are trusted, the most trusted first. The values are stored.
type Rank int16

// The ranks.
const (
	ConfirmedTrade Rank = iota
	ConfirmedFills
	ClaimedFills
	Remembered
	ClaimedTrade
	ranks
)

func (r *Report) rank() Rank {
	switch {
	case r.Source == remembered:
		return Remembered
	case r.Source == Fills && r.Confirmed:
		return ConfirmedFills
	case r.Source == Fills:
		return ClaimedFills
	case r.Confirmed:
		return ConfirmedTrade
	default:
		return ClaimedTrade
	}
}

// rivals reports whether entries of the two ranks may be the same trade.
// Two that were both paired from fills cannot be, since duplicate fills are merged before pairing.
func rivals(a, b Rank) bool {
	paired := func(r Rank) bool { return r == ConfirmedFills || r == ClaimedFills }
	return a != b && (!paired(a) || !paired(b))
}

// reconciles reports whether a broker could know of trades with the provenance.
func reconciles(p ledger.Provenance) bool { return p == ledger.Live || p == ledger.Paper }

// Stored is a report as the book keeps it.
type Stored struct {
	*Report
	Standing
	Ruling Ruling
}

// Standing is what became of a report. All but its last three fields are the same for every report of one entry.
type Standing struct {
	Rank Rank
	// Traded, From and To let the entry be found by others that may match it. From is no later than its opening.
	Traded   string
	From, To time.Time
	// TradeID is the row that shows the entry, or the voided one that would show it again. It may be empty.
	TradeID string
	// MatchID is shared by entries that were matched with each other.
	MatchID string
	// Alone means that the trade is confirmed but not claimed, or claimed but not confirmed.
	// It is set on only one of the entry's standing reports.
	Alone bool
	// Withdrawn means that the report is kept only for its ruling.
	Withdrawn bool
	// SameAsTrade means that the report's facts are those of its trade's row, and are not stored twice.
	SameAsTrade bool
}

// Period is a stretch of time, with both of its ends.
type Period struct{ From, To time.Time }

// Has reports whether the time is in the period.
func (p Period) Has(t time.Time) bool { return !t.Before(p.From) && !t.After(p.To) }

func (p Period) overlaps(other Period) bool {
	return !p.To.Before(other.From) && !other.To.Before(p.From)
}

func (p Period) widened(by time.Duration) Period { return Period{p.From.Add(-by), p.To.Add(by)} }

// Union is the shortest period that covers both. The zero period covers nothing.
func (p Period) Union(other Period) Period {
	if other.To.IsZero() {
		return p
	}
	if p.To.IsZero() || other.From.Before(p.From) {
		p.From = other.From
	}
	if other.To.After(p.To) {
		p.To = other.To
	}
	return p
}
