package intake_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

const (
	flip = fills + "2026-03-02 10:00,ABC,sell,10,100\n2026-03-02 11:00,ABC,buy,15,98\n2026-03-02 12:00,ABC,sell,5,101\n"

	options      = "time,symbol,side,quantity,price,fee,multiplier\n"
	sellsOptions = options + "2026-03-02 10:00,ABC 261218P50,sell,4,1.00,4,100\n"
	buysOneBack  = options + "2026-03-09 10:00,ABC 261218P50,buy,1,0.40,1,100\n"
)

func TestADryRunShowsWhatTheImportThenDoes(t *testing.T) {
	d := newDesk(t)
	before := len(d.Chain())
	preview := d.importFile(flip, "dry_run=true")
	assert.Equal(t, "2 new, 0 duplicates, net 35, open []", figures(preview))
	assert.Len(t, d.Chain(), before)
	assert.Empty(t, d.trades())

	done := d.importFile(flip, "filename=march.csv")
	assert.Len(t, d.Chain(), before+1)
	preview.DryRun, preview.ImportID, preview.Receipt = false, done.ImportID, d.Chain()[before].Receipt()
	assert.Equal(t, preview, done)
	assert.Equal(t, []string{"long 15", "short 20"}, d.results())
	d.assertBook(2, 35)

	listed := must(d, intake.ListImports, "").Imports
	require.Len(t, listed, 1)
	assert.Equal(t, "march.csv 2 3 35", fmt.Sprint(listed[0].Filename, " ", listed[0].Trades, listed[0].Fills, listed[0].NetPnL))
}

func TestALaterFileClosesWhatAnEarlierLeftOpen(t *testing.T) {
	d := newDesk(t)
	assert.Equal(t, "0 new, 0 duplicates, net 0, open [{ABC 261218P50 -4}]", figures(d.importFile(sellsOptions)))
	assert.Equal(t, "1 new, 0 duplicates, net 58, open [{ABC 261218P50 -3}]", figures(d.importFile(buysOneBack)))
	assert.Equal(t, "0 new, 1 duplicates, net 58, open [{ABC 261218P50 -3}]", figures(d.importFile(buysOneBack)))
	d.assertBook(1, 58)
}

func TestIdenticalFillsBothCountAndTheirFileOnlyOnce(t *testing.T) {
	d := newDesk(t)
	file := fills + strings.Repeat("2026-03-02 09:30:00,ABC,buy,100,5.00\n", 2) + "2026-03-02 09:40:00,ABC,sell,200,5.10\n"
	d.importFile(file)
	events := len(d.Chain())
	again := d.importFile(file)
	assert.Equal(t, "0 new, 1 duplicates, net 20, open []", figures(again))
	assert.Empty(t, again.ImportID)
	assert.Len(t, d.Chain(), events)
	d.assertBook(1, 20)

	assert.Contains(t, strings.Join(d.importFile(file, "timezone=Asia/Tokyo").Warnings, " "), "it is now read differently")
}

func TestAnOverlappingFileKeepsNotesAndVoids(t *testing.T) {
	d := newDesk(t)
	d.importFile(closedTrades(1, 1))
	d.note(d.trades()[0], "Chased it")
	assert.Equal(t, "1 new, 1 duplicates, net 3, open []", figures(d.importFile(closedTrades(1, 2))))
	assert.Equal(t, "Chased it", d.trades()[1].Reflection)

	must(d, ledger.VoidTrade, "reason=A test order&trade_id="+d.trades()[0].TradeID)
	assert.Equal(t, "1 new, 2 duplicates, net 6, open []", figures(d.importFile(closedTrades(1, 3))))
	d.assertBook(2, 4)
}

func TestALargeOverlapAddsOnlyWhatIsNew(t *testing.T) {
	d := newDesk(t)
	d.importFile(closedTrades(1, 1100))
	result := d.importFile(closedTrades(1001, 2100))
	assert.Equal(t, []int{1000, 100}, []int{result.New, result.Duplicates})
	assert.Equal(t, 1000, d.void(result).VoidedTrades)
	d.assertBook(1100, 1100*1101/2)
}

