package intake

import (
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/plan"
)

// The types here are hashed into the chain: their JSON is a released format.

// importedValue is the value of trades.imported. The file's name stays out, since it often has its owner's.
type importedValue struct {
	audit.Commitment
	FileSHA256 string            `json:"file_sha256"`
	Format     string            `json:"format"`
	Provenance memory.Provenance `json:"provenance"`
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
}

// answersValue is what else it takes to read the same records from the file again.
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
}

func valueOfAnswers(a imports.Answers) answersValue {
	return answersValue{
		DateOrder: a.DateOrder, DecimalMark: a.DecimalMark, Encoding: a.Encoding, Part: a.Part, Symbol: a.Symbol, Strategy: a.Strategy,
		PnLIs: a.PnLIs, Multiplier: a.Multiplier, Rate: a.Rate, Columns: a.Columns,
	}
}

// Why a batch of trades was voided.
const (
	// importVoided is a person's void of the import.
	importVoided = "import_voided"
	// pairedAgain means that the import's fills came before theirs. It is also the format of the trades that a void pairs.
	pairedAgain = "paired_again"
)

// voidedValue is the value of trades.voided.
type voidedValue struct {
	audit.Commitment
	ImportID string `json:"import_id"`
	Cause    string `json:"cause"`
	Reason   string `json:"reason"`
}
