package position_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestFillsMakeAPositionAndThenATrade(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	words := func(in *position.FillInput) { in.StrategyName, in.Reasoning = "Breakout", "Above the range" }
	call(d, d.agent, position.RecordFills, position.RecordFillsInput{
		Fills: []position.FillInput{fill(0, "10", "100", stop("95"), fee("1"), words), fill(1, "10", "110")},
		Marks: []position.MarkInput{{Symbol: "aapl", Price: dec("108")}},
	})
	require.Equal(t, []string{"long 20 AAPL at 105"}, d.held())
	open := d.open().Positions[0]
	assert.Equal(t, "60 200 108 posted", fmt.Sprintf("%s %s %s %s", open.UnrealizedPnL, open.OpenRisk, open.Mark, open.MarkSource))

	closed := d.record(fill(2, "-15", "120")).ClosedTrades
	require.Len(t, closed, 1)
	assert.Equal(t, "249", closed[0].PnL.String())
	assert.Equal(t, []string{"long 5 AAPL at 110"}, d.held())
	assert.Equal(t, "10249", call(d, d.agent, ledger.GetAgentState, ledger.StateInput{}).CurrentEquity.String())

	trade := d.trades()[0]
	assert.Equal(t, []string{closed[0].TradeID, open.PositionID, "Breakout", "Above the range", d.agent.TokenID, "125"},
		[]string{trade.ID, trade.PositionID, trade.Strategy, trade.MarketContext, trade.TokenID, trade.Risk.String()})
	assert.InDelta(t, 249.0/125, *trade.PnLR, 1e-4)
	assert.False(t, trade.Confirmed)
}

func TestAFlipIsTheSameInAnyOrderAndTwice(t *testing.T) {
	t.Parallel()
	fills := []position.FillInput{fill(0, "-10", "100"), fill(1, "15", "98"), fill(2, "-5", "101")}
	for _, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		d := newDesk(t)
		for _, i := range order {
			assert.Equal(t, 1, d.record(fills[i]).Recorded)
		}
		again := d.record(fills...)
		assert.Equal(t, []int{0, 3}, []int{again.Recorded, again.Duplicates})
		assert.Equal(t, []string{"short 10 = 20", "long 5 = 15"}, d.results(), order)
		assert.Empty(t, d.held())
	}
}

func TestTwoReplicasRecordEachFillOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	other, _ := newReplica(t)
	var senders errgroup.Group
	for _, replica := range []*pgtest.Replica{d.Replica, other} {
		for i := range 10 {
			senders.Go(func() error {
				in := position.RecordFillsInput{Fills: []position.FillInput{fill(i, []string{"1", "-1"}[i%2], fmt.Sprint(100+i))}}
				_, err := position.RecordFills.Call(t.Context(), replica.Runner, d.agent, in)
				return err
			})
		}
	}
	require.NoError(t, senders.Wait())
	assert.Equal(t, []string{"long 1 = 1", "long 1 = 1", "long 1 = 1", "long 1 = 1", "long 1 = 1"}, d.results())
	assert.Empty(t, d.held())
}

func TestABadEntryIsNamedAndNothingIsStored(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.record(fill(0, "1", "100"))
	events := len(d.Chain())
	second := func(change func(*position.FillInput)) position.RecordFillsInput {
		return position.RecordFillsInput{Fills: []position.FillInput{fill(1, "1", "100"), fill(2, "1", "100", change)}}
	}
	with := func(stops []position.StopInput, marks ...position.MarkInput) position.RecordFillsInput {
		return position.RecordFillsInput{Fills: []position.FillInput{fill(1, "1", "100")}, Stops: stops, Marks: marks}
	}
	for _, c := range []struct {
		field string
		in    position.RecordFillsInput
	}{
		{"fills", position.RecordFillsInput{}},
		{"fills[1].fill_id", second(func(in *position.FillInput) { in.FillID = "f0" })},
		{"fills[1].fill_id", second(func(in *position.FillInput) { in.FillID = "f1" })},
		{"fills[1].quantity", second(func(in *position.FillInput) { in.Quantity = dec("0") })},
		{"fills[1].quantity", second(func(in *position.FillInput) { in.Quantity = dec("1e14") })},
		{"fills[1].price", second(func(in *position.FillInput) { in.Price = dec("-1") })},
		{"fills[1].price", second(func(in *position.FillInput) { in.Symbol, in.Price, in.Multiplier = "USD/JPY", dec("0"), new(dec("1")) })},
		{"fills[1].time", second(func(in *position.FillInput) { in.Time = "2199-01-01" })},
		{"fills[1].multiplier", second(of("CL"))},
		{"fills[1].multiplier", second(func(in *position.FillInput) { in.Multiplier = new(dec("50")) })},
		{"fills[1].rate", second(func(in *position.FillInput) { in.Symbol, in.Multiplier = "EUR/GBP", new(dec("1")) })},
		{"fills[1].decision_id", second(func(in *position.FillInput) { in.DecisionID = "made up" })},
		{"stops[0].symbol", with([]position.StopInput{{Symbol: "MSFT", StopLoss: dec("1")}})},
		{"stops[0].position_side", with([]position.StopInput{{Symbol: "AAPL", StopLoss: dec("1"), PositionSide: ledger.Short}})},
		{"marks[0].time", with(nil, position.MarkInput{Symbol: "AAPL", Price: dec("1"), Time: "soon"})},
	} {
		_, err := position.RecordFills.Call(t.Context(), d.Runner, d.agent, c.in)
		require.Error(t, err, c.field)
		assert.Equal(t, c.field, op.AsError(err).Field, err)
	}
	assert.Equal(t, []string{"long 1 AAPL at 100"}, d.held())
	assert.Len(t, d.Chain(), events)
}

