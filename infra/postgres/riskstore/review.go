package riskstore

import (
	"context"
	"encoding/json"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/review"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/haltstore"
)

// Reviews is a [review.Store].
type Reviews struct{}

// Halts lists those that bound a book at any time in a period.
func (Reviews) Halts(ctx context.Context, bookID string, start, end time.Time) (halts []halt.Halt, err error) {
	haltstore.DuringLater(ctx, &halts, bookID, start, end)
	err = postgres.SendNow(ctx)
	return halts, err
}

// Refusals counts a period's orders that were not simply allowed, under each rule that their answer named.
func (Reviews) Refusals(ctx context.Context, bookID string, start, end time.Time) ([]review.Refusal, error) {
	return postgres.FindAll(ctx, func(row postgres.Scanner) (r review.Refusal, err error) {
		err = row.Scan(&r.Code, &r.Orders)
		return r, err
	}, `SELECT code, count(*) FROM orders, jsonb_array_elements_text(CASE
			WHEN decided_by <> '' THEN '["approval"]'
			WHEN reply ->> 'decision' <> 'allow' THEN nullif(reply -> 'limited_by', 'null') END) code
		WHERE book_id = $1 AND asked_at >= $2 AND asked_at < $3 GROUP BY code ORDER BY 2 DESC, 1`, bookID, start, end)
}

// DrawdownLimits reads the book's own events, since its row holds only the present limit.
func (Reviews) DrawdownLimits(ctx context.Context, bookID string) ([]review.DrawdownLimit, error) {
	return postgres.FindAll(ctx, func(row postgres.Scanner) (limit review.DrawdownLimit, err error) {
		var body []byte
		if err = row.Scan(&limit.SetAt, &body); err != nil {
			return limit, err
		}
		var event struct {
			Value struct {
				DrawdownLimit decimal.Decimal `json:"drawdown_limit"`
			} `json:"value"`
		}
		err = json.Unmarshal(body, &event)
		limit.Fraction = event.Value.DrawdownLimit
		return limit, err
	}, `SELECT chained_at, body FROM events
		WHERE team_id = current_team() AND subject_id = $1 AND type IN ('book.created', 'book.updated') ORDER BY seq`, bookID)
}
