// Package pausestore stores intents, the paper account and the Pause page's conversations.
package pausestore

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Store holds intents, preflights and the paper ledger.
type Store struct{}

var _ pause.Store = Store{}

type preflightRow struct {
	BookID        string
	ID            string
	IntentID      string
	PolicyVersion int
	Rules         []preflightRule `gorm:"serializer:json"`
	Price         decimal.Decimal
	Equity        decimal.Decimal
	Held          decimal.Decimal
	RanAt         time.Time
}

type preflightRule struct {
	Code    string           `json:"code"`
	Passed  bool             `json:"passed"`
	Limit   decimal.Decimal  `json:"limit"`
	Actual  *decimal.Decimal `json:"actual"`
	Unit    string           `json:"unit"`
	Message string           `json:"message"`
}

func (preflightRow) TableName() string { return "preflights" }

// AddPreflight stores a preflight.
func (Store) AddPreflight(ctx context.Context, bookID string, p pause.Preflight) error {
	return postgres.Tx(ctx).Create(&preflightRow{
		BookID: bookID, ID: p.ID, IntentID: p.IntentID, PolicyVersion: p.PolicyVersion, Price: p.Price, Equity: p.Equity, Held: p.Held, RanAt: p.RanAt,
		Rules: postgres.Convert(p.Rules, func(rule risk.Rule) preflightRule { return preflightRule(rule) }),
	}).Error
}

// Preflight finds one of a book's preflights.
func (Store) Preflight(ctx context.Context, bookID, id string) (pause.Preflight, error) {
	var r preflightRow
	err := postgres.Tx(ctx).Where("book_id = ? AND id = ?", bookID, id).Take(&r).Error
	return pause.Preflight{
		ID: r.ID, IntentID: r.IntentID, PolicyVersion: r.PolicyVersion, Price: r.Price, Equity: r.Equity, Held: r.Held, RanAt: r.RanAt,
		Rules: postgres.Convert(r.Rules, func(rule preflightRule) risk.Rule { return risk.Rule(rule) }),
	}, postgres.OrNotFound(err, "this book has no preflight %q", id)
}
