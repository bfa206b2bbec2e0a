package console

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

func (v *visit) trade() (memory.GetTradeOutput, error) {
	return call(v, memory.GetTrade, memory.TradeRef{InBook: v.inBook(), TradeID: v.query("trade_id")})
}

func showTrade(v *visit) error {
	proof, err := call(v, trail.VerifyAuditHash, memory.TradeRef{InBook: v.inBook(), TradeID: v.query("trade_id")})
	if err != nil {
		return err
	}
	trade, err := v.trade()
	if err != nil && !proof.Verified {
		return op.Errorf(op.Conflict, "this trade cannot be shown, because it does not verify: %s", *proof.Reason)
	}
	if err != nil {
		return err
	}
	members, err := v.roster()
	if err != nil {
		return err
	}
	lessons, err := v.lessonsOf(trade.TradeID)
	if err != nil {
		return err
	}
	return v.render(trade.Symbol+" trade", tradePage(v, trade, proof, members, lessons))
}

func showCorrection(v *visit) error {
	trade, err := v.trade()
	if err != nil {
		return err
	}
	form := v.formOf(v.url("/trades/correct", "trade_id", trade.TradeID), tradeValues(trade.TradeView, v.zone))
	return v.render("Correct a trade", correctionPage(v, trade.TradeView, form))
}

func correctTrade(v *visit) error {
	corrected, err := submit(v, memory.CorrectTrade)
	if err != nil {
		return v.refuse(err, showCorrection)
	}
	return v.done(v.tradeURL(corrected.TradeID), "The trade is corrected.", corrected.Notes...)
}

func voidTrade(v *visit) error {
	voided, err := submit(v, memory.VoidTrade)
	if err != nil {
		return v.refuse(err, showTrade)
	}
	return v.done(v.tradeURL(voided.TradeID), "The trade is voided.", voided.Notes...)
}

// tradeValues fills the correction form so that, sent back untouched, it changes nothing.
func tradeValues(t memory.TradeView, zone *time.Location) url.Values {
	moment := func(t time.Time) string { return format.ExactTime(t, zone) }
	return values(
		"symbol", t.Symbol, "direction", string(t.Direction), "strategy_name", t.StrategyName, "provenance", string(t.Provenance),
		"entry_price", t.EntryPrice.String(), "exit_price", t.ExitPrice.String(), "pnl", t.PnL.String(),
		"pnl_r", orBlank(t.PnLR, format.Exact),
		"timestamp", orBlank(t.Timestamp, moment),
		"entry_timestamp", orBlank(t.EntryTimestamp, moment),
		"exit_timestamp", orBlank(t.ExitTimestamp, moment),
		"market_context", t.MarketContext, "reflection", t.Reflection, "context_regime", t.ContextRegime,
		"context_atr_d1", orBlank(t.ContextATRD1, format.Exact),
		"lot_size", orBlank(t.LotSize, op.Decimal.String),
		"fees", orBlank(t.Fees, op.Decimal.String),
		"max_adverse_excursion", orBlank(t.MaxAdverseExcursion, op.Decimal.String),
		"confidence", format.Exact(t.Confidence), "tags", tagsText(t.Tags),
	)
}

func orBlank[T any](value *T, text func(T) string) string {
	if value == nil {
		return ""
	}
	return text(*value)
}

// tagsText falls back on JSON where commas would be misread.
func tagsText(tags []string) string {
	if slices.ContainsFunc(tags, func(tag string) bool { return strings.ContainsAny(tag, ",[") }) {
		list, _ := json.Marshal(tags) // strings always encode
		return string(list)
	}
	return strings.Join(tags, ", ")
}

// recallURL opens Recall on the market of a trade.
func (v *visit) recallURL(t memory.TradeView) string {
	// Proxies refuse an address of more than about 8 kB.
	const maxContextBytes = 1500
	context := strings.ToValidUTF8(t.MarketContext[:min(len(t.MarketContext), maxContextBytes)], "")
	return v.url("/recall", "symbol", t.Symbol, "market_context", context,
		"context_regime", t.ContextRegime, "context_atr_d1", orBlank(t.ContextATRD1, format.Exact))
}
