package intake_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
)

func TestASaleIsAskedAboutOnlyIfTheBookLacksItsPurchase(t *testing.T) {
	d := newDesk(t)
	const header = "date,symbol,side,qty,price\n"
	const february = header + "2026-02-05,ABC,sell,10,6\n"
	_, err := try(d, intake.ImportTrades, "", february)
	require.ErrorContains(t, err, "Give unbought as")

	d.importFile(header + "2026-01-05,ABC,buy,10,5\n")
	d.importFile(february)
	d.assertBook(1, 10)
}

func TestATablesEventsReachTheBookOnce(t *testing.T) {
	d := newDesk(t)
	const file = `date,symbol,type,side,qty,price,amount
2026-03-02,OLD,Trade,buy,10,100,-1001
2026-03-02,ABC260320P00050000,Trade,sell to open,1,3,300
2026-03-02,ABC260320C00060000,Trade,buy to open,1,1,-100
2026-03-03,OLD,Stock Split,,10,,
2026-03-04,OLD,Name Change,,-20,,
2026-03-04,NEW,Name Change,,20,,
2026-03-05,NEW,Borrow Fee,,,,-4
2026-03-06,NEW,Trade,sell,15,60,900
2026-03-09,NEW,Transfer Out,,5,,
2026-03-20,ABC260320P00050000,Expired,,1,,
`
	for range 2 {
		d.importFile(file, "expired=worthless")
		// Three quarters of the shares, which cost 1,005 in all, sold for 900.
		assert.ElementsMatch(t, []string{"long 146.25", "short 300", "long -100"}, d.results())
		assert.Empty(t, must(d, position.GetPositions, "").Positions)
	}
}

const boughtACall = fills + "2026-03-02,ABC260320C00060000,buy,2,1.5\n"

func TestAnOptionIsNotLeftOpenLongAfterItsExpiry(t *testing.T) {
	d := newDesk(t)
	_, err := try(d, intake.ImportTrades, "", boughtACall)
	require.ErrorContains(t, err, "Give expired as")

	assert.Equal(t, "1 new, 0 duplicates, net -300, open []", figures(d.importFile(boughtACall, "expired=worthless")))
	again := d.importFile(boughtACall, "expired=worthless")
	assert.Equal(t, "0 new, 1 duplicates, net -300, open []", figures(again))
	assert.Nil(t, again.Reread)
	d.assertBook(1, -300)

	d.importFile(fills + "2026-03-10,ABC260320C00060000,sell,2,2\n")
	d.assertBook(1, 100)
}

func TestALaterFileEndsAnOptionThatItDoesNotMention(t *testing.T) {
	d := newDesk(t)
	d.importFile(boughtACall, "expired=open")
	const april = fills + "2026-04-02,XYZ,buy,1,5\n2026-04-03,XYZ,sell,1,6\n2026-04-03,XYZ261218C00010000,buy,1,1\n"
	_, err := try(d, intake.ImportTrades, "", april)
	require.ErrorContains(t, err, "The expiry of ABC260320C00060000 has come")

	imported := d.importFile(april, "expired=worthless")
	d.assertBook(2, -299)
	assert.Len(t, must(d, position.GetPositions, "").Positions, 1)
	d.void(imported)
	d.assertBook(0, 0)
}

func TestAPlatformThatListsExpiriesMayLeaveALaterOneToItsNextFile(t *testing.T) {
	d := newDesk(t)
	imported := d.importFile("date,symbol,type,side,qty,price\n2026-02-02,ABC260220C00060000,Trade,buy,1,1\n" +
		"2026-02-20,ABC260220C00060000,Expired,,1,\n2026-02-23,ABC260320C00060000,Trade,buy,1,1\n")
	d.assertBook(1, -100)
	require.Len(t, imported.Questions, 1)
	assert.Equal(t, imports.AskExpired, imported.Questions[0].Parameter)
}

// changingReader stands for an earlier release, until its change is taken away.
type changingReader struct {
	imports.Reader
	change func(*imports.Statement)
}

func (r *changingReader) Read(ctx context.Context, file []byte, options imports.Options) (*imports.Statement, error) {
	s, err := r.Reader.Read(ctx, file, options)
	if err == nil && r.change != nil {
		r.change(s)
	}
	return s, err
}

