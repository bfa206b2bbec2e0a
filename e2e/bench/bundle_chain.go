package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// modelTrades are far more than deflate's window holds, so their copies compress no better than new ones.
	modelTrades = 300
	chainDays   = 1000
)

// longChain copies real trades' events over the days before today, and seals each day.
// The first creates the book, which then has a statement. Every other is a trade, since a trade also has a row of the CSV to check.
type longChain struct {
	models       []model
	count        int64
	start        time.Time
	step         time.Duration
	seq          int64
	dataHash     string
	tree         audit.Tree
	open         audit.Checkpoint
	checkpointed []audit.Checkpoint
}

type model struct {
	audit.Event
	body []byte
}

// stretchChain replaces the chain of the database's only team.
func stretchChain(ctx context.Context, url string, events int) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, `SELECT body FROM events WHERE type IN ($1, $2) ORDER BY seq`, "book.created", ledger.TradeRecorded) // rows holds the error
	models, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (m model, err error) {
		if err = row.Scan(&m.body); err == nil {
			m.Event, err = audit.Link{Body: m.body}.Event()
		}
		return m, err
	})
	if err != nil {
		return err
	}
	const span = chainDays * 24 * time.Hour
	chain := &longChain{
		models: models, count: int64(events), start: audit.DayOf(time.Now()).Start().Add(-span), step: span / time.Duration(events),
		dataHash: audit.GenesisHash, open: audit.Checkpoint{Root: audit.GenesisHash},
	}
	if _, err := conn.Exec(ctx, `TRUNCATE events, checkpoints CASCADE`); err != nil {
		return err
	}
	columns := []string{"team_id", "seq", "type", "book_id", "subject_id", "chained_at", "body", "content_hash", "prev_hash", "data_hash"}
	if _, err := conn.CopyFrom(ctx, pgx.Identifier{"events"}, columns, pgx.CopyFromFunc(chain.nextRow)); err != nil {
		return fmt.Errorf("load the events: %w", err)
	}
	return chain.storeSeals(ctx, conn)
}

func (c *longChain) timeOf(seq int64) time.Time {
	return c.start.Add(time.Duration(seq-1) * c.step).Truncate(time.Microsecond)
}

// nextRow edits a model's bytes, which stay canonical, since serialising each event afresh would take minutes.
func (c *longChain) nextRow() ([]any, error) {
	if c.seq == c.count {
		return nil, nil
	}
	c.seq++
	m, at, id := c.models[1+c.seq%int64(len(c.models)-1)], c.timeOf(c.seq), tradeID(int(c.seq))
	if c.seq == 1 {
		m, id = c.models[0], c.models[0].SubjectID
	}
	body := bytes.Replace(m.body, fmt.Appendf(nil, `"seq":%d,`, m.Seq), fmt.Appendf(nil, `"seq":%d,`, c.seq), 1)
	body = bytes.ReplaceAll(body, []byte(m.RecordedAt.String()), []byte(op.At(at).String()))
	body = bytes.ReplaceAll(body, []byte(m.SubjectID), []byte(id))
	prevHash, contentHash := c.dataHash, audit.ContentHash(body)
	c.dataHash = audit.DataHash(prevHash, contentHash)

	day := audit.DayOf(at)
	if day != c.open.Day {
		c.tree, c.open = audit.Tree{}, audit.Checkpoint{
			Type: audit.CheckpointType, Version: audit.FormatVersion, TeamID: m.TeamID, Day: day, Final: true,
			FirstSeq: c.seq, PrevRoot: c.open.Root, SignedAt: op.At(day.End()),
		}
	}
	err := c.tree.AddHash(c.dataHash)
	if c.seq == c.count || audit.DayOf(c.timeOf(c.seq+1)) != day {
		c.open.LastSeq, c.open.LastDataHash, c.open.Root = c.seq, c.dataHash, c.tree.Root()
		c.checkpointed = append(c.checkpointed, c.open)
	}
	return []any{m.TeamID, c.seq, m.Type, *m.BookID, id, at, body, contentHash, prevHash, c.dataHash}, err
}

// storeSeals signs with a key of its own, which the server hands out as it does a retired one.
func (c *longChain) storeSeals(ctx context.Context, conn *pgx.Conn) error {
	keys := audit.NewKeyring(1, []byte(rand.Text()))
	var batch pgx.Batch
	batch.Queue(`INSERT INTO signing_keys (id, public_key, added_at) VALUES ($1, $2, now())`, keys.Current().ID, []byte(keys.Current().Key))
	batch.Queue(`UPDATE chain_heads SET seq = $1, data_hash = $2`, c.seq, c.dataHash)
	for _, checkpoint := range c.checkpointed {
		checkpoint.KeyID = keys.Current().ID
		body, err := audit.Canonical(checkpoint)
		if err != nil {
			return err
		}
		batch.Queue(`INSERT INTO checkpoints (team_id, day, last_seq, final, body, signature) VALUES ($1, $2, $3, true, $4, $5)`,
			checkpoint.TeamID, checkpoint.Day.Start(), checkpoint.LastSeq, body, keys.Sign(body))
	}
	return conn.SendBatch(ctx, &batch).Close()
}
