package intake_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const serialTrades = "id,symbol,side,exit_date,entry_price,exit_price,quantity,net_pnl,strategy,account\n"

// loss is a row of serialTrades that loses 50 on a day of March.
func loss(id, day, account string) string {
	return id + ",AAPL,long,2026-03-" + day + ",100,99,50,-50,Fade," + account + "\n"
}

func TestIdenticalTradesWithDifferentIDsBothCount(t *testing.T) {
	for _, heading := range []string{"id", "trade_id", "Trade ID"} {
		for _, secondAccount := range []string{"acc1", "acc2"} {
			d, headings := newLoneDesk(t), strings.Replace(serialTrades, "id", heading, 1)
			for range 2 {
				d.importFile(headings + loss("9001", "02", "acc1"))
				d.importFile(headings + loss("9002", "02", secondAccount))
				d.assertBook(2, -100)
			}
		}
	}
}

func TestRowNumbersNeitherLoseNorDoubleATrade(t *testing.T) {
	d := newLoneDesk(t)
	d.importFile(serialTrades + loss("1", "02", "") + loss("2", "03", ""))
	d.importFile(serialTrades + loss("1", "03", "") + loss("2", "04", ""))
	d.assertBook(3, -150)
	d.importFile(serialTrades + loss("1", "05", "acc1"))
	d.importFile(serialTrades + loss("1", "05", "acc2"))
	d.assertBook(5, -250)
}

func TestAPartOfALogAndTheWholeOfItAgreeInEitherOrder(t *testing.T) {
	part := serialTrades + loss("2", "03", "acc1") + loss("3", "04", "acc1")
	whole := part + loss("1", "02", "acc1")
	for _, files := range [][]string{{part, whole}, {whole, part}} {
		d := newLoneDesk(t)
		d.importFile(files[0])
		d.importFile(files[1])
		d.assertBook(3, -150)
	}
}

// A file read with neither column gets the keys that the first release gave it.
func TestRowsAreKnownAgainWithOrWithoutTheirIDOrAccount(t *testing.T) {
	for _, file := range []string{
		serialTrades + loss("9001", "02", "acc1") + loss("9002", "02", "acc2"),
		"id,time,symbol,side,quantity,price,account\n71,2026-03-02 10:00,ABC,buy,100,10,a\n72,2026-03-02 11:00,ABC,sell,50,9,a\n73,2026-03-02 11:00,ABC,sell,50,9,a\n",
	} {
		const neither = "columns=id=,account="
		for _, queries := range [][]string{{neither, ""}, {"", neither}, {"columns=id=", "columns=account="}} {
			d := newLoneDesk(t)
			d.importFile(file, queries[0])
			again := d.importFile(file, queries[1])
			assert.Equal(t, []int{0, 2, 0}, []int{again.New, again.Duplicates, again.NewFills}, queries)
			d.assertBook(2, -100)
		}
	}
}

func TestIdenticalFillsWithDifferentIDsBothCount(t *testing.T) {
	const headings = "Trade ID,time,symbol,side,quantity,price\n"
	d := newLoneDesk(t)
	d.importFile(headings + "71,2026-03-02 10:00,ABC,buy,10,10\n")
	assert.Equal(t, "0 new, 0 duplicates, net 0, open [{ABC 20}]", figures(d.importFile(headings+"72,2026-03-02 10:00,ABC,buy,10,10\n")))
}

func TestAStoredRowStandsForOnlyOneOfAFilesRows(t *testing.T) {
	d := newLoneDesk(t)
	d.importFile(serialTrades + loss("", "02", ""))
	for _, account := range []string{"acc2", "ACC2"} {
		d.importFile(serialTrades + loss("9001", "02", "acc1") + loss("9002", "02", account))
		d.assertBook(2, -100)
	}
}
