package pausestore

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/pause/paper"
	"github.com/ballast-desk/ballast/domain/pause/sentence"
	"github.com/ballast-desk/ballast/infra/postgres"
)

type intentRow struct {
	BookID     string `gorm:"primaryKey"`
	ID         string `gorm:"primaryKey"`
	Text       string
	Symbol     string
	Side       paper.Side
	Measure    sentence.Measure
	Amount     decimal.Decimal
	Quantity   decimal.Decimal
	Price      decimal.Decimal
	Notional   decimal.Decimal
	Currency   string
	StopLoss   *decimal.Decimal
	ReduceOnly bool
	Strategy   string
	Reasoning  string
	CreatedAt  time.Time

	Stage             pause.Status
	PreflightID       string
	HeldFor           []string `gorm:"serializer:json"`
	HoldUntil         *time.Time
	HoldPolicy        int
	HoldFills         int
	CooldownStartedAt *time.Time
	CooldownEndsAt    *time.Time
	CooldownDemo      bool
	ExpiresAt         time.Time
	ClosedAt          *time.Time
	AbandonReason     string
}

func (intentRow) TableName() string { return "intents" }

func newIntentRow(i pause.Intent) *intentRow {
	row := &intentRow{
		BookID: i.BookID, ID: i.ID, Text: i.Text, Symbol: i.Order.Symbol, Side: i.Order.Side, Measure: i.Measure, Amount: i.Amount,
		Quantity: i.Order.Quantity, Price: i.Price, Notional: i.Notional, Currency: i.Currency, StopLoss: i.Order.Stop, ReduceOnly: i.ReduceOnly,
		Strategy: i.Strategy, Reasoning: i.Reasoning, CreatedAt: i.CreatedAt,
		Stage: i.Stage, PreflightID: i.PreflightID, HeldFor: append([]string{}, i.HeldFor...), HoldUntil: i.HoldUntil, HoldPolicy: i.HoldPolicy, HoldFills: i.HoldFills,
		ExpiresAt: i.ExpiresAt, ClosedAt: i.ClosedAt, AbandonReason: i.AbandonReason,
	}
	if c := i.Cooldown; c != nil {
		row.CooldownStartedAt, row.CooldownEndsAt, row.CooldownDemo = &c.StartedAt, &c.EndsAt, c.Demo
	}
	return row
}

func (r intentRow) intent() pause.Intent {
	intent := pause.Intent{
		BookID: r.BookID, ID: r.ID, Text: r.Text, Order: paper.Order{Symbol: r.Symbol, Side: r.Side, Quantity: r.Quantity, Stop: r.StopLoss},
		Measure: r.Measure, Amount: r.Amount, Price: r.Price, Notional: r.Notional, Currency: r.Currency, ReduceOnly: r.ReduceOnly,
		Strategy: r.Strategy, Reasoning: r.Reasoning, CreatedAt: r.CreatedAt,
		Stage: r.Stage, PreflightID: r.PreflightID, HeldFor: r.HeldFor, HoldUntil: r.HoldUntil, HoldPolicy: r.HoldPolicy, HoldFills: r.HoldFills,
		ExpiresAt: r.ExpiresAt, ClosedAt: r.ClosedAt, AbandonReason: r.AbandonReason,
	}
	if r.CooldownEndsAt != nil {
		intent.Cooldown = &pause.Cooldown{StartedAt: *r.CooldownStartedAt, EndsAt: *r.CooldownEndsAt, Demo: r.CooldownDemo}
	}
	return intent
}

// AddIntent stores a new intent.
func (Store) AddIntent(ctx context.Context, intent pause.Intent) error {
	return postgres.Tx(ctx).Create(newIntentRow(intent)).Error
}

// SaveIntent stores what a step changed.
func (Store) SaveIntent(ctx context.Context, intent pause.Intent) error {
	return postgres.Tx(ctx).Select(
		"stage", "preflight_id", "held_for", "hold_until", "hold_policy", "hold_fills",
		"cooldown_started_at", "cooldown_ends_at", "cooldown_demo", "expires_at", "closed_at", "abandon_reason",
	).Updates(newIntentRow(intent)).Error
}

// Intent finds one of a book's intents.
func (Store) Intent(ctx context.Context, bookID, id string) (pause.Intent, error) {
	var row intentRow
	err := postgres.Tx(ctx).Where("book_id = ? AND id = ?", bookID, id).Take(&row).Error
	return row.intent(), postgres.OrNotFound(err, "this book has no intent %q", id)
}

// Intents lists a book's intents, newest first.
func (Store) Intents(ctx context.Context, filter pause.Filter) ([]pause.Intent, error) {
	const open = "closed_at IS NULL AND expires_at > ?"
	query := postgres.Tx(ctx).Where("book_id = ?", filter.BookID).Scopes(postgres.NewestFirst("id", filter.Before, filter.Limit))
	switch filter.Status {
	case pause.StatusOpen:
		query = query.Where(open, filter.Now)
	case pause.StatusWaiting:
		query = query.Where(open+" AND stage IN ('held', 'cooling')", filter.Now)
	case pause.StatusCaptured, pause.StatusPassed, pause.StatusHeld:
		query = query.Where(open+" AND stage = ?", filter.Now, filter.Status)
	case pause.StatusCooling:
		query = query.Where(open+" AND cooldown_ends_at > ?", filter.Now, filter.Now)
	case pause.StatusReady:
		query = query.Where(open+" AND cooldown_ends_at <= ?", filter.Now, filter.Now)
	case pause.StatusFilled, pause.StatusAbandoned:
		query = query.Where("stage = ?", filter.Status)
	case pause.StatusExpired:
		query = query.Where("closed_at IS NULL AND expires_at <= ?", filter.Now)
	}
	var rows []intentRow
	err := query.Find(&rows).Error
	return postgres.Convert(rows, intentRow.intent), err
}

// LastActedOn finds the intent of the actor's latest step. It searches only the book's latest
// 1,000 intents, so that it does not slow down as the chain grows.
func (Store) LastActedOn(ctx context.Context, bookID string, actor op.Actor) (id string, err error) {
	err = postgres.Tx(ctx).Raw(`
		SELECT e.subject_id
		FROM (SELECT team_id, id FROM intents WHERE book_id = ? ORDER BY id DESC LIMIT 1000) i,
		     LATERAL (SELECT seq, subject_id, convert_from(body, 'UTF8')::json -> 'actor' AS actor FROM events
		              WHERE team_id = i.team_id AND subject_id = i.id AND type LIKE 'intent.%' OFFSET 0) e
		WHERE actor ->> 'token_id' = ? OR actor ->> 'kind' = 'person' AND actor ->> 'member_id' = ?
		ORDER BY seq DESC LIMIT 1`, bookID, actor.TokenID, actor.MemberID).Scan(&id).Error
	return id, err
}

// Holds lists the intents whose hold has not ended.
func (Store) Holds(ctx context.Context, bookID string, now time.Time) ([]pause.Intent, error) {
	var rows []intentRow
	err := postgres.Tx(ctx).Where("book_id = ? AND hold_until > ?", bookID, now).Find(&rows).Error
	return postgres.Convert(rows, intentRow.intent), err
}
