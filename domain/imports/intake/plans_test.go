package intake_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/plan"
)

func tradeMemoryDatabase(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "tradememory.db")
	db, err := sqlite3.Open(path)
	require.NoError(t, err)
	require.NoError(t, db.Exec(`
		CREATE TABLE trade_records (id, timestamp, symbol, direction, strategy, reasoning, market_context, exit_price REAL, pnl REAL, lessons);
		INSERT INTO trade_records VALUES
			('T-1', '2026-03-02T10:00:00Z', 'XAUUSD', 'long', 'Breakout', 'FOMC spike', '{"entry_price": 2400}', 2412, 120, 'Held well'),
			('T-2', '2026-03-03T10:00:00Z', 'S1', 'long', 'Breakout', '', '{"entry_price": 1}', 2, 5, NULL),
			('T-3', '2026-03-04T10:00:00Z', 'S1', 'long', 'Breakout', '', '{"entry_price": 1}', 2, 6, NULL);
		CREATE TABLE prospective_memory (id, trigger_type, trigger_condition, planned_action, status, priority REAL, expiry, reasoning, triggered_at, created_at);
		INSERT INTO prospective_memory VALUES
			('p1', 'market', '{"regime": "volatile"}', '{"type": "skip_trade"}', 'active', 0.9, '2026-09-01T00:00:00Z', 'Whipsaw', NULL, '2026-03-02T00:00:00Z'),
			('p2', 'market', '{"regime": "volatile"}', '{}', 'triggered', 0.5, NULL, '', NULL, '2026-03-02T00:00:00Z'),
			('p3', 'market', '{"regime": "volatile"}', '{}', 'expired', 0.5, NULL, '', NULL, '2026-03-02T00:00:00Z'),
			('p4', 'market', '{"regime": "volatile"}', '{}', 'cancelled', 0.5, NULL, '', NULL, '2026-03-02T00:00:00Z'),
			('p5', 'market', '{"regim": "volatile"}', '{}', 'active', 0.5, NULL, '', NULL, '2026-03-02T00:00:00Z')`))
	require.NoError(t, db.Close())
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func (d desk) planStatuses() string {
	var statuses []string
	for _, p := range must(d, plan.List, "").Plans {
		statuses = append(statuses, string(p.Status))
	}
	return strings.Join(statuses, " ")
}

func TestATradeMemoryDatabaseKeepsItsTradesIDs(t *testing.T) {
	d := newDesk(t)
	must(d, ledger.RememberTrade, agentsTrade+"trade_id=T-2&pnl=5")
	must(d, ledger.RememberTrade, agentsTrade+"trade_id=T-3&pnl=-1")
	result := d.importFile(tradeMemoryDatabase(t))
	assert.Equal(t, "2 new, 1 duplicates, net 131, open []", figures(result))
	assert.Contains(t, strings.Join(result.Warnings, " "), "1 of the trades get new ids")
	assert.Equal(t, "Held well", must(d, ledger.GetTrade, "trade_id=T-1").Reflection)
	d.assertBook(4, 130)
}

func TestPlansAreImportedOnceInTheirStatusAndDisarmedByAVoid(t *testing.T) {
	d := newDesk(t)
	file, before := tradeMemoryDatabase(t), len(d.Chain())
	result := d.importFile(file)
	require.Len(t, result.Skipped, 1)
	assert.Contains(t, result.Skipped[0].Reason, `plan "p5": `)
	assert.Equal(t, "cancelled expired triggered active", d.planStatuses())
	d.AssertGolden(t, withoutFileHash(d, before, file), "plans.golden")
	assert.Zero(t, d.importFile(file).NewPlans)

	assert.Equal(t, 1, d.void(result).CancelledPlans)
	again := d.importFile(file)
	assert.Equal(t, "3 1", fmt.Sprint(again.New, again.NewPlans))
	assert.Equal(t, "active cancelled expired triggered cancelled", d.planStatuses())
	assert.Len(t, must(d, plan.CheckActive, "context_regime=volatile").Triggered, 1)
}

// withoutFileHash is the chain from an event on, since a database's bytes depend on the version that wrote it.
func withoutFileHash(d desk, from int, file string) []audit.Link {
	links := d.Chain()[from:]
	links[0].Body = bytes.Replace(links[0].Body, []byte(audit.ContentHash([]byte(file))), []byte("HASH"), 1)
	return links
}
