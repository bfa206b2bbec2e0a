package riskstore

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Orders is an [order.Store].
type Orders struct{}

// terms is the JSON of [order.Terms] in a row.
type terms struct {
	Symbol       string           `json:"symbol"`
	Side         order.Side       `json:"side"`
	Quantity     decimal.Decimal  `json:"quantity"`
	Notional     decimal.Decimal  `json:"notional,omitzero"`
	Price        decimal.Decimal  `json:"price"`
	Stop         *decimal.Decimal `json:"stop_loss"`
	Strategy     string           `json:"strategy"`
	Multiplier   decimal.Decimal  `json:"multiplier"`
	Rate         decimal.Decimal  `json:"rate"`
	PositionSide ledger.Direction `json:"position_side"`
}

// reply is the JSON of [order.Reply] in a row.
type reply struct {
	Decision    risk.Decision   `json:"decision"`
	MaxQuantity decimal.Decimal `json:"max_quantity"`
	LimitedBy   []string        `json:"limited_by"`
	Reasons     []string        `json:"reasons"`
	Room        room            `json:"room"`
}

type room struct {
	DailyLoss *decimal.Decimal `json:"daily_loss"`
	MaxLoss   *decimal.Decimal `json:"max_loss"`
	Drawdown  *decimal.Decimal `json:"drawdown"`
	OpenRisk  *decimal.Decimal `json:"open_risk"`
}

const (
	// askedColumns never change, and stepColumns may with each step.
	askedColumns = "id, client_id, token_id, member_id, terms, reasoning, instrument, underlying, asked_at"
	stepColumns  = "stage, reply, price, closes, opens, value, risk, filled, allowed_at, ordinal, expires_at, decided_by, note, claimed, released_at"
	heldColumns  = "reserved_closes, reserved_value, reserved_risk"
	selectOrders = "SELECT " + askedColumns + ", " + stepColumns + " FROM orders WHERE book_id = $1 AND "
	holdsRoom    = "stage = 'reserved' AND expires_at > $2"
	// byExpiry is the order of orders_standing. Sorted by id, a query may be planned to walk all of a book's orders.
	byExpiry = " ORDER BY expires_at, id"
	// counts is the condition that an order counts towards the day's number of orders.
	counts = "allowed_at IS NOT NULL AND (stage <> 'released' OR filled > 0)"
)

var saveOrder = postgres.Numbered("INSERT INTO orders (book_id, asker, " + askedColumns + ", " + stepColumns + ", " + heldColumns + ") VALUES (?, ?, " +
	postgres.Marks(askedColumns+","+stepColumns+","+heldColumns) + ") ON CONFLICT (book_id, id) DO UPDATE SET " + postgres.SetExcluded(stepColumns+", "+heldColumns))

func scanOrder(row postgres.Scanner) (o order.Order, err error) {
	var asked terms
	var r reply
	err = row.Scan(&o.ID, &o.ClientID, &o.TokenID, &o.MemberID, &asked, &o.Reasoning, &o.Instrument, &o.Underlying, &o.AskedAt,
		&o.Stage, &r, &o.Price, &o.Closes, &o.Opens, &o.Value, &o.Risk, &o.Filled, &o.AllowedAt, &o.Ordinal, &o.ExpiresAt, &o.DecidedBy, &o.Note, &o.Claimed, &o.ReleasedAt)
	o.Terms, o.AskedAt, o.ExpiresAt = order.Terms(asked), o.AskedAt.UTC(), o.ExpiresAt.UTC()
	o.Reply = order.Reply{Decision: r.Decision, MaxQuantity: r.MaxQuantity, LimitedBy: r.LimitedBy, Reasons: r.Reasons, Room: risk.Room(r.Room)}
	return o, err
}

