package intake_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// interrupted runs meanwhile when an import has stored its trades, and has yet to commit them.
type interrupted struct {
	intake.Store
	meanwhile func() error
}

func (s *interrupted) install(ports *intake.Ports) { s.Store, ports.Store = ports.Store, s }

func (s *interrupted) AddPages(ctx context.Context, bookID, batchID string, pages []audit.Page, keys []string) error {
	return errors.Join(s.Store.AddPages(ctx, bookID, batchID, pages, keys), s.meanwhile())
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
		must(d, memory.RememberTrade, agentsTrade+"pnl=-7")
		assert.Equal(t, 1, strategyTrades())
		return nil
	}
	d.importFile(closedTrades(1, 10))
	must(d, memory.RememberTrade, agentsTrade+"pnl=-1")
	assert.Equal(t, 12, strategyTrades())
	d.assertBook(12, 55-8)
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
		_, err := try(d, intake.ImportTrades, "", flip)
		assert.Equal(t, code, op.AsError(err).Code, err)
		assert.Empty(t, must(d, intake.ListImports, "").Imports)
		d.assertBook(0, 0)
	}
	store.meanwhile = func() error { return nil }
	result := d.as(d.Agent(team.CreateTokenInput{})).importFile(flip)
	assert.Equal(t, []int{2, 3}, []int{result.New, result.NewFills})
}
