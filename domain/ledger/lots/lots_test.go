package lots_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

var opening = time.Date(2026, 3, 2, 9, 30, 0, 0, time.UTC)

func dec(text string) decimal.Decimal { return decimal.RequireFromString(text) }

type option = func(*lots.Fill)

func entry(kind lots.Kind, quantity, price string, options ...option) lots.Fill {
	f := lots.Fill{Kind: kind, Symbol: "ABC", Quantity: dec(quantity), Price: dec(price)}
	if kind == lots.Execution || kind == lots.Held {
		f.Multiplier = dec("1")
	}
	for _, apply := range options {
		apply(&f)
	}
	return f
}

func trade(quantity, price string, options ...option) lots.Fill {
	return entry(lots.Execution, quantity, price, options...)
}

func fee(amount string) option          { return func(f *lots.Fill) { f.Fee = dec(amount) } }
func times(multiplier string) option    { return func(f *lots.Fill) { f.Multiplier = dec(multiplier) } }
func stop(price string) option          { return func(f *lots.Fill) { f.Stop = new(dec(price)) } }
func in(account string) option          { return func(f *lots.Fill) { f.Account = account } }
func of(symbol string) option           { return func(f *lots.Fill) { f.Symbol = symbol } }
func side(side ledger.Direction) option { return func(f *lots.Fill) { f.Side = side } }
func ratio(from, to string) option      { return func(f *lots.Fill) { f.From, f.To = dec(from), dec(to) } }

func pair(fills ...lots.Fill) *lots.Holdings {
	for i := range fills {
		fills[i].Key = fmt.Sprint(i)
		if fills[i].At.IsZero() {
			fills[i].At = opening.Add(time.Duration(i) * time.Minute)
		}
	}
	return lots.Pair(fills)
}

func summary(h *lots.Holdings) (lines []string) {
	for _, c := range h.Closes {
		lines = append(lines, fmt.Sprintf("%s %s %s>%s = %s", c.Side, c.Size, c.EntryPrice.Round(4), c.By.Price, c.PnL()))
	}
	for _, p := range h.Open() {
		lines = append(lines, fmt.Sprintf("holds %s %s at %s", p.Quantity(), p.Symbol, p.AveragePrice()))
	}
	for _, f := range h.Unmatched {
		lines = append(lines, fmt.Sprintf("unmatched %s", f.Quantity))
	}
	return lines
}

