package intake

import (
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// sampleEnds is how many trades are shown from each end of a file.
const sampleEnds = 3

// report is all of a result that does not depend on which trades are new. It puts the outcome's trades in closing order.
func report(statement *imports.Statement, outcome imports.Outcome) Result {
	r := Result{
		Format: statement.Format, Currency: statement.Currency, Foreign: statement.Foreign, Provenance: statement.Provenance,
		TimezoneSource: statement.Zone.Source, NetPnL: op.Dec(outcome.NetPnL), Wins: outcome.Wins, Losses: outcome.Losses,
		OpenPositions: len(outcome.Open), Skipped: outcome.Skipped, Warnings: outcome.Warnings,
		Reconciled: outcome.Reconciled(), Questions: statement.Optional,
	}
	if zone := statement.Zone.Location; zone != nil {
		r.Timezone = zone.String()
	}
	for _, position := range outcome.Open {
		r.Open = append(r.Open, OpenPosition{Symbol: position.Symbol, Quantity: op.Dec(position.Quantity)})
	}
	for _, check := range outcome.Checks {
		r.Checks = append(r.Checks, Check{Name: check.Name, Stated: op.Dec(check.Stated), Found: op.Dec(check.Found), Agrees: check.Agrees()})
	}
	sortByClose(outcome.Trades)
	shown := outcome.Trades
	if len(shown) > 2*sampleEnds {
		shown = slices.Concat(shown[:sampleEnds], shown[len(shown)-sampleEnds:])
	}
	for _, t := range shown {
		r.Sample = append(r.Sample, sampleOf(&t.Facts, closedAt(&t)))
	}
	return r
}

func sampleOf(f *ledger.Facts, closed time.Time) SampleTrade {
	return SampleTrade{
		Symbol: f.Symbol, Direction: f.Direction, Strategy: f.Strategy, LotSize: op.OptionalDec(f.LotSize), ClosedAt: closed.UTC(),
		EntryPrice: op.Dec(f.EntryPrice), ExitPrice: op.Dec(f.ExitPrice), Fees: op.OptionalDec(f.Fees), PnL: op.Dec(f.PnL),
	}
}

// leaveOutFuture removes the rows dated in the future, which remember_trade would refuse too. It asks first, unless
// the caller chose to skip unreadable rows. Such a trade would stay the book's latest, whatever was recorded after it.
func leaveOutFuture(s *imports.Statement, now time.Time, unreadable imports.Ruling) error {
	trades, fills := len(s.Trades), len(s.Fills)
	future := func(line int, at time.Time) bool {
		ahead := at.After(now.Add(ledger.MaxLead))
		if ahead {
			s.Skipped = append(s.Skipped, imports.Skipped{Line: line, Reason: "its time, " + at.UTC().Format(time.RFC3339) + ", is still to come"})
		}
		return ahead
	}
	s.Trades = slices.DeleteFunc(s.Trades, func(t imports.Trade) bool { return future(t.Line, closedAt(&t)) })
	s.Fills = slices.DeleteFunc(s.Fills, func(f imports.Fill) bool { return future(f.Line, f.At) })
	read, kept := trades+fills, len(s.Trades)+len(s.Fills)
	if kept == read {
		return nil
	}
	if unreadable != imports.Skip {
		return imports.Ask(imports.Question{
			Parameter: imports.AskUnreadable, Choices: []imports.Choice{{Value: string(imports.Skip), Label: "Leave them out"}},
			Text: fmt.Sprintf("%d of the rows are dated in the future, such as %s. If the day and month were swapped, set the order of dates. "+
				"Give unreadable as skip to leave them out.", read-kept, s.Skipped[len(s.Skipped)-1]),
		})
	}
	s.Warnings = append(s.Warnings, fmt.Sprintf("%d of the rows are dated in the future, and are left out.", read-kept))
	// The file's totals were compared with all of its rows.
	if len(s.Checks) > 0 {
		s.Checks = append(s.Checks, imports.Check{Name: "the number of rows", Stated: decimal.NewFromInt(int64(read)), Found: decimal.NewFromInt(int64(kept))})
	}
	return nil
}