// selectEntries takes the book, the time, the instrument of a new order and the provenance of real positions.
// For an order that reverses a position, stranded is the quantity that it was meant to close but
// that is no longer held. The order would now open that much more.
const selectEntries = `
	WITH entries AS (
		SELECT instrument, side, price, stop, sum(unfilled + stranded) AS quantity, sum(risk * unfilled / opens) AS risk,
		       sum(value * (unfilled + stranded) / opens) AS value, bool_or(stranded > 0) AS grown
		FROM (SELECT instrument, terms ->> 'side' AS side, price, (terms ->> 'stop_loss')::numeric AS stop, risk, value, opens,
		             closes + opens - greatest(closes, filled, claimed) AS unfilled,
		             CASE WHEN closes = 0 THEN 0 ELSE greatest(0, closes - greatest(filled, claimed) - (
		                 SELECT coalesce(sum(size), 0) FROM positions p WHERE p.book_id = $1 AND p.provenance = $4 AND p.instrument = orders.instrument
		                 AND (p.side = 'long') = (terms ->> 'side' = 'sell') AND p.account <> '` + lots.Hearsay + `')) END AS stranded
		      FROM orders WHERE book_id = $1 AND ` + holdsRoom + `) reserved
		WHERE unfilled > 0 GROUP BY instrument, side, price, stop
	), compared AS (
		SELECT e.*, grown OR min(coalesce(e.stop, -1)) OVER stack <> max(coalesce(e.stop, -1)) OVER stack
		            OR EXISTS (SELECT FROM positions p WHERE p.book_id = $1 AND p.provenance = $4 AND p.instrument = e.instrument AND p.stop IS DISTINCT FROM e.stop) AS mixed
		FROM entries e WINDOW stack AS (PARTITION BY e.instrument, e.side)
	)
	SELECT instrument, side, quantity, price, risk, stop, value, mixed FROM compared WHERE mixed OR instrument = $3`

func scanEntry(row postgres.Scanner) (e order.Entry, err error) {
	err = row.Scan(&e.Instrument, &e.Side, &e.Quantity, &e.Price, &e.Risk, &e.Stop, &e.Value, &e.Mixed)
	return e, err
}

// SaveOrder adds an order, or stores what a step changed.
func (Orders) SaveOrder(ctx context.Context, bookID string, o order.Order) {
	held := o.Reservation()
	postgres.Later(ctx, saveOrder, bookID, o.Asker(),
		o.ID, o.ClientID, o.TokenID, o.MemberID, terms(o.Terms), o.Reasoning, o.Instrument, o.Underlying, o.AskedAt,
		o.Stage, reply{o.Decision, o.MaxQuantity, o.LimitedBy, o.Reasons, room(o.Room)},
		o.Price, o.Closes, o.Opens, o.Value, o.Risk, o.Filled, o.AllowedAt, o.Ordinal, o.ExpiresAt, o.DecidedBy, o.Note, o.Claimed, o.ReleasedAt,
		held.Closes, held.Value, held.Risk)
}

// Order finds one of a book's orders.
func (Orders) Order(ctx context.Context, bookID, id string) (order.Order, error) {
	found, err := postgres.Find(ctx, scanOrder, selectOrders+"id = $2", bookID, id)
	if err != nil {
		return order.Order{}, err
	}
	if found == nil {
		return order.Order{}, op.Errorf(op.NotFound, "this book has no order %q", id)
	}
	return *found, nil
}

// Orders lists a book's orders, newest first.
func (Orders) Orders(ctx context.Context, bookID string, filter order.Filter) ([]order.Order, error) {
	const open = "stage IN ('held', 'approved', 'reserved')"
	where, args := "true", []any{bookID}
	switch filter.Status {
	case "":
	case order.Held, order.Approved, order.Reserved:
		where, args = open+" AND stage = ? AND expires_at > ?", append(args, filter.Status, filter.Now)
	case order.Expired:
		where, args = open+" AND expires_at <= ?", append(args, filter.Now)
	default:
		where, args = "stage = ?", append(args, filter.Status)
	}
	if filter.StoppedBy != "" {
		where, args = where+" AND "+stoppedBy, append(args, filter.StoppedBy)
	}
	if filter.Before != nil {
		where, args = where+" AND id < ?", append(args, *filter.Before)
	}
	query := "SELECT " + askedColumns + ", " + stepColumns + " FROM orders WHERE book_id = ? AND " + where + " ORDER BY id DESC LIMIT ?"
	return postgres.FindAll(ctx, scanOrder, postgres.Numbered(query), append(args, filter.Limit)...)
}

const stoppedBy = `stage = 'answered' AND reply ->> 'decision' IN ('deny', 'reduce') AND reply -> 'limited_by' @> to_jsonb(?::text)`

// Stopped counts the orders that a rule denied or told to reduce, and says when the latest was asked about.
func (Orders) Stopped(ctx context.Context, bookID, code string) (count int, latest *time.Time, err error) {
	_, err = postgres.FindAll(ctx, func(row postgres.Scanner) (struct{}, error) { return struct{}{}, row.Scan(&count, &latest) },
		postgres.Numbered("SELECT count(*), max(asked_at) FROM orders WHERE book_id = ? AND "+stoppedBy), bookID, code)
	return count, latest, err
}