func TestAFillWithNoTimeMayBeSentAgain(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	undated := func(in *position.FillInput) { in.Time = "" }
	fills := []position.FillInput{fill(2, "5", "100", undated), fill(1, "-5", "101", undated)}
	assert.Len(t, d.record(fills...).ClosedTrades, 1)
	assert.Equal(t, 2, d.record(fills...).Duplicates)
	assert.Equal(t, []string{"long 5 = 5"}, d.results())
	chain := d.Chain()
	assert.Equal(t, audit.FillsRecorded, chain[len(chain)-1].Type)
	assert.NotEqual(t, audit.FillsRecorded, chain[len(chain)-2].Type, "a batch is one event, and a repeat none")
}

func TestAClosingFillTakesItsPositionsTerms(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.record(fill(0, "0.5", "1.1", of("EURUSD"), func(in *position.FillInput) { in.Multiplier = new(dec("100000")) }), fill(1, "10000", "150", of("USD/JPY")))
	d.record(fill(2, "-0.5", "1.101", of("eur/usd")), fill(3, "-10000", "151", of("USDJPY")))
	assert.Equal(t, []string{"long 0.5 = 50", "long 10000 = 66.225165562914"}, d.results())
}

func TestAStopMovesAndSurvivesALateFill(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	move := func(price string) {
		call(d, d.agent, position.RecordFills, position.RecordFillsInput{Stops: []position.StopInput{{Symbol: "AAPL", StopLoss: dec(price)}}})
	}
	noted := d.record(fill(10, "10", "100", stop("105")))
	assert.Len(t, noted.Notes, 1, "a stop above a purchase protects nothing")
	assert.Equal(t, "100", d.open().OpenRisk.String(), "the assumed stop stands in")
	move("96")
	move("98")
	assert.Equal(t, "20", d.open().OpenRisk.String())

	d.record(fill(5, "10", "100"))
	assert.Equal(t, "40", d.open().OpenRisk.String())
	call(d, d.agent, position.RecordFills, position.RecordFillsInput{Marks: []position.MarkInput{{Symbol: "AAPL", Price: dec("90")}}})
	assert.Equal(t, "200", d.open().OpenRisk.String(), "the mark is worse than the stop")
	assert.Equal(t, []string{"long 20 AAPL at 100"}, d.held())

	id := d.open().Positions[0].PositionID
	d.record(fill(20, "-20", "108"))
	assert.InDelta(t, 2, *d.trades()[0].PnLR, 1e-9, "160 over the 80 that was at risk to the first stop")
	var kinds []string
	for _, f := range call(d, d.agent, position.ListPositionFills, position.PositionFillsInput{PositionID: id}).Fills {
		kinds = append(kinds, f.Kind+" "+f.Side)
	}
	assert.Equal(t, []string{"execution sell", "stop ", "stop ", "execution buy", "execution buy"}, kinds)
}

func TestALateFillNeverTightensAMovedStop(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		moved string
		fill  position.FillInput
		risk  string
	}{
		"tighter and late":            {"90", fill(10, "10", "100", stop("98")), "200"},
		"wider and late":              {"98", fill(10, "10", "100", stop("90")), "200"},
		"late, after a move back":     {"95", fill(10, "10", "100", stop("98")), "100"},
		"a late exit with a stop":     {"90", fill(10, "-5", "100", stop("98")), "50"},
		"tighter, and after the move": {"90", fill(30, "10", "100", stop("98")), "40"},
	} {
		d := newDesk(t)
		d.SetTime(opening.Add(20 * time.Minute))
		d.record(fill(5, "10", "100", stop("95")))
		move := position.RecordFillsInput{Stops: []position.StopInput{{Symbol: "AAPL", StopLoss: dec(c.moved)}}}
		call(d, d.agent, position.RecordFills, move)
		events := len(d.Chain())
		call(d, d.agent, position.RecordFills, move)
		assert.Len(t, d.Chain(), events, "a retry is no event")
		d.SetTime(opening.Add(time.Hour))
		d.record(c.fill)
		assert.Equal(t, c.risk, d.open().OpenRisk.String(), name)

		d.record(fill(0, "1", "100"), fill(1, "-1", "100"))
		assert.Equal(t, c.risk, d.open().OpenRisk.String(), "%s, paired again", name)
	}
}

