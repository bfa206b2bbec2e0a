package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/ballast-desk/ballast/e2e/harness"
)

const episodeColumns = "id, timestamp, exit_timestamp, symbol, direction, strategy, entry_price, exit_price, lot_size, pnl, pnl_r, " +
	"confidence, atr_d1, regime, description, reflection"

// database has the trades from one index up to another, in the one format that keeps their ids, contexts and regimes.
func (h history) database(from, to int) (file tradeFile, err error) {
	dir, err := os.MkdirTemp("", "ballast-trades-")
	if err != nil {
		return file, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "tradememory.db")
	db, err := sqlite3.Open(path)
	if err != nil {
		return file, err
	}
	file, err = h.addEpisodes(db, from, to)
	if err := errors.Join(err, db.Close()); err != nil {
		return file, err
	}
	file.content, err = os.ReadFile(path)
	return file, err
}

func (h history) addEpisodes(db *sqlite3.Conn, from, to int) (file tradeFile, err error) {
	if err := db.Exec("PRAGMA synchronous = off; BEGIN; CREATE TABLE episodic_memory (" + episodeColumns + ")"); err != nil {
		return file, err
	}
	insert, _, err := db.Prepare("INSERT INTO episodic_memory VALUES (?" + strings.Repeat(", ?", strings.Count(episodeColumns, ",")) + ")")
	if err != nil {
		return file, err
	}
	defer insert.Close()
	text := func(number *float64) string { return strconv.FormatFloat(*number, 'f', 4, 64) }
	for index := from; index < to; index++ {
		t := h.trade(index)
		for i, cell := range []string{
			t.TradeID, t.EntryTimestamp, t.ExitTimestamp, t.Symbol, string(t.Direction), t.StrategyName, t.EntryPrice.String(), t.ExitPrice.String(),
			t.LotSize.String(), t.PnL.String(), text(t.PnLR), text(t.Confidence), text(t.ContextATRD1), t.ContextRegime, t.MarketContext, t.Reflection,
		} {
			err = errors.Join(err, insert.BindText(i+1, cell))
		}
		if err := errors.Join(err, insert.Exec()); err != nil {
			return file, err
		}
		file.trades, file.net = file.trades+1, file.net.Add(t.PnL.Decimal)
	}
	return file, db.Exec("COMMIT")
}

// importInto adds the trades from one index up to another to the agent's book.
func (h history) importInto(ctx context.Context, agent harness.Client, from, to int) error {
	file, err := h.database(from, to)
	if err == nil {
		_, _, err = importInto(ctx, agent, file)
	}
	return err
}
