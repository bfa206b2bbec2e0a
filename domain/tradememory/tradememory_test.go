package tradememory

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/validation"
)

func TestRepliesHaveTheKeysOfTheReplacedServer(t *testing.T) {
	noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	checkpoint := &trail.CheckpointView{Root: "r", PrevRoot: "p", SignedAt: noon, FirstSeq: 3, LastSeq: 7}
	first := trail.EventProof{EventView: trail.EventView{Seq: 3, ContentHash: "c", PrevHash: "p", DataHash: "d", RecordedAt: noon}}
	twoMemories := recall.RecallOutput{Memories: make([]recall.Memory, 2)}
	folds := validation.Result{Tests: validation.Tests{CPCV: validation.FoldsTest{FoldStats: &validation.FoldStats{Groups: 6}}}}

	for name, c := range map[string]struct {
		reply any
		// want has the keys to check. A null also stands for a key that is absent.
		want string
	}{
		"a mock trade": {
			remembered(ledger.RememberTradeInput{}, ledger.RememberTradeOutput{TradeID: "t", Provenance: ledger.Mock}),
			`{"memory_id":"t","status":"stored","memory_layers":["episodic","procedural"]}`,
		},
		"a reflection": {
			reflection(ledger.TradeRef{}, ledger.TradeView{Reflection: "left too soon", MarketContext: "quiet", ClosedAt: noon}),
			`{"lessons":"left too soon","exit_reasoning":"left too soon","reasoning":"quiet","timestamp":"2026-03-01T12:00:00Z"}`,
		},
		"no reflection": {reflection(ledger.TradeRef{}, ledger.TradeView{}), `{"lessons":null,"exit_reasoning":null}`},
		"performance": {
			performance(ledger.ReportInput{Symbol: " xauusd"}, ledger.PerformanceOutput{TotalClosedTrades: 4}),
			`{"strategy":"all","symbol":"XAUUSD","trade_count":4,"total_closed_trades":4}`,
		},
		"behaviours":   {behavior(ledger.ReportInput{}, ledger.BehaviorOutput{Behaviors: make([]ledger.Behavior, 2)}), `{"status":"ok","count":2}`},
		"no behaviour": {behavior(ledger.ReportInput{}, ledger.BehaviorOutput{}), `{"status":"no_data","count":0}`},
		"a recall": {
			recalled(recall.RecallInput{Symbol: "xauusd", ContextRegime: "Trending Up", MemoryTypes: []string{"semantic", "semantic"}}, twoMemories),
			`{"query_symbol":"XAUUSD","query_regime":"trending_up","matches_found":2,"memory_types_queried":["semantic"]}`,
		},
		"drift": {
			recalled(recall.RecallInput{}, recall.RecallOutput{Memories: []recall.Memory{
				{ContextDrift: recall.ContextDrift{DeltaS: 0.1, Zone: "safe"}}, {ContextDrift: recall.ContextDrift{DeltaS: 0.5, Zone: "transit"}},
				{ContextDrift: recall.ContextDrift{DeltaS: 0.6, Zone: "risk"}}, {ContextDrift: recall.ContextDrift{DeltaS: 0.8, Zone: "danger"}},
			}}).DriftSummary,
			`{"avg_delta_s":0.5,"usable_count":2,"risky_count":2}`,
		},
		"a brief's recall": {
			brief(gate.BriefInput{ProposalInput: gate.ProposalInput{MarketContext: "quiet"}}, gate.Brief{Recall: &twoMemories}).Recall,
			`{"query_context":"quiet","query_regime":null,"order":"outcome","memory_types_queried":["episodic","semantic"]}`,
		},
		"a brief without the memory scope": {brief(gate.BriefInput{}, gate.Brief{}), `{"state":null,"recall":null}`},
		"plans": {
			checkedPlans(plan.CheckInput{}, plan.Checked{Triggered: make([]plan.View, 1), Pending: make([]plan.View, 2), RecentlyTriggered: make([]plan.View, 4)}),
			`{"active_count":3}`,
		},
		"a corrected trade": {
			tradeVerdict(ledger.TradeRef{}, trail.TradeVerdict{Events: []trail.EventProof{first, {}}}),
			`{"stored_hash":"c","chain_entry":{"sequence_num":3,"prev_hash":"p","data_hash":"d","chained_at":"2026-03-01T12:00:00Z"}}`,
		},
		"a trade with no event": {tradeVerdict(ledger.TradeRef{}, trail.TradeVerdict{}), `{"stored_hash":"","chain_entry":null}`},
		"a root": {
			dailyRoot(trail.DailyRootInput{}, trail.DailyRoot{Date: "2026-03-01", Checkpoint: checkpoint, StoredRoot: new("r")}),
			`{"root_hash":"r","prev_root_hash":"p","first_sequence":3,"last_sequence":7,"period_end":"2026-03-02T00:00:00Z"}`,
		},
		"an untrusted root": {
			dailyRoot(trail.DailyRootInput{}, trail.DailyRoot{Date: "2026-03-01", Checkpoint: checkpoint}),
			`{"root_hash":null,"generated_at":null,"last_sequence":null}`,
		},
		"folds":    {validated(0, folds).Tests.CPCV, `{"n_groups":6,"purge_window":0,"embargo_window":0}`},
		"no folds": {validated(0, validation.Result{}).Tests.CPCV, `{"n_folds":0,"purge_window":null}`},
	} {
		document, err := json.Marshal(c.reply)
		require.NoError(t, err, name)
		var got, want map[string]any
		require.NoError(t, json.Unmarshal(document, &got), name)
		require.NoError(t, json.Unmarshal([]byte(c.want), &want), name)
		for key, value := range want {
			assert.Equal(t, value, got[key], "%s: %s", name, key)
		}
	}
}
