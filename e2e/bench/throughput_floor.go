package main

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-desk/ballast/domain/audit"
)

// bareSchema is the least that a chain of trades needs: a key on each table, row security, and no other index or constraint.
const bareSchema = `
	CREATE TABLE bare_heads (team_id id PRIMARY KEY, seq bigint NOT NULL, data_hash text NOT NULL) WITH (fillfactor = 20);
	CREATE TABLE bare_events (team_id id, seq bigint, body bytea NOT NULL, data_hash text NOT NULL, PRIMARY KEY (team_id, seq));
	CREATE TABLE bare_trades (team_id id, seq bigint, symbol text NOT NULL, pnl numeric NOT NULL, PRIMARY KEY (team_id, seq));
	CREATE TABLE bare_sums (team_id id, symbol text, trades bigint NOT NULL, pnl numeric NOT NULL, PRIMARY KEY (team_id, symbol)) WITH (fillfactor = 50);
	INSERT INTO bare_heads SELECT team, 0, '' FROM generate_series(0, 16) team;
	CALL protect_team_table('bare_heads', 'SELECT, UPDATE');
	CALL protect_team_table('bare_events', 'INSERT');
	CALL protect_team_table('bare_trades', 'INSERT');
	CALL protect_team_table('bare_sums', 'SELECT, INSERT, UPDATE');`

// bareChain appends to a chain with nothing but pgx: a connection for each client, and prepared statements.
type bareChain struct {
	conns []*pgx.Conn
	// body is a real event of the server's.
	body      []byte
	committed atomic.Int64
}

func openBareChain(ctx context.Context, url string) (*bareChain, error) {
	chain := &bareChain{}
	for range writers {
		conn, err := pgx.Connect(ctx, url)
		if err != nil {
			chain.close(ctx)
			return nil, err
		}
		chain.conns = append(chain.conns, conn)
	}
	_, err := chain.conns[0].Exec(ctx, bareSchema)
	if err == nil {
		err = chain.conns[0].QueryRow(ctx, `SELECT body FROM events WHERE type = 'trade.recorded' LIMIT 1`).Scan(&chain.body)
	}
	if err != nil {
		chain.close(ctx)
		return nil, err
	}
	return chain, nil
}

func (c *bareChain) close(ctx context.Context) {
	for _, conn := range c.conns {
		_ = conn.Close(ctx) // the cluster is being thrown away
	}
}

func (c *bareChain) probe(client, team int) *probe {
	return &probe{once: func(ctx context.Context) (time.Duration, error) {
		started := time.Now()
		err := pgx.BeginFunc(ctx, c.conns[client], func(tx pgx.Tx) error { return c.append(ctx, tx, strconv.Itoa(team)) })
		c.committed.Add(1)
		return time.Since(started), err
	}}
}

// append enters the team, locks its head, inserts two rows, upserts a third and moves the head.
func (c *bareChain) append(ctx context.Context, tx pgx.Tx, team string) error {
	if _, err := tx.Exec(ctx, `SELECT set_config('role', 'ballast_app', true), set_config('ballast.team_id', $1, true)`, team); err != nil {
		return err
	}
	var seq int64
	var hash string
	if err := tx.QueryRow(ctx, `SELECT seq + 1, data_hash FROM bare_heads FOR UPDATE`).Scan(&seq, &hash); err != nil {
		return err
	}
	hash = audit.DataHash(hash, audit.ContentHash(c.body))
	for _, statement := range []struct {
		sql  string
		args []any
	}{
		{`INSERT INTO bare_trades (seq, symbol, pnl) VALUES ($1, $2, $3)`, []any{seq, mainMarket.symbol, "12.5"}},
		{`INSERT INTO bare_events (seq, body, data_hash) VALUES ($1, $2, $3)`, []any{seq, c.body, hash}},
		{`INSERT INTO bare_sums (symbol, trades, pnl) VALUES ($1, 1, $2)
		  ON CONFLICT (team_id, symbol) DO UPDATE SET trades = bare_sums.trades + 1, pnl = bare_sums.pnl + excluded.pnl`, []any{mainMarket.symbol, "12.5"}},
		{`UPDATE bare_heads SET seq = $1, data_hash = $2`, []any{seq, hash}},
	} {
		if _, err := tx.Exec(ctx, statement.sql, statement.args...); err != nil {
			return err
		}
	}
	return nil
}

// check ends the run unless every transaction added one link, with no gap.
func (c *bareChain) check(ctx context.Context) error {
	var events, heads int64
	err := c.conns[0].QueryRow(ctx, `SELECT (SELECT count(*) FROM bare_events), sum(seq)::bigint FROM bare_heads`).Scan(&events, &heads)
	if want := c.committed.Load(); err == nil && (events != want || heads != want) {
		err = fmt.Errorf("%d bare transactions left %d events, and heads that sum to %d", want, events, heads)
	}
	return err
}
