// Package haltstore stores halts, and the watermarks from which a book's floors are computed.
package haltstore

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Store is a [halt.Store].
type Store struct{}

const (
	selectHalts = `SELECT h.id, h.scope, coalesce(h.book_id, ''), coalesce((SELECT name FROM books WHERE id = h.book_id), ''), h.target,
		coalesce((SELECT name FROM tokens WHERE h.scope = 'agent' AND id = h.target), ''),
		h.reason, h.limit_code, h.member_id, h.token_id, h.raised_at, h.ends_at, h.lifted_at FROM halts h`
	lockKey = `(hashtextextended(current_team() || '/halts', 0))`
)

func scanHalt(row postgres.Scanner) (h halt.Halt, err error) {
	err = row.Scan(&h.ID, &h.Scope, &h.BookID, &h.BookName, &h.Target, &h.AgentName, &h.Reason, &h.Limit, &h.MemberID, &h.TokenID, &h.RaisedAt, &h.EndsAt, &h.LiftedAt)
	return h, err
}

// Lock takes the team's lock on halts exclusively. Each judgement of an order takes the same lock in shared mode.
func (Store) Lock(ctx context.Context) error {
	postgres.Later(ctx, "SELECT pg_advisory_xact_lock"+lockKey)
	return nil
}

func inForceLater(ctx context.Context, halts *[]halt.Halt, bookID string, now time.Time) {
	postgres.FindAllLater(ctx, halts, scanHalt, selectHalts+` WHERE h.lifted_at IS NULL AND coalesce(h.ends_at, 'infinity') > $2
		AND ($1 = '' OR h.book_id IS NULL OR h.book_id = $1) ORDER BY h.raised_at, h.id`, bookID, now)
}

// InForce lists the halts that bind a book, or with no book all of the team's.
func (Store) InForce(ctx context.Context, bookID string, now time.Time) ([]halt.Halt, error) {
	var halts []halt.Halt
	inForceLater(ctx, &halts, bookID, now)
	err := postgres.SendNow(ctx)
	return halts, err
}

// HaltByID finds a halt, or returns nil.
func (Store) HaltByID(ctx context.Context, id string) (*halt.Halt, error) {
	return postgres.Find(ctx, scanHalt, selectHalts+" WHERE h.id = $1", id)
}

// AddHalt stores a new halt.
func (Store) AddHalt(ctx context.Context, h halt.Halt) {
	postgres.Later(ctx, `INSERT INTO halts (id, scope, book_id, target, reason, limit_code, member_id, token_id, raised_at, ends_at)
		VALUES ($1, $2, nullif($3, ''), $4, $5, $6, $7, $8, $9, $10)`,
		h.ID, h.Scope, h.BookID, h.Target, h.Reason, h.Limit, h.MemberID, h.TokenID, h.RaisedAt, h.EndsAt)
}

// SaveLift stores that a halt was lifted.
func (Store) SaveLift(ctx context.Context, h halt.Halt) {
	postgres.Later(ctx, "UPDATE halts SET lifted_at = $2 WHERE id = $1", h.ID, h.LiftedAt)
}

// AgentByID finds an agent's token, or returns nil.
func (Store) AgentByID(ctx context.Context, tokenID string) (*halt.AgentToken, error) {
	return postgres.Find(ctx, func(row postgres.Scanner) (agent halt.AgentToken, err error) {
		err = row.Scan(&agent.Name, &agent.BookName)
		return agent, err
	}, "SELECT t.name, b.name FROM tokens t JOIN books b ON b.id = t.book_id WHERE t.id = $1", tokenID)
}

// DuringLater queues the reading of the halts that bound a book at any time from one moment to another.
func DuringLater(ctx context.Context, halts *[]halt.Halt, bookID string, from, to time.Time) {
	postgres.FindAllLater(ctx, halts, scanHalt, selectHalts+` WHERE h.raised_at <= $3 AND coalesce(least(h.lifted_at, h.ends_at), 'infinity') > $2
		AND (h.book_id IS NULL OR h.book_id = $1) ORDER BY h.raised_at, h.id`, bookID, from, to)
}

// BooksBehindBars names the books with a live position whose mark is older than the team's newest real bar.
func (Store) BooksBehindBars(ctx context.Context) ([]string, error) {
	return postgres.FindTexts(ctx, `SELECT name FROM books b WHERE EXISTS (SELECT FROM positions WHERE book_id = b.id AND provenance = 'live'
		AND marked_at < (SELECT max(closed_at) FROM bar_series WHERE source <> 'synthetic')) ORDER BY name`)
}