func TestEveryKindOfEntry(t *testing.T) {
	inverse := func(f *lots.Fill) { f.Inverse = true }
	pairRate := func(f *lots.Fill) { f.PairRate = true }
	rate := func(rate string) option { return func(f *lots.Fill) { f.Rate = dec(rate) } }
	toNew := func(f *lots.Fill) { f.NewSymbol = "NEW" }
	noon := func(f *lots.Fill) { f.At = opening.Add(150 * time.Minute) }
	for name, c := range map[string]struct {
		fills []lots.Fill
		want  []string
	}{
		"the oldest lot closes first": {
			[]lots.Fill{trade("10", "100", fee("1")), trade("10", "110"), trade("-15", "120")},
			[]string{"long 15 103.3333>120 = 249", "holds 5 ABC at 110"},
		},
		"a flip shares its fee, and a rebate is income": {
			[]lots.Fill{trade("-10", "100"), trade("15", "98", fee("3")), trade("-5", "101", fee("-0.5"))},
			[]string{"short 10 100>98 = 18", "long 5 98>101 = 14.5"},
		},
		"a hedged account holds both sides": {
			[]lots.Fill{
				trade("1", "2000", side(ledger.Long)), trade("-1", "1900", side(ledger.Short)),
				trade("1", "1800", side(ledger.Short)), trade("-2", "2100", side(ledger.Long)),
			},
			[]string{"short 1 1900>1800 = 100", "long 1 2000>2100 = 100", "unmatched -1"},
		},
		"funding is realised with the size that closes": {
			[]lots.Fill{trade("2", "2000"), entry(lots.Funding, "0", "0", fee("0.8")), trade("-1", "2100"), trade("-1", "2100")},
			[]string{"long 1 2000>2100 = 99.6", "long 1 2000>2100 = 99.6"},
		},
		"a charge after the close joins the last trade": {
			[]lots.Fill{entry(lots.Charge, "0", "0", fee("9")), trade("1", "10"), trade("-1", "12"), entry(lots.Charge, "0", "0", fee("0.5"))},
			[]string{"long 1 10>12 = 1.5", "unmatched 0"},
		},
		"an expiry closes all that is held": {
			[]lots.Fill{trade("5", "0.8", times("100")), entry(lots.Expiry, "0", "0"), entry(lots.Expiry, "0", "0")},
			[]string{"long 5 0.8>0 = -400"},
		},
		"an assignment keeps the premium": {
			[]lots.Fill{trade("-2", "3", times("100")), entry(lots.Assignment, "1", "0", fee("5"))},
			[]string{"short 1 3>0 = 295", "holds -1 ABC at 3"},
		},
		"a split keeps the cost to the last digit": {
			[]lots.Fill{trade("1", "100"), trade("1", "100"), entry(lots.Split, "0", "0", ratio("1", "3")), trade("-6", "40")},
			[]string{"long 6 33.3333>40 = 40"},
		},
		"a split may give only the change": {
			[]lots.Fill{trade("500", "1"), entry(lots.Split, "-450", "0"), trade("-50", "12")},
			[]string{"long 50 10>12 = 100"},
		},
		"a rename joins what is already held": {
			[]lots.Fill{trade("100", "10"), trade("50", "11", of("NEW")), entry(lots.Rename, "0", "0", toNew), trade("-100", "12", of("NEW"))},
			[]string{"long 100 10>12 = 200", "holds 50 NEW at 11"},
		},
		"a transfer takes the oldest lots away with no trade": {
			[]lots.Fill{trade("2", "10", fee("2")), trade("2", "20"), entry(lots.Withdrawal, "3", "0"), trade("-1", "25")},
			[]string{"long 1 20>25 = 5"},
		},
		"an inverse contract, in dollars": {
			[]lots.Fill{trade("2000", "80000", inverse), trade("-2000", "100000", inverse)},
			[]string{"long 2000 80000>100000 = 500"},
		},
		"an inverse contract, in its coin, at the harmonic mean": {
			[]lots.Fill{trade("1200", "40000", inverse, pairRate), trade("1200", "60000", inverse, pairRate), trade("-2400", "80000", inverse, pairRate)},
			[]string{"long 2400 48000>80000 = 0.02"},
		},
		"a pair converts at its own exit price": {
			[]lots.Fill{trade("10000", "150", pairRate), trade("-10000", "160", pairRate)},
			[]string{"long 10000 150>160 = 625"},
		},
		"a result converts at the closing fill's rate": {
			[]lots.Fill{trade("-100", "10", rate("1.1")), trade("100", "9", rate("1.2"))},
			[]string{"short 100 10>9 = 120"},
		},
		"a holding opens only what the fills do not explain": {
			[]lots.Fill{trade("30", "10"), entry(lots.Held, "30", "10", noon), entry(lots.Held, "20", "5", noon), entry(lots.Held, "50", "8", func(f *lots.Fill) { f.At = opening.Add(time.Hour * 9) })},
			[]string{"holds 50 ABC at 8"},
		},
		"a holding with no multiplier takes that of its exit": {
			[]lots.Fill{entry(lots.Held, "1", "2900", times("0")), trade("-1", "2910", times("100"))},
			[]string{"long 1 2900>2910 = 1000"},
		},
		"accounts are kept apart, and a fill with none closes any": {
			[]lots.Fill{trade("1", "10", in("a")), trade("-1", "11", in("b")), trade("1", "12", in("c")), trade("-2", "13", in(lots.AnyAccount))},
			[]string{"long 1 10>13 = 3", "long 1 12>13 = 1", "holds -1 ABC at 11"},
		},
		"an account's fill closes one that had none": {
			[]lots.Fill{trade("1", "10", in(lots.AnyAccount)), trade("-1", "11", in("a"))},
			[]string{"long 1 10>11 = 1"},
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, summary(pair(c.fills...))) })
	}
}

func TestATradeHasItsEntrysWordsAndItsRiskToTheFirstStop(t *testing.T) {
	words := func(f *lots.Fill) { f.Strategy, f.Note, f.DecisionID, f.TokenID = "Fade", "stretched", "d1", "t1" }
	h := pair(trade("10", "100", stop("95"), words), trade("10", "110"), entry(lots.StopMove, "0", "0", stop("108")), trade("-10", "120"), trade("-10", "95"))
	require.Len(t, h.Closes, 2)
	first, second := h.Closes[0].Facts(), h.Closes[1].Facts()
	assert.Equal(t, []string{"50", "150", "95"}, []string{first.Risk.String(), second.Risk.String(), second.StopLoss.String()})
	assert.Equal(t, []float64{4, -1}, []float64{*first.PnLR, *second.PnLR})
	assert.Equal(t, first.PositionID, second.PositionID)
	assert.Equal(t, lots.Words{Strategy: "Fade", Note: "stretched", DecisionID: "d1", TokenID: "t1"}, h.Closes[1].Words)
}

func TestAStopFollowsASplitAndMustProtect(t *testing.T) {
	open := pair(trade("10", "100", stop("90")), trade("10", "100", stop("101")), entry(lots.Split, "0", "0", ratio("1", "2"))).Open()[0]
	assert.Equal(t, []string{"45", "50", "-200"}, []string{open.Stop.String(), open.Mark.String(), open.GainAt(*open.Stop).String()})
}

func TestTermsComeFromTheFillAndThenTheInstrument(t *testing.T) {
	yen := lots.Fill{}
	require.NoError(t, yen.SetTerms(instrument.Of("USD/JPY"), "USD"))
	assert.True(t, yen.PairRate)

	cross := lots.Fill{}
	require.ErrorContains(t, cross.SetTerms(instrument.Of("EUR/GBP"), "USD"), "give the rate")
	cross.Rate = dec("1.25")
	require.NoError(t, cross.SetTerms(instrument.Of("EUR/GBP"), "USD"))
}
