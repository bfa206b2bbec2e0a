//go:build linux

package faults

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/report"
)

// A check compares the servers with the test's own record of a desk, and reports each difference.
type check func(findings assert.TestingT, k *desk)

// ofTeam narrows a query to the team whose slug is $1.
const ofTeam = ` WHERE team_id = (SELECT id FROM teams WHERE slug = $1)`

func storedRows[Row any](d *deployment, k *desk, query string) []Row {
	rows, err := d.postgres.connect().Query(d.t.Context(), query, k.owner.Team)
	require.NoError(d.t, err)
	stored, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Row])
	require.NoError(d.t, err)
	return stored
}

// storedLines runs a query that selects one text.
func (d *deployment) storedLines(k *desk, query string) (lines []string) {
	for _, row := range storedRows[struct{ Line string }](d, k, query) {
		lines = append(lines, row.Line)
	}
	return lines
}

type storedEvent struct {
	Seq            int64
	Type, DataHash string
	Body           []byte
}

func (d *deployment) storedEvents(k *desk) []storedEvent {
	return storedRows[storedEvent](d, k, `SELECT seq, type, data_hash, body FROM events`+ofTeam+` ORDER BY seq`)
}

// compare reports the lines that were acknowledged and are not stored, and those that are stored more often than they were acknowledged.
func compare(findings assert.TestingT, what string, acknowledged, stored []string) (same bool) {
	surplus := map[string]int{}
	for _, line := range acknowledged {
		surplus[line]--
	}
	for _, line := range stored {
		surplus[line]++
	}
	var lost, doubled []string
	for _, line := range slices.Sorted(maps.Keys(surplus)) {
		lost, doubled = append(lost, slices.Repeat([]string{line}, max(-surplus[line], 0))...), append(doubled, slices.Repeat([]string{line}, max(surplus[line], 0))...)
	}
	if t, reports := findings.(*testing.T); reports {
		t.Logf("%s: %d expected, %d lost, %d doubled", what, len(acknowledged), len(lost), len(doubled))
	}
	const shown = 5
	return assert.Zero(findings, len(lost)+len(doubled), "%s: lost %q, doubled %q", what, lost[:min(shown, len(lost))], doubled[:min(shown, len(doubled))])
}

// checkEvents expects exactly the acknowledged events of each type, because every caller retried until it got an answer.
func (d *deployment) checkEvents(findings assert.TestingT, k *desk) {
	var want, got []string
	types := map[string]bool{}
	for _, event := range k.events {
		want, types[event.eventType] = append(want, fmt.Sprintln(event.Seq, event.eventType, event.DataHash)), true
	}
	for _, event := range d.storedEvents(k) {
		if types[event.Type] {
			got = append(got, fmt.Sprintln(event.Seq, event.Type, event.DataHash))
		}
	}
	compare(findings, "events", want, got)
}

func (d *deployment) checkWrites(findings assert.TestingT, k *desk) {
	d.checkEvents(findings, k)
	var want []string
	for id, trade := range k.trades {
		want = append(want, fmt.Sprint(id, " ", trade.pnl))
	}
	compare(findings, "trades", want, d.storedLines(k, `SELECT id || ' ' || pnl::bigint FROM trades`+ofTeam))
}

// figures are what a book's trades add up to.
type figures struct {
	trades, wins, winStreak, lossStreak int
	net, peak                           int64
	confidence                          float64
}

const startingEquity = 10_000

// recompute shares no code with the server.
func (k *desk) recompute() figures {
	f := figures{trades: len(k.trades), peak: startingEquity, confidence: 0.5}
	for _, trade := range slices.SortedFunc(maps.Values(k.trades), func(a, b trade) int { return a.at.Compare(b.at) }) {
		f.net += trade.pnl
		f.peak = max(f.peak, startingEquity+f.net)
		f.confidence *= 0.7
		if trade.pnl > 0 {
			f.wins, f.winStreak, f.lossStreak, f.confidence = f.wins+1, f.winStreak+1, 0, f.confidence+0.3
		} else {
			f.winStreak, f.lossStreak = 0, f.lossStreak+1
		}
	}
	return f
}

// rounding is that of the rates in a reply.
const rounding = 0.001

