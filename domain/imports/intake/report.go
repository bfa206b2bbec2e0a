package intake

import (
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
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
		r.Sample = append(r.Sample, SampleTrade{
			Symbol: t.Symbol, Direction: t.Direction, Strategy: t.Strategy, LotSize: op.OptionalDec(t.LotSize), ClosedAt: closedAt(&t).UTC(),
			EntryPrice: op.Dec(t.EntryPrice), ExitPrice: op.Dec(t.ExitPrice), Fees: op.OptionalDec(t.Fees), PnL: op.Dec(t.PnL),
		})
	}
	return r
}

// leaveOutFuture skips what remember_trade would refuse. Such a trade would stay the book's latest, whatever came after it.
func leaveOutFuture(s *imports.Statement, now time.Time) {
	trades, fills := len(s.Trades), len(s.Fills)
	future := func(line int, at time.Time) bool {
		ahead := at.After(now.Add(memory.MaxLead))
		if ahead {
			s.Skipped = append(s.Skipped, imports.Skipped{Line: line, Reason: "its time, " + at.UTC().Format(time.RFC3339) + ", is still to come"})
		}
		return ahead
	}
	s.Trades = slices.DeleteFunc(s.Trades, func(t imports.Trade) bool { return future(t.Line, closedAt(&t)) })
	s.Fills = slices.DeleteFunc(s.Fills, func(f imports.Fill) bool { return future(f.Line, f.At) })
	read, kept := trades+fills, len(s.Trades)+len(s.Fills)
	if kept == read {
		return
	}
	s.Warnings = append(s.Warnings, fmt.Sprintf("%d of the rows are dated in the future, and are left out. If the day and month were swapped, set the order of dates.", read-kept))
	// The file's totals were compared with all of its rows.
	if len(s.Checks) > 0 {
		s.Checks = append(s.Checks, imports.Check{Name: "the number of rows", Stated: decimal.NewFromInt(int64(read)), Found: decimal.NewFromInt(int64(kept))})
	}
}
