package preview

import (
	"cmp"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
)

var (
	whole = decimal.NewFromInt(1)
	// trifle is a tiny amount that is used for an unknown risk or value, so that only a rule which refuses
	// every size can limit the position.
	trifle = decimal.New(1, -9)
)

// replay is one pass through a history.
type replay struct {
	history
	// limits is nil for the history as it was traded.
	limits *risk.Limits
	floors *halt.Rehearsal

	open               map[*position]*holding
	openRisk, exposure decimal.Decimal
	byUnderlying       map[string]decimal.Decimal
	day                time.Time
	ordersToday        int
	// losing is the latest run of losing positions, the oldest first.
	losing []*holding

	net, high, fall decimal.Decimal
	out             Outcome
}

// holding is the share of a position that the policy let through. It holds its risk and value until its last trade.
type holding struct {
	share, risk, value decimal.Decimal
	tradesLeft         int
	// result is that of its trades so far, the last of which was at tradedAt.
	result   decimal.Decimal
	tradedAt time.Time
}

func (h history) replay(limits *risk.Limits) Outcome {
	r := replay{
		history: h, limits: limits, floors: halt.Rehearse(h.book, *cmp.Or(limits, new(risk.Default())), h.equity),
		open: map[*position]*holding{}, byUnderlying: map[string]decimal.Decimal{},
	}
	for _, s := range h.steps {
		switch {
		case s.position == nil:
			r.floors.MoveCash(s.amount)
		case s.opens:
			r.enter(s.at, s.position)
		default:
			r.exit(s)
		}
	}
	r.out.NetPnL, r.out.DeepestFall = r.money(r.net), r.money(r.fall)
	r.out.DailyHalts, r.out.StoppedAt = r.floors.DailyHalts, r.floors.StoppedAt
	for i := range r.out.Rules {
		r.out.Rules[i].Change = r.money(r.out.Rules[i].Change.Decimal)
	}
	slices.SortStableFunc(r.out.Rules, func(a, b Effect) int { return b.Refused + b.Reduced - a.Refused - a.Reduced })
	return r.out
}

func (r *replay) money(amount decimal.Decimal) op.Decimal {
	return op.Dec(amount.Round(int32(op.CurrencyPlaces(r.book.Currency))))
}

func (r *replay) enter(at time.Time, p *position) {
	share := whole
	if r.limits != nil {
		share = r.judge(at, p)
	}
	if share.IsZero() {
		return
	}
	held := &holding{share: share, risk: share.Mul(*cmp.Or(p.risk, &decimal.Zero)), value: share.Mul(*cmp.Or(p.value, &decimal.Zero)), tradesLeft: len(p.trades)}
	r.open[p] = held
	r.ordersToday++
	r.hold(p, held.risk, held.value)
}

func (r *replay) hold(p *position, risk, value decimal.Decimal) {
	underlying := r.book.Instrument(p.symbol).Underlying
	r.openRisk, r.exposure, r.byUnderlying[underlying] = r.openRisk.Add(risk), r.exposure.Add(value), r.byUnderlying[underlying].Add(value)
}

func (r *replay) exit(s step) {
	p, held := s.position, r.open[s.position]
	if held == nil {
		return
	}
	result := s.amount.Mul(held.share)
	r.floors.Close(s.at, result)
	r.net = r.net.Add(result)
	r.high = decimal.Max(r.high, r.net)
	r.fall = decimal.Max(r.fall, r.high.Sub(r.net))
	held.result, held.tradedAt, held.tradesLeft = held.result.Add(s.amount), s.at, held.tradesLeft-1
	// As for a real order, a loss joins the run at once, and a gain ends it only when its position is flat.
	r.losing = slices.DeleteFunc(r.losing, func(h *holding) bool { return h == held })
	if held.result.IsNegative() {
		r.losing = append(r.losing, held)
	}
	if held.tradesLeft > 0 {
		return
	}
	delete(r.open, p)
	r.hold(p, held.risk.Neg(), held.value.Neg())
	if held.result.IsPositive() {
		r.losing = nil
	}
}

// judge returns the share of a position that passes, and notes the rule that bound it.
func (r *replay) judge(at time.Time, p *position) decimal.Decimal {
	floors, next, haltedBy := r.floors.At(at)
	if !floors.Day.Start.Equal(r.day) {
		r.day, r.ordersToday = floors.Day.Start, 0
	}
	if haltedBy != "" {
		r.note(string(haltedBy), p, decimal.Zero)
		return decimal.Zero
	}
	standing := risk.Standing{Multiplier: whole, Losses: len(r.losing)}
	if standing.Losses > 0 {
		standing.LastLoss = r.losing[standing.Losses-1].tradedAt
	}
	limits := *r.limits
	if p.dated {
		// Its midnight is no time of entry. It has no hour to block, and only a pause that outlasts its day surely covers it.
		limits.BlockedHours, standing.LastLoss = nil, standing.LastLoss.Add(-24*time.Hour)
	}
	// The position is put to the judge as one unit that costs its value and risks its risk, so the answer is a share of it.
	underlying, price := r.book.Instrument(p.symbol).Underlying, orTrifle(p.value)
	verdict := limits.Judge(risk.Case{
		Book: r.book, Now: at,
		Order: risk.Order{
			Symbol: p.symbol, Instrument: instrument.Instrument{Name: p.symbol, Underlying: underlying, Kind: instrument.Share, Multiplier: whole},
			Quantity: whole, Price: price, Stop: new(price.Sub(orTrifle(p.risk))), Strategy: p.strategy,
		},
		Account: risk.Account{
			Equity: floors.Equity, Realized: floors.Equity, OpenRisk: r.openRisk, Exposure: r.exposure, SymbolExposure: r.byUnderlying[underlying],
			Floors: risk.Floors{DailyLoss: floors.DailyLoss, MaxLoss: floors.MaxLoss}, NextFloors: risk.Floors{DailyLoss: next.DailyLoss, MaxLoss: next.MaxLoss},
			OrdersToday: r.ordersToday,
		},
		Standing: standing,
	})
	share := decimal.Min(verdict.MaxQuantity, whole)
	if share.LessThan(whole) {
		r.note(verdict.LimitedBy[0].Code, p, share)
	}
	if above := r.limits.ApprovalValue; above != nil && price.Mul(share).GreaterThan(*above) {
		r.out.Held++
	}
	return share
}

func orTrifle(amount *decimal.Decimal) decimal.Decimal {
	return decimal.Max(*cmp.Or(amount, &trifle), trifle)
}

func (r *replay) note(rule string, p *position, share decimal.Decimal) {
	i := slices.IndexFunc(r.out.Rules, func(e Effect) bool { return e.Rule == rule })
	if i < 0 {
		i, r.out.Rules = len(r.out.Rules), append(r.out.Rules, Effect{Rule: rule})
	}
	effect := &r.out.Rules[i]
	effect.Change = op.Dec(effect.Change.Add(p.result.Mul(share.Sub(whole))))
	if share.IsZero() {
		effect.Refused, r.out.Refused = effect.Refused+1, r.out.Refused+1
	} else {
		effect.Reduced, r.out.Reduced = effect.Reduced+1, r.out.Reduced+1
	}
}
