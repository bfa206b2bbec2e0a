package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	// firstToFloor is the target for a verdict just after a start.
	firstToFloor = 100
	// starts is how many starts each call is the first after.
	starts = 3
	// backdatedBy is how many trades a late report is dated before.
	backdatedBy = 5000
)

// timeFirstVerdicts starts the server afresh for each call that it times. The first start for each follows a kill.
func timeFirstVerdicts(ctx context.Context, server *host, huge book, random *rand.Rand) ([]memoryCall, error) {
	probesOn := func(session *harness.Session) []memoryCall {
		checks := checkCalls(session, huge.trades, random)
		return []memoryCall{
			{name: "check_order", probe: orderProbe(session, random, fewPositions)}, checks[0], checks[1],
			{name: "pre_trade_brief", probe: firstBriefProbe(session, huge.trades, random)},
		}
	}
	calls := probesOn(nil)
	for i, call := range calls {
		for start := range starts {
			if start == 0 {
				server.Kill()
			}
			if err := server.Restart(); err != nil {
				return nil, err
			}
			session, err := huge.agent.On(server.Server).Connect(ctx)
			if err != nil {
				return nil, err
			}
			took, err := probesOn(session)[i].once(ctx)
			if err := errors.Join(err, session.Close()); err != nil {
				return nil, err
			}
			call.times = append(call.times, took)
		}
	}
	return calls, nil
}

// firstBriefProbe wants a verdict on the whole book, and either a recall of it or word that there is none yet.
func firstBriefProbe(session *harness.Session, trades int, random *rand.Rand) *probe {
	return toolProbe(session, "pre_trade_brief",
		func() gate.BriefInput {
			return gate.BriefInput{ProposalInput: inventProposal(random), Detail: gate.FullDetail}
		},
		func(out gate.Brief) error {
			if out.RecallLoading && out.Recall == nil && out.Evidence != nil {
				return coversStrategy(*out.Evidence, trades)
			}
			return isWholeBrief(out, trades)
		})
}

// timeCheckAfterBackdating times the check that has to take in a trade which was reported late.
func timeCheckAfterBackdating(ctx context.Context, session *harness.Session, trades int, random *rand.Rand) (memoryCall, error) {
	check := memoryCall{name: fmt.Sprintf("A check after a trade dated before %d others", min(trades, backdatedBy)), probe: legitimacyProbe(session, random, trades)}
	for range starts {
		late := inventTrade(random, pick(random, regimes), time.Now().Add(-backdatedBy*tradeSpacing))
		if _, err := harness.Call[ledger.RememberTradeOutput](ctx, session, "remember_trade", late); err != nil {
			return check, err
		}
		took, err := check.once(ctx)
		if err != nil {
			return check, err
		}
		check.times = append(check.times, took)
	}
	return check, nil
}

func (b *bench) reportFirstVerdicts(firsts []memoryCall, backdated memoryCall, floor float64) {
	b.table(fmt.Sprintf("The first call after a start, at %d trades", b.Huge), "Median", "Slowest", "To the floor")
	row := func(call memoryCall, target float64) {
		b.row(call.name, ms(call.median()), ms(call.percentile(100)), b.atMost("the first "+call.name+" to the floor", call.median()/floor, target, "x"))
	}
	for _, call := range firsts {
		row(call, firstToFloor)
	}
	row(backdated, noTarget)
}