func (r *changingReader) wrap(ports *intake.Ports) { r.Reader, ports.Reader = ports.Reader, r }

func TestASimulationThatWasReadAsLiveIsNotAddedTwice(t *testing.T) {
	for name, file := range map[string]string{
		"trades": "Instrument,Account,Market pos.,Qty,Entry price,Exit price,Entry time,Exit time,Profit\nES 06-26,Sim101,Long,1,5000,5001,2026-03-24 09:45,2026-03-24 10:00,50\n",
		"fills": "Instrument,Action,Quantity,Price,Time,E/X,Account,Connection\n" +
			"ES 06-26,Sell,1,5001,2026-03-24 10:00,Exit,Sim101,Demo\nES 06-26,Buy,2,5000,2026-03-24 09:45,Entry,Sim101,Demo\n",
	} {
		t.Run(name, func(t *testing.T) {
			reader := &changingReader{change: func(s *imports.Statement) {
				s.Provenance = ledger.Live
				for i := range s.Trades {
					s.Trades[i].Provenance = ledger.Live
				}
			}}
			d := newDesk(t, reader.wrap)
			d.importFile(file)
			reader.change = nil

			again := d.importFile(file)
			require.NotNil(t, again.Reread)
			assert.Equal(t, "-50", again.Reread.Gain.String())
			d.assertBook(1, 50)

			d.importFile(file, "accept_changes=true")
			assert.Equal(t, "10000", must(d, ledger.GetAgentState, "").CurrentEquity.String())
			assert.Empty(t, must(d, position.GetPositions, "provenance=live").Positions)
			paper := must(d, ledger.ListTrades, "provenance=paper")
			assert.Equal(t, "1 50", fmt.Sprint(paper.Count, paper.NetPnL))
			assert.Nil(t, d.importFile(file).Reread)
		})
	}
}

func TestMarksThatChangeNothingAreNoNewReading(t *testing.T) {
	reader := &changingReader{change: func(s *imports.Statement) {
		for i := range s.Fills {
			s.Fills[i].Effect = imports.Either
		}
	}}
	d := newDesk(t, reader.wrap)
	const (
		roundTrip = fills + "2026-03-02,ABC,buy to open,1,5\n2026-03-03,ABC,sell to close,1,6\n"
		loneSale  = fills + "2026-03-03,XYZ,sell to close,1,6\n"
	)
	d.importFile(roundTrip)
	d.importFile(loneSale)
	reader.change = nil
	assert.Nil(t, d.importFile(roundTrip).Reread)
	assert.NotNil(t, d.importFile(loneSale).Reread, "the sale was read as a short")
}

func TestANewReadingOfOpenPositionsListsThem(t *testing.T) {
	reader := &changingReader{change: func(s *imports.Statement) {
		s.Fills[0].Multiplier, s.Fills[1].Effect = decimal.NewFromInt(100), imports.Either
	}}
	d := newDesk(t, reader.wrap)
	const file = fills + "2026-03-02,ABC,buy,2,5\n2026-03-03,XYZ,sell to close,1,6\n2026-03-04,DEF,buy,1,7\n"
	d.importFile(file)
	reader.change = nil

	again := d.importFile(file, "dry_run=true")
	require.NotNil(t, again.Reread)
	assert.Equal(t, "[{ABC {2 1000} {2 10}} {XYZ {-1 -6} {0 0}}]", fmt.Sprint(again.Reread.Positions))
	d.importFile(file, "accept_changes=true")
	assert.Len(t, must(d, position.GetPositions, "").Positions, 2)
}

func TestADollarBookTakesAFileInStablecoins(t *testing.T) {
	d := newDesk(t)
	imported := d.importFile("date,symbol,side,qty,price,currency\n2025-03-02,ETHUSDT,buy,2,2000,USDT\n2025-03-03,ETHUSDT,sell,1,2100,USDT\n")
	assert.Equal(t, "USDT false", fmt.Sprint(imported.Currency, " ", imported.Foreign))
	d.importFile(fills + "2025-03-04,ETHUSDT,sell,1,2200\n")
	d.assertBook(2, 300)
}