func TestANewestFirstFileIsStoredInItsTrueOrder(t *testing.T) {
	d := newDesk(t)
	d.importFile("date,time,side,qty,price\n2026-03-02,11:00,sell,10,52\n2026-03-02,10:00,buy,10,50\n", "symbol=abc")
	assert.Equal(t, []string{"long 20"}, d.results())
	assert.Equal(t, 3600.0, *d.trades()[0].HoldSeconds)

	d.importFile(closed + "2026-03-04,ABC,long,-3\n2026-03-04,ABC,long,2\n2026-03-03,ABC,long,1\n")
	assert.Equal(t, []string{"long -3", "long 2", "long 1", "long 20"}, d.results())
}

func TestTimesWithNoZoneAreTheBooks(t *testing.T) {
	d := newDesk(t)
	must(d, team.CreateBook, "name=berlin&timezone=Europe/Berlin")
	result := d.importFile(closed+"2026-07-15 00:30,ABC,long,5\n", "book=berlin")
	assert.Equal(t, "Europe/Berlin book", fmt.Sprint(result.Timezone, " ", result.TimezoneSource))
	trades := must(d, ledger.ListTrades, "book=berlin&start=2026-07-15&end=2026-07-15").Trades
	require.Len(t, trades, 1)
	assert.Equal(t, "2026-07-14T22:30:00Z", trades[0].ClosedAt.Format(time.RFC3339))
}

func TestAQuestionStoresNothingUntilItIsAnswered(t *testing.T) {
	d := newDesk(t)
	before := len(d.Chain())
	const future = fills + "2026-03-02,/XYM26,buy,1,10\n2026-03-03,/XYM26,sell,1,11\n"
	for file, parameter := range map[string]op.Parameter{closed + "03/04/2026,ABC,long,5\n": "date_order", future: "multiplier"} {
		_, err := try(d, intake.ImportTrades, "", file)
		questions := op.AsError(err).Questions
		require.Len(t, questions, 1, err)
		assert.Equal(t, parameter, questions[0].Parameter)
	}
	assert.Len(t, d.Chain(), before)

	assert.Equal(t, time.April, d.importFile(closed+"03/04/2026,ABC,long,5\n", "date_order=dmy").Sample[0].ClosedAt.Month())
	d.importFile(future, "multiplier=25")
	d.importFile(fills + "2026-03-02 10:00,/NQM26,buy,1,20000\n2026-03-02 11:00,/NQM26,sell,1,20002.5\n")
	d.assertBook(3, 5+25+50)
}

func TestAFileInAnotherCurrencyIsOnlyPreviewed(t *testing.T) {
	d := newDesk(t)
	const pence = "date;symbol;side;qty;price;currency\n2026-03-02;VOD;buy;100;250,5;GBX\n2026-03-03;VOD;sell;100;260,5;GBX\n"
	preview := d.importFile(pence, "dry_run=true")
	assert.Equal(t, "GBP true 1 new, 0 duplicates, net 10, open []", fmt.Sprint(preview.Currency, " ", preview.Foreign, " ", figures(preview)))
	assert.Contains(t, preview.Warnings, "The file is in GBP and the book in USD, so nothing of it can be added. Import it into a book in GBP.")
	_, err := try(d, intake.ImportTrades, "", pence)
	assert.ErrorContains(t, err, "book must be in the file's currency, GBP")
	d.assertBook(0, 0)

	must(d, team.CreateBook, "name=london&currency=GBP")
	d.importFile(pence, "book=london")
	assert.Equal(t, "10010", must(d, ledger.GetAgentState, "book=london").CurrentEquity.String())

	const both = "date,symbol,side,qty,price\n2026-03-02,SAP,buy,1,€5\n2026-03-02,ABC,buy,1,$5\n2026-03-03,ABC,sell,1,$7\n2026-03-03,SAP,sell,1,€9\n"
	_, err = try(d, intake.ImportTrades, "", both)
	assert.ErrorContains(t, err, "trades in EUR as well as in USD")
	mixed := d.importFile(both, "rows=other+currencies%3Dignore")
	assert.Len(t, mixed.Skipped, 2)
	d.assertBook(1, 2)
}

