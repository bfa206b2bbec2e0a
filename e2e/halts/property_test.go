package halts_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/risk/halt"
)

// account is the naive model. It knows only what arrived when, and no dates.
type account struct {
	equity, dayStart, bestDayEnd int
	haltedToday, stopped         bool
}

const dailyLimit, lossLimit = 500, 1500

func (a *account) newDay() {
	a.dayStart, a.bestDayEnd, a.haltedToday = a.equity, max(a.bestDayEnd, a.equity), false
}

func (a *account) deposit(amount int) {
	a.equity, a.dayStart, a.bestDayEnd = a.equity+amount, a.dayStart+amount, a.bestDayEnd+amount
}

func (a *account) close(pnl int) {
	a.equity += pnl
	a.haltedToday = a.haltedToday || a.equity <= a.dayStart-dailyLimit
	a.stopped = a.stopped || a.equity <= a.bestDayEnd-lossLimit
}

func TestHonestDatesGiveTheModelsFloorsAndNoDateGivesLowerOnes(t *testing.T) {
	for seed := range uint64(3) {
		for _, lies := range []bool{false, true} {
			t.Run(fmt.Sprint("seed ", seed, " lies ", lies), func(t *testing.T) { followModel(newDesk(t), rand.New(rand.NewPCG(seed, 16)), lies) })
		}
	}
}

func followModel(d desk, random *rand.Rand, lies bool) {
	d.start(100_000, fmt.Sprintf(`"max_daily_loss":%d,"max_loss":%d,"max_loss_basis":"trailing_day_end"`, dailyLimit, lossLimit))
	model := account{equity: 100_000, dayStart: 100_000, bestDayEnd: 100_000}
	for step := range 60 {
		before := d.Clock.Now()
		at := before.Add(time.Duration(1+random.IntN(360)) * time.Minute)
		if d.SetTime(at); at.Day() != before.Day() {
			model.newDay()
		}
		if random.IntN(10) == 0 {
			must(d, d.Owner, ledger.RecordCashMovement, `"kind":"deposit","amount":700,"reason":"r"`)
			model.deposit(700)
		} else {
			if lies {
				at = at.Add(time.Duration(20-random.IntN(100)) * time.Hour)
			}
			pnl := random.IntN(700) - 370
			d.report(at.Format(time.RFC3339), pnl)
			model.close(pnl)
		}

		for limit, want := range map[halt.Limit]struct {
			floor  int
			halted bool
		}{halt.DailyLoss: {model.dayStart - dailyLimit, model.haltedToday}, halt.MaxLoss: {model.bestDayEnd - lossLimit, model.stopped}} {
			floor, err := strconv.Atoi(d.floor(limit))
			require.NoError(d.t, err)
			halted := strings.Contains(d.halted(), string(limit))
			require.GreaterOrEqual(d.t, floor, want.floor, "%s at step %d", limit, step)
			require.True(d.t, halted || !want.halted, "%s at step %d", limit, step)
			if !lies {
				require.Equal(d.t, []any{want.floor, want.halted}, []any{floor, halted}, "%s at step %d", limit, step)
			}
		}
	}
}
