package trades

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/prices"
)

func showTrade(v *web.Visit) error {
	proof, err := web.Call(v, trail.VerifyAuditHash, ledger.TradeRef{InBook: v.InBook(), TradeID: v.Query("trade_id")})
	if err != nil {
		return err
	}
	trade, err := parts.RequestedTrade(v)
	if err != nil && !proof.Verified {
		return op.Errorf(op.Conflict, "this trade cannot be shown, because it does not verify: %s", *proof.Reason)
	}
	if err != nil {
		return err
	}
	actors, err := parts.LoadActors(v)
	if err != nil {
		return err
	}
	lessons, err := lessonsOf(v, trade.TradeID)
	if err != nil {
		return err
	}
	priced, err := web.Call(v, prices.GetTradePrices, ledger.TradeRef{InBook: v.InBook(), TradeID: trade.TradeID})
	if err != nil {
		return err
	}
	return v.Render(trade.Symbol+" trade", tradePage(v, trade, proof, actors, lessons, priced))
}

func showCorrection(v *web.Visit) error {
	trade, err := parts.RequestedTrade(v)
	if err != nil {
		return err
	}
	form := v.EditForm(v.URL("/trades/correct", "trade_id", trade.TradeID), tradeValues(trade.TradeView, v.Zone))
	return v.Render("Correct a trade", correctionPage(v, trade.TradeView, form))
}

func correctTrade(v *web.Visit) error {
	trade, err := parts.RequestedTrade(v)
	if err != nil {
		return err
	}
	corrected, err := web.SubmitEdit(v, ledger.CorrectTrade, tradeValues(trade.TradeView, v.Zone), func(arguments url.Values, name string) bool {
		arguments.Add("clear", name)
		return !slices.Contains([]string{"symbol", "direction", "strategy_name", "provenance", "entry_price", "exit_price", "pnl"}, name)
	})
	if err != nil {
		return v.Refuse(err, showCorrection)
	}
	return v.Done(v.TradeURL(corrected.TradeID), "The trade is corrected.", corrected.Notes...)
}

func voidTrade(v *web.Visit) error {
	voided, err := web.Submit(v, ledger.VoidTrade)
	if err != nil {
		return v.Refuse(err, showTrade)
	}
	return v.Done(v.TradeURL(voided.TradeID), "The trade is voided.", voided.Notes...)
}

// tradeValues fills the correction form so that, sent back untouched, it changes nothing.
func tradeValues(t ledger.TradeView, zone *time.Location) url.Values {
	moment := func(t time.Time) string { return format.ExactTime(t, zone) }
	return web.Values(
		"symbol", t.Symbol, "direction", string(t.Direction), "strategy_name", t.StrategyName, "provenance", string(t.Provenance),
		"entry_price", t.EntryPrice.String(), "exit_price", t.ExitPrice.String(), "pnl", t.PnL.String(),
		"pnl_r", parts.OrBlank(t.PnLR, format.Exact),
		"timestamp", parts.OrBlank(t.Timestamp, moment),
		"entry_timestamp", parts.OrBlank(t.EntryTimestamp, moment),
		"exit_timestamp", parts.OrBlank(t.ExitTimestamp, moment),
		"market_context", t.MarketContext, "reflection", t.Reflection, "context_regime", t.ContextRegime,
		"context_atr_d1", parts.OrBlank(t.ContextATRD1, format.Exact),
		"lot_size", parts.OrBlank(t.LotSize, op.Decimal.String),
		"fees", parts.OrBlank(t.Fees, op.Decimal.String),
		"max_adverse_excursion", parts.OrBlank(t.MaxAdverseExcursion, op.Decimal.String),
		"position_id", t.PositionID, "stop_loss", parts.OrBlank(t.StopLoss, op.Decimal.String),
		"confidence", format.Exact(t.Confidence), "tags", tagsText(t.Tags),
	)
}

// describeChange words a correction with the labels of the form, and its times in the book's zone.
func describeChange(v *web.Visit, change ledger.Change) string {
	word := func(value string) string {
		if t, err := time.Parse(time.RFC3339, value); err == nil && strings.HasSuffix(change.Field, "timestamp") {
			return format.Time(t, v.Zone)
		}
		return cmp.Or(value, format.None)
	}
	return cmp.Or(tradeLabels[change.Field], format.Words(change.Field)) + ": " + word(change.From) + " → " + word(change.To)
}

// tradeLabels are those that differ from the field's name.
var tradeLabels = map[string]string{
	"direction": "Side", "strategy_name": "Strategy", "pnl": "P&L", "pnl_r": "Result in R", "entry_timestamp": "Opened", "exit_timestamp": "Closed",
	"lot_size": "Size", "max_adverse_excursion": "Adverse excursion", "context_regime": "Regime", "context_atr_d1": "Daily ATR",
	"stop_loss": "First stop", "position_id": "Position",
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
func recallURL(v *web.Visit, t ledger.TradeView) string {
	// Proxies refuse an address of more than about 8 kB.
	const maxContextBytes = 1500
	context := strings.ToValidUTF8(t.MarketContext[:min(len(t.MarketContext), maxContextBytes)], "")
	return v.URL("/recall", "symbol", t.Symbol, "market_context", context,
		"context_regime", t.ContextRegime, "context_atr_d1", parts.OrBlank(t.ContextATRD1, format.Exact))
}

// lessonsOf returns what a trade of the open book taught.
func lessonsOf(v *web.Visit, tradeID string) ([]constitution.LessonView, error) {
	listing, err := web.Call(v, constitution.ListLessons, constitution.ListLessonsInput{InBook: v.InBook(), TradeID: tradeID})
	return listing.Lessons, err
}