func TestProvenancesNeitherPairWithNorHideEachOther(t *testing.T) {
	d := newDesk(t)
	d.importFile(flip, "provenance=mock")
	assert.Equal(t, "10000", must(d, ledger.GetAgentState, "").CurrentEquity.String())
	assert.Equal(t, 2, d.importFile(flip).New)

	for _, provenance := range []string{"paper", "backtest"} {
		d.importFile(sellsOptions, "provenance="+provenance)
	}
	for _, provenance := range []string{"live", "backtest"} {
		assert.Equal(t, "0 new, 0 duplicates, net 0, open [{ABC 261218P50 1}]", figures(d.importFile(buysOneBack, "provenance="+provenance)), provenance)
	}
}

func TestRowsFromTheFutureAreLeftOutOnlyOnRequest(t *testing.T) {
	d := newDesk(t)
	const file = closed + "2026-07-30,ABC,long,5\n2026-12-07,ABC,long,7\n"
	_, err := try(d, intake.ImportTrades, "", file)
	require.ErrorContains(t, err, "dated in the future")
	result := d.importFile(file, "unreadable=skip")
	require.Len(t, result.Skipped, 1)
	assert.Equal(t, "3 its time, 2026-12-07T00:00:00Z, is still to come", fmt.Sprint(result.Skipped[0].Line, " ", result.Skipped[0].Reason))
	d.assertBook(1, 5)
}

func TestImportedTradesAreRecalledAndJudged(t *testing.T) {
	d := newDesk(t)
	const check, question = "strategy_name=Fade&symbol=ABC", "symbol=ABC&market_context=quiet"
	// The caches must be warm, to show that they follow.
	assert.EqualValues(t, "reduced", must(d, gate.CheckLegitimacy, check).Tier)
	assert.Empty(t, must(d, recall.RecallMemories, question).Warnings)

	var losses strings.Builder
	for i := range 45 {
		fmt.Fprintf(&losses, "2026-07-30 10:%02d,ABC,long,-10\n", i)
	}
	imported := d.importFile(closed+losses.String(), "strategy=Fade")
	judged := must(d, gate.CheckLegitimacy, check)
	assert.Equal(t, "skip 45", fmt.Sprint(judged.Tier, " ", judged.Context.TotalTrades))
	assert.NotEmpty(t, must(d, recall.RecallMemories, question).Warnings)

	d.void(imported)
	assert.EqualValues(t, "reduced", must(d, gate.CheckLegitimacy, check).Tier)
	assert.Empty(t, must(d, recall.RecallMemories, question).Warnings)
}

func TestAKeptFileIsItsMembersForAnHour(t *testing.T) {
	d := newDesk(t)
	keep := func(file string) string {
		kept, err := try(d, intake.KeepFile, "", file)
		require.NoError(t, err)
		return "file_sha256=" + kept.FileSHA256
	}
	assertGone := func(caller desk, file string) {
		t.Helper()
		_, err := try(caller, intake.ImportKeptFile, file, "")
		assert.True(t, op.Is(err, op.NotFound), err)
	}
	var files []string
	for i := 1; i <= 4; i++ {
		d.SetTime(now.Add(time.Duration(i) * time.Second))
		files = append(files, keep(closedTrades(1, i)))
	}
	assertGone(d, files[0])
	assertGone(d.as(d.Member(op.Admin)), files[1])
	assert.Equal(t, 2, must(d, intake.ImportKeptFile, files[1]).New)

	d.SetTime(now.Add(2 * time.Hour))
	assertGone(d, files[3])
	require.NoError(t, pgtest.DB().DropExpired(t.Context(), now.Add(2*time.Hour)))
	d.SetTime(now)
	assertGone(d, files[3])
}

func TestALargeImportTellsThePlannerOfItsBookAndVerifies(t *testing.T) {
	// Records are stored 32 pages at a time, so this makes a second, short run.
	const trades = 32*audit.PageSize + 5
	// An import skips the analysis while another is making one.
	d := newLoneDesk(t)
	d.importFile(closedTrades(1, trades))
	d.assertBook(trades, trades*(trades+1)/2)

	for _, table := range []string{"trades", "batched_trades"} {
		var known bool
		err := pgtest.DB().Pool().QueryRowContext(t.Context(), `SELECT EXISTS (SELECT FROM pg_stats WHERE tablename = $1 AND attname = 'book_id'
			AND (SELECT id::text FROM books WHERE team_id = $2) = ANY (most_common_vals::text::text[]))`, table, d.Owner.TeamID).Scan(&known)
		require.NoError(t, err)
		assert.True(t, known, "the statistics of %s do not have the book", table)
	}
}
