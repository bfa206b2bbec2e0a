package format

import (
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/position"
)

// AlpacaActivities are the types of activity that are read, as Alpaca's activity_types takes them.
const AlpacaActivities = "FILL,CFEE,OPEXP,OPASN,OPEXC,OPTRD"

var (
	optionEnds = map[string]lots.Kind{"OPEXP": lots.Expiry, "OPASN": lots.Assignment, "OPEXC": lots.Exercise, "OPXRC": lots.Exercise}
	// reshaping lists the activities that change a holding, such as splits, with too little detail for the feed to apply them.
	reshaping = []string{"SPLIT", "SSP", "SPIN", "SSO", "SC", "NC", "MA", "REORG", "ACATS", "JNLS", "OPCA"}
)

// alpaca reads an account activity.
func (r Reader) alpaca(it *item, out *Reading) {
	kind := strings.ToUpper(it.text("activity_type"))
	e := position.Entry{Path: it.path}
	e.Ref, e.Symbol, e.Kind = it.text("id"), it.optional("symbol"), optionEnds[kind]
	e.Key = key(Alpaca, e.Ref, kind)
	switch {
	case it.optional("status") == "canceled":
		out.note("an activity that Alpaca cancelled is left out; if it was recorded before, void its fill")
		return
	case kind == "FILL":
		e.Quantity, e.Price, e.At = it.signed(it.size("qty"), "side"), it.price("price"), it.time("transaction_time")
	case kind == "OPTRD":
		// These are the shares that an assignment or an exercise delivers.
		if e.Quantity, e.Price, e.At = it.amount("qty"), it.price("price"), r.during(it, 16); e.Quantity.IsZero() {
			it.fail("qty", "is required")
		}
	case e.Kind != lots.Execution:
		e.Quantity, e.At = it.amount("qty").Abs(), r.during(it, 16)
	case (kind == "CFEE" || kind == "FEE") && e.Symbol != "":
		r.alpacaFee(it, e, out)
		return
	case slices.Contains(reshaping, kind):
		it.fail("activity_type", "is %s, which changes a holding in a way that the feed cannot follow: import a statement that has it, and send only %s", kind, AlpacaActivities)
	default:
		out.note("%s activities belong to no position, and are left out", kind)
		return
	}
	of := r.Book.Instrument(it.text("symbol"))
	if !of.Known() && of.Kind != instrument.Option {
		e.Multiplier = decimal.NewFromInt(1) // Alpaca has no futures, so CL is the share
	}
	if kind == "FILL" && of.Kind != instrument.Option && strings.EqualFold(it.optional("side"), "sell") {
		e.Effect = lots.Closes // a short is sell_short, so this may be of what was bought before the feed began
	}
	if of.Currency == "" {
		of.Currency = "USD"
	}
	r.convert(it, &e.Fill, of.Currency)
	out.Entries = append(out.Entries, e)
}

// alpacaFee reads a fee, which comes at the end of its day. One on coins that were bought is paid in them.
func (r Reader) alpacaFee(it *item, e position.Entry, out *Reading) {
	paid, coins := it.amount("net_amount").Neg(), it.amount("qty").Neg()
	e.Kind, e.At = lots.Charge, r.during(it, 24)
	if paid.IsZero() && coins.IsPositive() {
		paid = coins.Mul(it.price("price"))
		out.Entries = append(out.Entries, implied(e, lots.Fill{Kind: lots.Withdrawal, Quantity: coins}))
	}
	e.Fee = paid.Mul(r.rate(it, "net_amount", "USD"))
	out.Entries = append(out.Entries, e)
}

// during is an hour in New York on the activity's date, or the delivery's time if that is sooner.
func (r Reader) during(it *item, hour int) time.Time {
	day := it.time("date")
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		it.err = err
		return day
	}
	if at := time.Date(day.Year(), day.Month(), day.Day(), hour, 0, 0, 0, zone); at.Before(r.At) {
		return at
	}
	return r.At
}