func TestAWiderStopPassesToThePositionThatLateFillsOpen(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		moved string
		entry position.FillInput
		risk  string
	}{
		"wider":                 {"80", fill(15, "10", "100", stop("99")), "200"},
		"tighter":               {"98", fill(15, "10", "100", stop("90")), "100"},
		"opened after the move": {"80", fill(30, "10", "100", stop("99")), "10"},
		"on the other side":     {"110", fill(15, "-10", "100", stop("101")), "10"},
	} {
		exit := fill(10, "-10", "100")
		for _, calls := range [][][]position.FillInput{{{exit, c.entry}}, {{exit}, {c.entry}}, {{c.entry}, {exit}}} {
			d := newDesk(t)
			d.SetTime(opening.Add(20 * time.Minute))
			d.record(fill(5, "10", "100", stop("95")))
			call(d, d.agent, position.RecordFills, position.RecordFillsInput{Stops: []position.StopInput{{Symbol: "AAPL", StopLoss: dec(c.moved)}}})
			d.SetTime(opening.Add(time.Hour))
			for _, fills := range calls {
				d.record(fills...)
			}
			assert.Equal(t, c.risk, d.open().OpenRisk.String(), name)

			d.record(fill(0, "1", "100"), fill(1, "-1", "100"))
			assert.Equal(t, c.risk, d.open().OpenRisk.String(), "%s, paired again", name)
			assert.Len(t, d.held(), 1)
		}
	}
}

func TestAHedgedAccountKeepsBothSides(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	side := func(side ledger.Direction) func(*position.FillInput) {
		return func(in *position.FillInput) { in.PositionSide = side }
	}
	d.record(fill(0, "1", "2000", side(ledger.Long)), fill(1, "-1", "1900", side(ledger.Short)))
	assert.Equal(t, []string{"long 1 AAPL at 2000", "short 1 AAPL at 1900"}, d.held())
	_, err := position.RecordFills.Call(t.Context(), d.Runner, d.agent, position.RecordFillsInput{Stops: []position.StopInput{{Symbol: "AAPL", StopLoss: dec("1")}}})
	require.ErrorContains(t, err, "open on both sides")
	d.record(fill(2, "1", "1800", side(ledger.Short)), fill(3, "-1", "2100", side(ledger.Long)))
	assert.Equal(t, []string{"short 1 = 100", "long 1 = 100"}, d.results())
}

func TestAFillClosesMoreLotsThanAreReadAtFirst(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	var buys []position.FillInput
	for i := range 200 {
		buys = append(buys, fill(i, "1", fmt.Sprint(100+i)))
	}
	d.record(buys...)
	d.record(fill(300, "-16", "300"), fill(301, "1", "300"))
	d.record(fill(302, "-150", "300"))
	d.record(fill(303, "-35", "300"))
	assert.Equal(t, []string{"long 16 = 3080", "long 150 = 16425", "long 35 = 595"}, d.results())
	assert.Empty(t, d.held())
}

func TestTheNewestMarkWinsAndNoneIsDatedAhead(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.SetTime(opening.Add(time.Hour))
	post := func(price string, minute int) {
		mark := position.MarkInput{Symbol: "AAPL", Price: dec(price), Time: opening.Add(time.Duration(minute) * time.Minute).Format(time.RFC3339)}
		call(d, d.agent, position.RecordFills, position.RecordFillsInput{Marks: []position.MarkInput{mark}})
	}
	mark := func() (text string) {
		d.inBook(func(ctx context.Context, book op.Book) error {
			mark, err := d.positions.Mark(ctx, book, ledger.Live, "aapl")()
			text = fmt.Sprintf("%s %s %s", mark.Price, mark.Source, mark.At.Sub(opening))
			return err
		})
		return text
	}
	post("99", 20)
	d.record(fill(10, "1", "100"))
	post("98", 15)
	assert.Equal(t, "99 posted 20m0s", mark())
	assert.Equal(t, "-1", d.open().UnrealizedPnL.String())
	post("500", 600)
	d.SetTime(opening.Add(2 * time.Hour))
	d.record(fill(90, "-1", "101"))
	assert.Equal(t, "101 fill 1h30m0s", mark())
}

func TestAPersonVoidsAFillForGood(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	fills := []position.FillInput{fill(0, "10", "90"), fill(1, "10", "100"), fill(2, "-10", "105")}
	tradeID := d.record(fills...).ClosedTrades[0].TradeID
	void := position.VoidFillInput{FillID: "f0", Reason: "Never filled."}
	_, err := position.VoidFill.Call(t.Context(), d.Runner, d.agent, void)
	assert.True(t, op.Is(err, op.Forbidden))

	call(d, d.Owner, position.VoidFill, void)
	assert.Equal(t, 3, d.record(fills...).Duplicates)
	assert.Equal(t, []string{"long 10 = 50"}, d.results())
	assert.Equal(t, tradeID, d.trades()[0].ID)
	assert.Empty(t, d.held())
	_, err = position.VoidFill.Call(t.Context(), d.Runner, d.Owner, void)
	assert.True(t, op.Is(err, op.Conflict))
}
