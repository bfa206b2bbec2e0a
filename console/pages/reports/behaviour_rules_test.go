package reports_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/review"
	"github.com/ballast-desk/ballast/domain/risk"
)

func TestACostlyHourBecomesARuleThatShowsWhatItStopped(t *testing.T) {
	d := consoletest.NewDesk(t)
	hour := d.Clock.Now().UTC().Add(time.Hour).Truncate(time.Hour)
	d.SetTime(hour)
	for day := 10; day < 40; day++ {
		for i, pnl := range []string{"-20", "30"} {
			opened := hour.AddDate(0, 0, -day).Add(time.Duration(5*i)*time.Hour + time.Minute)
			d.Remember("pnl", pnl, "pnl_r", "", "entry_timestamp", opened.Format(time.RFC3339), "exit_timestamp", opened.Add(time.Minute).Format(time.RFC3339))
		}
	}
	rule, b := fmt.Sprintf("Open nothing from %02d:00 to %02[1]d:59", hour.Hour()), d.SignIn()
	page := b.Get(d.Home + "/behaviour").MustBeOK()
	require.Regexp(t, "They cost 600.00 in all.*"+rule+" ?300.00 ?15 trades ?300.00 ?15 trades ?Adopt", page.Text())
	assert.NotContains(t, b.Get(d.Home+"/behaviour?strategy_name=Breakout").MustBeOK().Text(), rule, "part of a book cannot speak for its policy")
	assert.NotContains(t, d.Guest(op.Auditor).Get(d.Home+"/behaviour").MustBeOK().Source, "/behaviour/rules")
	assert.Contains(t, fmt.Sprint(d.Invoke("get_weekly_review").(review.Review).Summary), "The costliest habit has cost 600.00 USD")

	// The policy changes while the page is open, and the button is pressed twice.
	other := (hour.Hour() + 2) % 24
	d.Invoke("adopt_rule", "setting", "blocked_hours", "hour", fmt.Sprint(other))
	page.Send("/behaviour/rules").MustBeOK()
	assert.Regexp(t, "In force.*Rules in force.*0 orders", page.Send("/behaviour/rules").MustBeOK().Text())
	policy := d.Invoke("get_policy").(risk.CurrentPolicy)
	assert.Equal(t, 3, policy.Version)
	assert.ElementsMatch(t, []int{hour.Hour(), other}, policy.BlockedHours)

	d.Invoke("check_order", "symbol", "AAPL", "side", "buy", "quantity", "1", "price", "100", "stop_loss", "99")
	d.SetTime(hour.Add(time.Hour))
	d.Invoke("check_order", "symbol", "MSFT", "side", "buy", "quantity", "1", "price", "100")
	stopped := b.Get(d.Home + "/behaviour").Follow("1 order").MustBeOK().Text()
	assert.Contains(t, stopped, "AAPL")
	assert.NotContains(t, stopped, "MSFT", "another rule denied it")
}

func TestAdoptingARuleNeverLoosensOrReplacesAnother(t *testing.T) {
	d := consoletest.NewDesk(t)
	adopt := func(pairs ...string) string {
		result, err := d.Runner.Invoke(t.Context(), d.Owner, "adopt_rule", op.FormArgs(consoletest.With(map[string][]string{}, pairs...)))
		if err != nil {
			return err.Error()
		}
		return result.(risk.PolicyResult).Status
	}
	for setting, c := range map[string]struct{ field, first, looser, stricter string }{
		"pause_after_losses":    {"minutes", "60", "15", "240"},
		"max_size_after_losses": {"risk_pct", "0.5", "1", "0.25"},
	} {
		assert.Contains(t, adopt("setting", setting, "losses", "2"), c.field+" is required")
		assert.Equal(t, "changed", adopt("setting", setting, "losses", "2", c.field, c.first))
		assert.Equal(t, "unchanged", adopt("setting", setting, "losses", "2", c.field, c.first))
		assert.Equal(t, "unchanged", adopt("setting", setting, "losses", "3", c.field, c.looser))
		assert.Contains(t, adopt("setting", setting, "losses", "1", c.field, c.looser), "has another rule")
		assert.Contains(t, adopt("setting", setting, "losses", "2", c.field, c.stricter), "has another rule")
	}
	assert.Contains(t, adopt("setting", "blocked_hours", "hour", "0", "minutes", "5"), "minutes must be left out")
	assert.Equal(t, "changed", adopt("setting", "blocked_hours", "hour", "0"))
	d.Remember()
	assert.Regexp(t, "00:00 to 00:59.*60 minutes after 2 losses.*0.5% of equity after 2 losses", d.SignIn().Get(d.Home+"/behaviour").MustBeOK().Text())
}

func TestALossAvoidedAndAProfitMissedOpenTheirTrades(t *testing.T) {
	d := consoletest.NewDesk(t)
	// All are halved, since the record is short.
	for i, pnl := range []string{"-10", "60", "-4", "0"} {
		d.Remember("pnl", pnl, "timestamp", fmt.Sprintf("2025-03-0%d", 1+i))
	}
	d.Remember("pnl", "-8", "strategy_name", "Fade", "timestamp", "2025-03-09")
	replay := d.SignIn().Get(d.Home + "/replay").MustBeOK()
	assert.Regexp(t, `3 trades · as traded -22.00 · the gate's difference \+11.00 USD.*Fade.*Few trades ?-8.00 ?\+4.00.*-4.00 ?\+2.00.*-10.00 ?\+5.00`, replay.Follow("11.00").MustBeOK().Text())
	assert.Contains(t, replay.Follow("30.00").MustBeOK().Text(), "1 trade · as traded +60.00 · the gate's difference -30.00")
	ofOneStrategy := replay.Follow("7.00").MustBeOK()
	assert.Contains(t, ofOneStrategy.Text(), "2 trades · as traded -14.00")
	assert.Contains(t, ofOneStrategy.Follow("Back to Replay").Follow("11.00").Text(), "3 trades")
}
