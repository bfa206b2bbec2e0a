package intake_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// interrupted runs meanwhile when an import has stored its trades, and has yet to commit them.
type interrupted struct {
	source.Store
	meanwhile func() error
}

func (s *interrupted) install(ports *intake.Ports) {
	s.Store, ports.Sources.Store = ports.Sources.Store, s
}

func (s *interrupted) AddPages(ctx context.Context, bookID, batchID string, pages []audit.Page) error {
	err := s.Store.AddPages(ctx, bookID, batchID, pages)
	if !strings.HasPrefix(batchID, "import_") {
		return err
	}
	return errors.Join(err, s.meanwhile())
}

func TestImportsAtOnceAddEachTradeOnce(t *testing.T) {
	d := newDesk(t)
	var added atomic.Int64
	var importers errgroup.Group
	for _, file := range []string{closedTrades(1, 60), closedTrades(1, 60), closedTrades(41, 100), flip, flip} {
		importers.Go(func() error {
			result, err := try(d, intake.ImportTrades, "", file)
			added.Add(int64(result.New))
			return err
		})
	}
	require.NoError(t, importers.Wait())
	assert.EqualValues(t, 102, added.Load())
	d.assertBook(102, 5050+35)
}

func TestAnAgentGoesOnWritingToABookDuringItsImport(t *testing.T) {
	store := &interrupted{}
	d := newDesk(t, store.install)
	strategyTrades := func() int {
		return must(d, gate.CheckLegitimacy, "strategy_name=imported&symbol=S1").Evidence.Live.StrategyTrades
	}
	store.meanwhile = func() error {
		must(d, ledger.RememberTrade, agentsTrade+"pnl=-7")
		assert.Equal(t, 1, strategyTrades())
		return nil
	}
	d.importFile(closedTrades(1, 10))
	must(d, ledger.RememberTrade, agentsTrade+"pnl=-1")
	assert.Equal(t, 12, strategyTrades())
	d.assertBook(12, 55-8)
}

func TestATradeThatIsOnlyNearAFileDoesNotLockItsBook(t *testing.T) {
	store := &interrupted{}
	d := newDesk(t, store.install)
	near := func(minute string) error {
		_, err := try(d, ledger.RememberTrade, "symbol=S1&direction=short&entry_price=10&exit_price=11&pnl=-7&strategy_name=mine&market_context=none"+
			"&exit_timestamp=2026-07-01T12:"+minute+":00Z", "")
		return err
	}
	require.NoError(t, near("03"))
	store.meanwhile = func() error { return near("05") }
	d.importFile(closedTrades(1, 10))
	d.assertBook(12, 55-14)
}

// manyFills has 600 round trips in ABC that make 1 each, and then leaves 5 open at 10.
func manyFills() string {
	file, at := fills, now.AddDate(0, -1, 0)
	for i := range 600 {
		opened := at.Add(time.Duration(i) * time.Hour)
		file += opened.Format(time.RFC3339) + ",ABC,buy,1,10\n" + opened.Add(time.Minute).Format(time.RFC3339) + ",ABC,sell,1,11\n"
	}
	return file + now.Add(-time.Hour).Format(time.RFC3339) + ",ABC,buy,5,10\n"
}

func TestAnAgentGoesOnTradingDuringAnImportOfManyFills(t *testing.T) {
	sale := func(symbol string) func(desk) {
		return func(d desk) {
			_, err := position.RecordFills.Call(d.t.Context(), d.Runner, d.Owner, position.RecordFillsInput{Fills: []position.FillInput{{
				FillID: "sale", Symbol: symbol, Side: "sell", Quantity: op.Dec(decimal.NewFromInt(5)), Price: op.Dec(decimal.NewFromInt(14)),
				Multiplier: new(op.Dec(decimal.NewFromInt(1))),
			}}})
			require.NoError(d.t, err)
		}
	}
	for name, c := range map[string]struct {
		meanwhile                   func(desk)
		attempts, trades, net, open int
	}{
		"a fill of another symbol":    {sale("XYZ"), 1, 600, 600, 2},
		"a fill that closes the rest": {sale("ABC"), 2, 601, 620, 0},
		"a trade that the file has": {func(d desk) {
			must(d, ledger.RememberTrade, "symbol=ABC&direction=long&entry_price=10&exit_price=11&lot_size=1&pnl=1&strategy_name=mine&market_context=none"+
				"&entry_timestamp=2026-07-01T13:00:00Z&exit_timestamp=2026-07-01T13:01:00Z")
		}, 1, 600, 600, 1},
	} {
		t.Run(name, func(t *testing.T) {
			store, attempts := &interrupted{}, 0
			d := newDesk(t, store.install)
			store.meanwhile = func() error {
				if attempts++; attempts == 1 {
					c.meanwhile(d.as(d.Agent(team.CreateTokenInput{})))
				}
				return nil
			}
			d.importFile(manyFills())
			assert.Equal(t, c.attempts, attempts)
			d.assertBook(c.trades, c.net)
			assert.Len(t, must(d, position.GetPositions, "").Positions, c.open)
		})
	}
}

func TestAnImportThatFailsLeavesNothing(t *testing.T) {
	store := &interrupted{}
	d := newDesk(t, store.install)
	for code, meanwhile := range map[op.Code]func() error{
		op.Internal: func() error { return errors.New("the disk is full") },
		op.Conflict: func() error {
			d.tamper(`UPDATE books SET time_zone = 'Asia/Tokyo' WHERE team_id = $1`)
			return nil
		},
	} {
		store.meanwhile = meanwhile
		_, err := try(d, intake.ImportTrades, "", closedTrades(1, 2))
		assert.Equal(t, code, op.AsError(err).Code, err)
		assert.Empty(t, must(d, intake.ListImports, "").Imports)
		d.assertBook(0, 0)
	}
	store.meanwhile = func() error { return nil }
	result := d.as(d.Agent(team.CreateTokenInput{})).importFile(flip)
	assert.Equal(t, []int{2, 3}, []int{result.New, result.NewFills})
}
