package pause

import (
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause/paper"
)

// GetQuote prices a symbol.
var GetQuote = op.Define[QuoteInput, Quote](op.Definition{
	Name: "get_quote", Title: "Get a mock quote",
	Description: "The invented price at which a paper order would fill. It is not a market price: never size a real trade on it.",
	Scope:       op.ScopeGate, Tool: true, Idempotent: true,
	Method: http.MethodGet, Path: "/quotes/{symbol}",
})

// QuoteInput is the input of [GetQuote].
type QuoteInput struct {
	Symbol string `json:"symbol" maxLength:"64" doc:"Any ticker, or a common name such as bitcoin."`
	op.InBook
}

// Quote is the output of [GetQuote].
type Quote struct {
	Symbol     string     `json:"symbol"`
	Price      op.Decimal `json:"price" doc:"Of one unit, in the book's currency."`
	Currency   string     `json:"currency"`
	Source     string     `json:"source" enum:"mock"`
	ValidUntil time.Time  `json:"valid_until" doc:"When the price next moves."`
	Message    string     `json:"message"`
}

// GetPaperAccount values a book's paper ledger.
var GetPaperAccount = op.Define[op.InBook, PaperAccount](op.Definition{
	Name: "get_paper_account", Title: "Get the paper account", Description: "A book's paper cash and open positions, valued at mock prices.",
	Scope: op.ScopeGate, Idempotent: true,
	Method: http.MethodGet, Path: "/paper",
})

// PaperAccount is the output of [GetPaperAccount].
type PaperAccount struct {
	Currency         string         `json:"currency"`
	StartingCash     op.Decimal     `json:"starting_cash" doc:"The book's starting equity."`
	Cash             op.Decimal     `json:"cash" doc:"It includes the proceeds of short sales."`
	Equity           op.Decimal     `json:"equity"`
	RealizedPnL      op.Decimal     `json:"realized_pnl"`
	UnrealizedPnL    op.Decimal     `json:"unrealized_pnl"`
	Positions        []PositionView `json:"positions" doc:"By symbol."`
	FillsToday       int            `json:"fills_today"`
	PriceSource      string         `json:"price_source" enum:"mock"`
	RealMoneyEnabled bool           `json:"real_money_enabled" doc:"Always false."`
}

// PositionView is an open paper position.
type PositionView struct {
	Symbol        string      `json:"symbol"`
	Direction     string      `json:"direction" enum:"long,short"`
	Quantity      op.Decimal  `json:"quantity" doc:"Positive, also for a short."`
	AveragePrice  op.Decimal  `json:"average_price"`
	Price         op.Decimal  `json:"price"`
	Value         op.Decimal  `json:"value" doc:"Negative for a short."`
	EquityPct     *op.Decimal `json:"equity_pct" doc:"Its size in percent of equity; null without equity."`
	UnrealizedPnL op.Decimal  `json:"unrealized_pnl"`
	StopLoss      *op.Decimal `json:"stop_loss" doc:"The latest that was stated. The ledger never triggers it."`
	OpenedAt      time.Time   `json:"opened_at"`
	IntentID      string      `json:"intent_id" doc:"The intent that opened it."`
}

// ListFills pages through a book's paper fills.
var ListFills = op.Define[PageInput, FillList](op.Definition{
	Name: "list_paper_fills", Title: "List paper fills", Description: "A book's paper fills, newest first.",
	Scope: op.ScopeGate, Idempotent: true,
	Method: http.MethodGet, Path: "/paper/fills",
})

// FillList is the output of [ListFills].
type FillList struct {
	Fills []FillView `json:"fills"`
	op.Page
}

// FillView is an entry in the paper ledger.
type FillView struct {
	FillID      string       `json:"fill_id"`
	IntentID    string       `json:"intent_id"`
	Symbol      string       `json:"symbol"`
	Side        paper.Side   `json:"side" enum:"buy,sell"`
	Quantity    op.Decimal   `json:"quantity"`
	Price       op.Decimal   `json:"price"`
	PriceSource string       `json:"price_source" enum:"mock"`
	Notional    op.Decimal   `json:"notional"`
	RealizedPnL *op.Decimal  `json:"realized_pnl" doc:"Null unless it reduced a position."`
	Currency    string       `json:"currency"`
	Overridden  []string     `json:"overridden" doc:"The codes of the rules that a person overrode."`
	ConfirmedBy op.ActorKind `json:"confirmed_by" enum:"person,agent"`
	MemberID    string       `json:"member_id"`
	TradeID     string       `json:"trade_id,omitempty" doc:"The mock trade, if it reduced a position."`
	FilledAt    time.Time    `json:"filled_at"`
}

// PageInput asks for a page of one of a book's lists.
type PageInput struct {
	op.InBook
	op.Paging
}