// Reserved queues the reading of the orders in the instruments that are reserved until after a time, oldest first.
func (Orders) Reserved(ctx context.Context, bookID string, instruments []string, after time.Time) func() ([]order.Order, error) {
	var found []order.Order
	postgres.FindAllLater(ctx, &found, scanOrder, selectOrders+holdsRoom+" AND instrument = ANY($3) ORDER BY allowed_at, id", bookID, after, instruments)
	answered := postgres.Await(ctx)
	return func() ([]order.Order, error) {
		err := answered()
		return found, err
	}
}

// Released lists the released orders that have one of the names, and had been reserved until after a time, newest first.
func (Orders) Released(ctx context.Context, bookID string, names []string, after time.Time) ([]order.Order, error) {
	const released = "stage = 'released' AND allowed_at IS NOT NULL AND expires_at > $2 AND "
	return postgres.FindAll(ctx, scanOrder, selectOrders+released+"id = ANY($3) UNION ALL "+
		selectOrders+released+"client_id = ANY($3) AND client_id <> '' ORDER BY asked_at DESC, id DESC", bookID, after, names)
}

// Awaiting lists the reserved orders with claimed fills or a release that the feed has yet to confirm, oldest first.
func (Orders) Awaiting(ctx context.Context, bookID string, now time.Time) ([]order.Order, error) {
	return postgres.FindAll(ctx, scanOrder, selectOrders+holdsRoom+" AND (claimed > filled OR released_at IS NOT NULL)"+byExpiry, bookID, now)
}

// Commitments queues the reading of what a book's earlier orders mean for a new one.
func (Orders) Commitments(ctx context.Context, bookID string, o order.Order, dayStart time.Time, perMinute int) func() (order.Commitments, error) {
	var c order.Commitments
	postgres.Later(ctx, `
		WITH latest AS (SELECT coalesce((SELECT ordinal FROM orders WHERE book_id = $1 AND asker = $5 AND ordinal > 0 ORDER BY ordinal DESC LIMIT 1), 0) AS ordinal)
		SELECT count(*), coalesce(sum(reserved_risk), 0), coalesce(sum(reserved_value), 0), coalesce(sum(reserved_value) FILTER (WHERE underlying = $3), 0),
		       (SELECT count(*) FROM orders WHERE book_id = $1 AND `+counts+` AND allowed_at >= $4),
		       (SELECT ordinal FROM latest),
		       EXISTS (SELECT FROM orders WHERE book_id = $1 AND asker = $5 AND ordinal > 0 AND ordinal = (SELECT ordinal + 1 - $6 FROM latest)
		               AND allowed_at > $2::timestamptz - interval '1 minute'),
		       (SELECT count(*) FROM orders WHERE book_id = $1 AND asker = $5 AND stage = 'held' AND expires_at > $2),
		       clock_timestamp()
		FROM orders WHERE book_id = $1 AND `+holdsRoom, bookID, o.AskedAt, o.Underlying, dayStart, o.Asker(), perMinute).QueryRow(func(row pgx.Row) error {
		return row.Scan(&c.Reserved, &c.Risk, &c.Value, &c.SymbolValue, &c.Today, &c.Allowed, &c.AtRate, &c.Waiting, &c.Clock)
	})
	if o.Instrument != "" {
		postgres.FindAllLater(ctx, &c.Exits, scanOrder, selectOrders+holdsRoom+" AND instrument = $3 AND reserved_closes > 0 AND terms ->> 'side' = $4"+byExpiry,
			bookID, o.AskedAt, o.Instrument, o.Terms.Side)
	}
	postgres.FindAllLater(ctx, &c.Entries, scanEntry, selectEntries, bookID, o.AskedAt, o.Instrument, ledger.Live)
	if o.ClientID != "" {
		postgres.FindAllLater(ctx, &c.Earlier, scanOrder, selectOrders+"asker = $2 AND client_id = $3 AND client_id <> '' AND stage <> 'answered' ORDER BY id DESC LIMIT 1",
			bookID, o.Asker(), o.ClientID)
	} else if o.Instrument != "" {
		postgres.FindAllLater(ctx, &c.Earlier, scanOrder, selectOrders+`stage IN ('held', 'approved', 'rejected') AND expires_at > $2
			AND asker = $3 AND client_id = '' AND instrument = $4 ORDER BY id DESC`, bookID, o.AskedAt, o.Asker(), o.Instrument)
	}
	answered := postgres.Await(ctx)
	return func() (order.Commitments, error) {
		err := answered()
		return c, err
	}
}
