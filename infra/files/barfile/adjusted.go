package barfile

import (
	"math"

	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// splitLeap is the factor by which a close must move more than its adjusted close to show a split. A 5 for 4 split
// gives 1.25, and no ordinary dividend comes near.
const splitLeap = 1.2

// adjust compares the rows with their adjusted closes, if they have any. Where those differ only by dividends, as Yahoo's do,
// the prices stay as they were traded. Where they show a split, which would count as a crash, every row is scaled to them.
func (r *reading) adjust(rows []market.Row, adjusted []float64) error {
	differs, splitLine, lackingLine, last := false, 0, 0, -1
	for i, price := range adjusted {
		if rows[i].Close <= 0 {
			continue
		}
		if price <= 0 {
			lackingLine = rows[i].Line
			continue
		}
		if last >= 0 && math.Abs(math.Log(rows[i].Close/rows[last].Close))-math.Abs(math.Log(price/adjusted[last])) > math.Log(splitLeap) {
			splitLine = rows[i].Line
		}
		differs, last = differs || price != rows[i].Close, i
	}
	switch {
	case splitLine > 0 && lackingLine > 0:
		return tabular.Refuse("has a split near line %d, and no adjusted close on line %d: fill that in, or delete the row", splitLine, lackingLine)
	case splitLine > 0:
		for i, price := range adjusted {
			if bar := &rows[i].Bar; bar.Close > 0 {
				// Every price is multiplied alike, so that the high and low still enclose the rest.
				factor := price / bar.Close
				bar.Open, bar.High, bar.Low, bar.Close, bar.Volume = bar.Open*factor, bar.High*factor, bar.Low*factor, bar.Close*factor, bar.Volume/factor
			}
		}
		r.Warn("The adjusted close shows a split near line %d, so every price and volume was scaled to it.", splitLine)
	case differs:
		r.Warn("The close was read, not the adjusted close, which differs. Dividends are therefore in no result.")
	}
	return nil
}