func (d *deployment) checkDerivedState(findings assert.TestingT, k *desk) {
	want := k.recompute()
	for _, r := range d.replicas {
		state := ask[ledger.StateOutput](d.t, r, rest(k.agent.Client, http.MethodGet, "state", nil))
		assert.Equal(findings, fmt.Sprint(startingEquity+want.net), state.CurrentEquity.String(), "equity")
		assert.Equal(findings, fmt.Sprint(want.peak), state.PeakEquity.String(), "the peak")
		assert.Equal(findings, []int{want.trades, want.winStreak, want.lossStreak}, []int{state.TradeCount, state.ConsecutiveWins, state.ConsecutiveLosses})
		assert.InDelta(findings, want.confidence, state.ConfidenceLevel, rounding, "confidence")

		tally := ask[ledger.PerformanceOutput](d.t, r, rest(k.agent.Client, http.MethodGet, "performance", nil)).Strategies[strategy]
		assert.Equal(findings, []int{want.trades, want.wins}, []int{tally.TradeCount, tally.Wins}, "the strategy's trades and wins")
		assert.Equal(findings, fmt.Sprint(want.net), tally.TotalPnL.String(), "the strategy's P&L")
	}
}

func (d *deployment) checkCaches(findings assert.TestingT, k *desk) {
	want := k.recompute()
	winRate := float64(want.wins) / float64(want.trades)
	for _, r := range d.replicas {
		recalled := ask[recall.RecallOutput](d.t, r, k.recall())
		assert.Equal(findings, want.trades, recalled.TradesSearched, "recall's trades")
		assert.Equal(findings, want.wins, recalled.BaseRate.Wins, "recall's wins")

		checked := ask[gate.LegitimacyOutput](d.t, r, k.check()).Context
		assert.Equal(findings, want.trades, checked.TotalTrades, "the check's trades")
		assert.InDelta(findings, winRate, *checked.WinRate, rounding, "the check's win rate")

		curve := ask[report.EquityReport](d.t, r, k.curve())
		assert.Equal(findings, fmt.Sprint(want.net, want.peak), curve.NetPnL.String()+" "+curve.PeakEquity.String(), "the curve's P&L and peak")
	}
}

func (d *deployment) checkChain(findings assert.TestingT, k *desk) {
	hash := strings.Repeat("0", 64)
	for i, event := range d.storedEvents(k) {
		hash = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s%x", hash, sha256.Sum256(event.Body))))
		if !assert.Equal(findings, fmt.Sprintln(i+1, hash), fmt.Sprintln(event.Seq, event.DataHash), "the chain, hashed afresh") {
			break
		}
	}
	verdict := d.verifyChain(k)
	assert.True(findings, verdict.Verified, "the server's verdict: %+v", verdict)
}

func (d *deployment) verifyChain(k *desk) trail.ChainVerdict {
	return ask[trail.ChainVerdict](d.t, d.replicas[0], rest(k.agent.Client, http.MethodGet, "audit/verification", nil))
}

func (d *deployment) checkBundle(findings assert.TestingT, k *desk) {
	folder := d.t.TempDir()
	for _, args := range [][]string{{"export", "-o", "bundle.zip"}, {"verify", "bundle.zip"}} {
		command := binary.Command([]string{"BALLAST_URL=" + d.replicas[1].URL, "BALLAST_TOKEN=" + k.owner.Token}, args...)
		command.Dir = folder
		output, err := command.CombinedOutput()
		assert.NoError(findings, err, "%s", output)
	}
}

func (d *deployment) checkAnchors(findings assert.TestingT, k *desk) {
	assert.GreaterOrEqual(findings, d.verifyChain(k).TimestampedThrough, k.sealed, "the last event under a timestamp")
}

func (d *deployment) checkCooldowns(findings assert.TestingT, k *desk) {
	assert.NotEmpty(findings, k.cooldowns)
	for _, held := range k.cooldowns {
		intent := ask[pause.IntentDetail](d.t, d.replicas[0], rest(k.agent.Client, http.MethodGet, "intents/"+held.intentID, nil))
		require.Equal(d.t, pause.StatusFilled, intent.Status)
		assert.GreaterOrEqual(findings, intent.ClosedAt.Sub(held.asked), cooldownLength, "from asking for the cooldown to the fill")
		assert.False(findings, intent.ClosedAt.Before(intent.Cooldown.EndsAt), "filled at %s, before %s", intent.ClosedAt, intent.Cooldown.EndsAt)
	}
}
