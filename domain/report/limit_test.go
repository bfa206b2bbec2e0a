package report_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/limit"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

func TestAVerdictsTradesTakeAHeavyTurnAndOtherListsDoNot(t *testing.T) {
	d := newDesk(t)
	d.remember(`"pnl":1`)
	limits := limit.NewService(limit.Ports{}, limit.Limits{HeavyAtOnce: 1})
	runner := op.NewRunner(op.Ports{Transactor: pgtest.DB(), Books: teamstore.Books{}, Clock: d.Clock, Logger: slog.New(slog.DiscardHandler), Limits: limits})
	report.NewService(ledgerstore.Store{}, d.Stream).Register(runner)
	list := func(patience time.Duration, reason gate.Finding) (int, error) {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		listed, err := report.ListTrades.Call(ctx, runner, d.Owner, report.TradesInput{Reason: reason})
		return listed.Count, err
	}

	leave, err := limits.Admit(t.Context(), d.Owner, &report.ReplayGate.Definition)
	require.NoError(t, err)
	_, err = list(50*time.Millisecond, gate.FewTrades)
	assert.ErrorContains(t, err, "heavy calls")
	_, err = list(time.Minute, "")
	assert.NoError(t, err)

	leave()
	for range 2 {
		count, err := list(time.Minute, gate.FewTrades)
		require.NoError(t, err)
		assert.Equal(t, 1, count)
	}
}
