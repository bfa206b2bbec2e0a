package main

import (
	"bytes"
	"context"
	"fmt"
	mathrand "math/rand/v2"
	"time"

	"github.com/shopspring/decimal"
)

// inventFills writes round trips of two fills each, and adds up what they make in whole cents.
func (b *bench) inventFills(trades int) tradeFile {
	const symbols, feeCents = 20, 100
	random := mathrand.New(mathrand.NewPCG(b.Seed, b.Seed))
	at := time.Now().UTC().Truncate(time.Second).Add(-2 * time.Duration(trades) * time.Minute)
	content := bytes.NewBufferString("time,symbol,side,quantity,price,fee\n")
	var netCents int64
	for i := range trades {
		quantity, bought := 1+random.Int64N(100), 5000+random.Int64N(45_000)
		sold := bought - 200 + random.Int64N(401)
		write := func(side string, cents int64) {
			at = at.Add(time.Minute)
			fmt.Fprintf(content, "%s,S%d,%s,%d,%s,%s\n", at.Format(time.RFC3339), i%symbols, side, quantity, decimal.New(cents, -2), decimal.New(feeCents, -2))
		}
		if random.IntN(2) == 0 {
			write("buy", bought)
			write("sell", sold)
		} else {
			write("sell", sold)
			write("buy", bought)
		}
		netCents += quantity*(sold-bought) - 2*feeCents
	}
	return tradeFile{content: content.Bytes(), trades: trades, net: decimal.New(netCents, -2)}
}

// compareFillsWithCopy takes as its floor a COPY of both the fills and the trades that they make.
func (r importRun) compareFillsWithCopy(ctx context.Context, file tradeFile) error {
	importID, took, err := r.importAsNewTeam(ctx, file)
	if err != nil {
		return err
	}
	var floor, heapFloor time.Duration
	for table, rows := range map[string]int{"trades": file.trades, "fills": 2 * file.trades} {
		indexed, heap, err := copyFloors(ctx, r.databaseURL, importID, table, rows)
		if err != nil {
			return err
		}
		floor, heapFloor = floor+indexed, heapFloor+heap
	}
	held, err := r.server.Memory()
	if err != nil {
		return err
	}
	r.table(fmt.Sprintf("%d fills of %d trades, %.0f MB of CSV", 2*file.trades, file.trades, megabytes(int64(len(file.content)))), "One run", "The import takes")
	r.row("The import", inSeconds(took), "")
	r.row("COPY into tables like those of fills and trades (the floor)", inSeconds(floor),
		r.atMost("the time of an import of fills to the floor", took.Seconds()/floor.Seconds(), maxCopyRatio, "x"))
	r.row("COPY into two with no index", inSeconds(heapFloor), r.atMost("", took.Seconds()/heapFloor.Seconds(), noTarget, "x"))
	r.row("The server's peak memory so far", r.atMost("the server's peak memory after fills", megabytes(held.Peak), maxImportMB, "MB"), "")
	return nil
}
