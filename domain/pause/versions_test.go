package pause_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/team"
)

func TestAnAgentMayTightenAPolicyAndOnlyAPersonLoosenIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	tightened := d.setPolicy(d.agent, risk.LimitChanges{CoolingList: &[]string{"doge", "Bitcoin", "BTC"}})
	assert.Equal(t, []string{"BTC", "DOGE"}, tightened.Policy.CoolingList)
	_, preflight := d.checked(modest)
	assert.Equal(t, []string{"cooling_list"}, failed(preflight.Rules))

	emptied := risk.LimitChanges{CoolingList: &[]string{}, MaxOrdersPerDay: new(1)}
	assert.Equal(t, "rejected", d.setPolicy(d.trusted, emptied).Status)
	current := run(d, risk.GetPolicy, d.agent, op.InBook{})
	assert.Equal(t, []int{2, 5, 1200}, []int{current.Version, current.MaxOrdersPerDay, current.CooldownSeconds})
	assert.Equal(t, "changed", d.setPolicy(d.Owner, emptied).Status)
	assert.Equal(t, "unchanged", d.setPolicy(d.Owner, emptied).Status)
	_, err := risk.SetPolicy.Call(t.Context(), d.Runner, d.Owner, risk.SetPolicyInput{Version: 2})
	assert.True(t, op.Is(err, op.Conflict))

	var history [][]risk.Change
	in := risk.VersionsInput{Paging: op.Paging{Limit: 1}}
	for more := true; more; more = in.Cursor != "" {
		page := run(d, risk.ListPolicyVersions, d.agent, in)
		history, in.Cursor = append(history, page.Versions[0].Changes), page.NextCursor
	}
	assert.Equal(t, [][]risk.Change{
		{{Field: "max_orders_per_day", From: "5", To: "1"}, {Field: "cooling_list", From: "BTC, DOGE", Loosens: true}},
		{{Field: "cooling_list", To: "BTC, DOGE"}},
		{},
	}, history)
}

func TestAPreflightIsBoundToItsPolicyVersion(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ref, _ := d.checked(modest)
	d.setPolicy(d.agent, risk.LimitChanges{MaxOrdersPerDay: new(4)})
	assert.True(t, run(d, pause.GetIntent, d.agent, ref).PolicyChanged)
	d.assertRejected(pause.PolicyChanged, d.confirm(d.Owner, ref).Result)
	assert.Equal(t, 2, d.preflight(ref).PolicyVersion)
	assert.Equal(t, pause.StatusFilled, d.confirm(d.Owner, ref).Status)
}

func TestOrdersAreCountedInTheBooksDay(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	run(d, team.UpdateBook, d.Owner, team.UpdateBookInput{BookSettings: team.BookSettings{Timezone: "Asia/Tokyo"}})
	for range 5 {
		d.trade("buy 1 NVDA stop 100")
	}
	_, preflight := d.checked("buy 1 AAPL stop 150")
	require.Equal(t, []string{"daily_frequency"}, failed(preflight.Rules))
	d.wait(55 * time.Minute) // 15:00 UTC is midnight in Tokyo
	d.trade("buy 1 AAPL stop 150")
}

func TestATraderMayTightenAndOnlyAnAdminMayLoosen(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	trader := d.Member(op.Trader)
	d.setPolicy(trader, risk.LimitChanges{MaxPositionPct: dec("5"), CoolingList: &[]string{"BTC"}})
	for _, looser := range []risk.LimitChanges{
		{MaxPositionPct: dec("1000"), MaxSymbolPct: dec("1")}, {MaxSymbolPct: dec("1000")}, {MaxExposurePct: dec("1000")},
		{RequireStop: new(false)}, {MaxOrdersPerDay: new(6)}, {CoolingList: &[]string{}},
	} {
		_, err := risk.SetPolicy.Call(t.Context(), d.Runner, trader, risk.SetPolicyInput{LimitChanges: looser})
		assert.True(t, op.Is(err, op.Forbidden), err)
	}
	d.setPolicy(d.Member(op.Admin), risk.LimitChanges{MaxPositionPct: dec("1000")})
	assert.Equal(t, 3, run(d, risk.GetPolicy, trader, op.InBook{}).Version)
}
