package intake

import (
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
)

// The types here are hashed into the chain: their JSON is a released format.

// importedValue is the value of trades.imported. The file's name stays out, since it often contains its owner's name.
type importedValue struct {
	audit.Commitment
	FileSHA256 string            `json:"file_sha256"`
	Format     string            `json:"format"`
	Provenance ledger.Provenance `json:"provenance"`
	Currency   string            `json:"currency"`
	// Timezone is empty if the file gave its own.
	Timezone string       `json:"timezone"`
	Answers  answersValue `json:"answers"`
	// NetPnL covers the records.
	NetPnL     decimal.Decimal     `json:"net_pnl"`
	Duplicates int                 `json:"duplicates"`
	Fills      int                 `json:"fills"`
	Skipped    int                 `json:"skipped"`
	Reconciled bool                `json:"reconciled"`
	Plans      []plan.AdoptedValue `json:"plans,omitempty"`
	// These compare a person's statement with the claims of its period. Unconfirmed and Doubtful count fills too.
	Matched     int `json:"matched,omitzero"`
	Unconfirmed int `json:"unconfirmed,omitzero"`
	Unmentioned int `json:"unmentioned,omitzero"`
	Doubtful    int `json:"doubtful,omitzero"`
	// Verdict is the answer that was given about the doubtful ones.
	Verdict source.Verdict `json:"verdict,omitzero"`
	// Replaces has the imports of the same file, whose reading this one takes the place of.
	Replaces []string `json:"replaces,omitzero"`
}

// value builds the event's value. Its commitment is that of an empty batch and it has no plans: store fills in both later.
func (d *draft) value(book op.Book) importedValue {
	r := &d.result
	return importedValue{
		Commitment: new(audit.Batch).Commitment(), FileSHA256: d.added.FileSHA256, Format: r.Format, Provenance: r.Provenance, Currency: book.Currency,
		Timezone: r.Timezone, Answers: valueOfAnswers(d.request.Answers),
		NetPnL: r.NewNetPnL.Decimal, Duplicates: r.Duplicates, Fills: r.NewFills, Skipped: len(r.Skipped), Reconciled: r.Reconciled,
		Matched: r.Matched, Unconfirmed: len(r.Unconfirmed) + len(r.UnconfirmedFills), Unmentioned: r.Unmentioned,
		Doubtful: len(r.Doubtful) + len(r.DoubtfulFills), Verdict: d.request.Doubtful,
	}
}

// answersValue holds the caller's other answers, which are needed to read the same records from the file again.
type answersValue struct {
	DateOrder   imports.DateOrder   `json:"date_order,omitempty"`
	DecimalMark imports.DecimalMark `json:"decimal_mark,omitempty"`
	Encoding    string              `json:"encoding,omitempty"`
	Part        string              `json:"part,omitempty"`
	Symbol      string              `json:"symbol,omitempty"`
	Strategy    string              `json:"strategy,omitempty"`
	PnLIs       imports.Basis       `json:"pnl_is,omitempty"`
	Multiplier  string              `json:"multiplier,omitempty"`
	Rate        string              `json:"rate,omitempty"`
	Columns     string              `json:"columns,omitempty"`
	Rows        string              `json:"rows,omitempty"`
	Unbought    imports.Ruling      `json:"unbought,omitempty"`
	Expired     imports.Ruling      `json:"expired,omitempty"`
	Amounts     imports.Ruling      `json:"amounts,omitempty"`
	Totals      imports.Ruling      `json:"totals,omitempty"`
	Unreadable  imports.Ruling      `json:"unreadable,omitempty"`
}

func valueOfAnswers(a imports.Answers) answersValue {
	return answersValue{
		DateOrder: a.DateOrder, DecimalMark: a.DecimalMark, Encoding: a.Encoding, Part: a.Part, Symbol: a.Symbol, Strategy: a.Strategy,
		PnLIs: a.PnLIs, Multiplier: a.Multiplier, Rate: a.Rate, Columns: a.Columns,
		Rows: a.Rows, Unbought: a.Unbought, Expired: a.Expired, Amounts: a.Amounts, Totals: a.Totals, Unreadable: a.Unreadable,
	}
}

// ReconciliationSettled is the event of [SettleTrades]. The trades that it changes follow in events of their own.
const ReconciliationSettled = "reconciliation.settled"

type settledValue struct {
	Decision string   `json:"decision"`
	TradeIDs []string `json:"trade_ids"`
	FillIDs  []string `json:"fill_ids,omitzero"`
	Reason   string   `json:"reason"`
}
