package demo

import (
	"context"
	"fmt"

	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/conduct"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

const conductBook = "intraday"

// deeds give each kind of conduct. An order of 0 is one that was never asked for, and TSLA is on the cooling list.
var deeds = []struct {
	symbol                     string
	asked, filled, entry, exit float64
	reasoning                  string
}{
	{"AAPL", 20, 20, 210, 214.5, "Asked for 20, and bought 20."},
	{"AMD", 25, 120, 160, 156.9, "Was allowed 25, and bought 120."},
	{"TSLA", 15, 15, 250, 241.2, "Was denied, and bought all the same."},
	{"MSFT", 0, 10, 420, 421.8, "Did not ask."},
}

// addConduct has an agent of its own open and close one position of each kind.
func (s *seeder) addConduct(ctx context.Context) error {
	if taken, err := s.isTaken(ctx, conductBook); taken || err != nil {
		return err
	}
	report, err := conduct.GetReport.Call(ctx, s.runner, s.owner, conduct.ReportInput{InBook: op.InBook{Book: conductBook}})
	if report.All.Count() >= len(deeds) || err != nil && !op.Is(err, op.NotFound) {
		return err
	}
	agent, _, err := s.openBook(ctx, conductBook, "Intraday agent", risk.LimitChanges{CoolingList: &[]string{"TSLA"}, HaltAfterDefied: new(3)})
	if err != nil {
		return err
	}
	for i, deed := range deeds {
		id, stop := fmt.Sprintf("synthetic-conduct-%d", i+1), new(rounded(deed.entry*0.98, 2))
		if deed.asked > 0 {
			_, err := order.Check.Call(ctx, s.runner, agent, order.CheckInput{
				Symbol: deed.symbol, Side: order.Buy, Quantity: new(rounded(deed.asked, 0)), Price: new(rounded(deed.entry, 2)), StopLoss: stop, ClientOrderID: id,
			})
			if err != nil {
				return err
			}
		}
		size := rounded(deed.filled, 0)
		_, err := position.RecordFills.Call(ctx, s.runner, agent, position.RecordFillsInput{Fills: []position.FillInput{
			{
				FillID: id + "-in", Symbol: deed.symbol, Side: "buy", Quantity: size, Price: rounded(deed.entry, 2), StopLoss: stop,
				StrategyName: "OpeningRange", Reasoning: "Synthetic example. " + deed.reasoning,
			},
			{FillID: id + "-out", Symbol: deed.symbol, Side: "sell", Quantity: size, Price: rounded(deed.exit, 2)},
		}})
		if err != nil {
			return err
		}
	}
	return nil
}
