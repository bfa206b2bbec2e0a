package demo

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	inventedTradeID = "synthetic-invented"
	// statementDays is how far back the broker's statement goes.
	statementDays = 7
)

// addStatement has the agent claim a win that never happened, and the owner import the statement that lacks it.
func (s *seeder) addStatement(ctx context.Context, agent op.Actor, start time.Time) error {
	imported, err := intake.ListImports.Call(ctx, s.runner, s.owner, intake.ListInput{})
	if err != nil || len(imported.Imports) > 0 {
		return err
	}
	if _, err := ledger.RememberTrade.Call(ctx, s.runner, agent, inventedWin(start)); err != nil {
		return fmt.Errorf("remember %s: %w", inventedTradeID, err)
	}
	_, err = intake.ImportTrades.Call(ctx, s.runner, s.owner, intake.ImportInput{Upload: intake.Upload{File: statement(start)}})
	return err
}

// inventedWin is in the night, when the strategy has no real trade that it could be mistaken for.
func inventedWin(end time.Time) ledger.RememberTradeInput {
	opened := end.Truncate(24*time.Hour).AddDate(0, 0, -3).Add(2 * time.Hour)
	trade := rangeFade.closed("ranging", ledger.Long, 0.93*rangeFade.price, 2, riskPerTrade)
	trade.Reflection = "Caught the low of the night."
	trade.EntryTimestamp, trade.ExitTimestamp = opened.Format(time.RFC3339), opened.Add(time.Hour).Format(time.RFC3339)
	return ledger.RememberTradeInput{TradeID: inventedTradeID, TradeInput: trade}
}

// statement is the broker's CSV statement for the last days before end. It has none of the agent's ids or text.
func statement(end time.Time) []byte {
	from := end.Truncate(24*time.Hour).AddDate(0, 0, -statementDays).Format(time.RFC3339)
	file := bytes.NewBufferString("ticket,symbol,side,entry_time,exit_time,entry_price,exit_price,quantity,net_pnl\n")
	for i, t := range syntheticTrades(end) {
		if t.EntryTimestamp >= from {
			fmt.Fprintf(file, "%d,%s,%s,%s,%s,%s,%s,%s,%s\n", 70_000+i, t.Symbol, t.Direction, t.EntryTimestamp, t.ExitTimestamp, t.EntryPrice, t.ExitPrice, t.LotSize, t.PnL)
		}
	}
	return file.Bytes()
}
