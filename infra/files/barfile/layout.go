package barfile

import (
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// leastCells is the width of the shortest bar: a time and four prices.
const leastCells = 5

// layout is where a sheet's values are. A column that it lacks is [tabular.None].
type layout struct {
	date, clock, symbol, volume int
	// prices are the open, high, low and close.
	prices [4]int
	// zone is the one that the file or its platform fixes for times that name none.
	zone *time.Location
	// leanDay is the day from whose midnight the date column counts milliseconds, if it does.
	leanDay time.Time
	// scale divides the prices, unless it is 0.
	scale float64
	notes []string
	// closeDoubt is a warning, if the platform's times may be when its bars closed and not when they opened.
	closeDoubt string
}

// The headings, best first. They are in English, German, French, Spanish, Portuguese, Italian, Russian and Chinese.
var (
	priceHeadings = [4][]string{
		names("open,open price,price open,o,bid open,eröffnung,ouverture,ouv,apertura,abertura,откр,открытие,开盘,开盘价"),
		names("high,high price,price high,h,bid high,hoch,plus haut,haut,máximo,máxima,massimo,макс,максимум,最高,最高价"),
		names("low,low price,price low,l,bid low,tief,plus bas,bas,mínimo,mínima,minimo,мин,минимум,最低,最低价"),
		names("close,close price,price close,c,bid close,close last,last,latest,schluss,schlusskurs,zuletzt,clôture,dernier,cierre,último,fechamento,chiusura,закрытие,收盘,收盘价,price,цена"),
	}
	priceNames     = [4]string{"open", "high", "low", "close"}
	momentHeadings = names("open time,time open,time period start,unix,unix timestamp,timestamp,datetime,gmt time")
	dateHeadings   = names("date,dtyyyymmdd,trade date,day,datum,fecha,data,дата,日期")
	clockHeadings  = names("time,zeit,uhrzeit,heure,hora,ora,время,时间")
	otherTimes     = names("local time,start,start time,t,ts")
	closeTimes     = names("close time,time close,end time,time period end")
	volumeHeadings = names("volume,vol,v,base volume,real volume,tick volume,tickvol,volumen,объём,成交量")
	symbolHeadings = names("symbol,ticker,pair,instrument")
)

func names(list string) []string { return strings.Split(list, ",") }

func missingPrices(h tabular.Header) (missing []string) {
	for i, headings := range priceHeadings {
		if h.Column(headings...) == tabular.None {
			missing = append(missing, priceNames[i])
		}
	}
	return missing
}

func headedLayout(s tabular.Section) (layout, error) {
	l := layout{symbol: s.Column(symbolHeadings...)}
	if missing := missingPrices(s.Header); len(missing) > 0 {
		return l, tabular.Refuse("has no column headed %s: a bar needs its open, high, low and close", strings.Join(missing, " or "))
	}
	if len(s.Columns(priceHeadings[0]...)) > 1 && len(s.Columns(priceHeadings[3]...)) > 1 {
		return l, tabular.Refuse("has several columns each for the open and the close: send one symbol at a time")
	}
	for i, headings := range priceHeadings {
		l.prices[i] = s.Column(headings...)
	}
	if l.date, l.clock = timeColumns(s); l.date == tabular.None {
		return l, tabular.Refuse("has no column of dates: head one with time or date")
	}
	l.volume = volumeColumn(s, l.symbol)
	if tabular.Fold(s.Cell(l.date)) == "gmttime" || strings.HasPrefix(tabular.Fold(s.Table.Rows[0].Cell(0)), "timestampsareutc") {
		l.zone = time.UTC
	}
	if l.symbol != tabular.None && l.date == s.Column("time") && l.prices[3] < l.prices[1] && l.prices[2] < l.prices[0] {
		l.closeDoubt = "The columns are those of a QuantConnect history, whose times are when bars closed. If it is one, delete the series and upload it again, saying that a row's time is its close (time_is)."
	}
	return l, nil
}

// timeColumns prefers a column with both the date and the time. If no heading fits,
// it tries the first column, which pandas leaves unnamed.
func timeColumns(s tabular.Section) (date, clock int) {
	named := tabular.None
	for _, heading := range slices.Concat(momentHeadings, dateHeadings, clockHeadings, otherTimes, closeTimes) {
		column := s.Column(heading)
		if column == tabular.None {
			continue
		}
		if named == tabular.None {
			named = column
		}
		if !anySampled(s.Rows, column, isTime) {
			continue
		}
		if clock = s.Column(clockHeadings...); !slices.Contains(dateHeadings, heading) || clock == tabular.None {
			clock = clockAfter(s.Rows, column)
		}
		return column, clock
	}
	if named == tabular.None && anySampled(s.Rows, 0, func(cell string) bool { return tabular.IsDate(cell) || isEpoch(cell) }) {
		return 0, clockAfter(s.Rows, 0)
	}
	// Use the named column anyway, so that each row reports why its time cannot be read.
	return named, tabular.None
}

func clockAfter(rows []tabular.Row, date int) int {
	if anySampled(rows, date+1, tabular.IsClock) {
		return date + 1
	}
	return tabular.None
}

// volumeColumn prefers volume in the traded asset to volume in the quote currency. A column of zeros is the last choice.
func volumeColumn(s tabular.Section, symbol int) int {
	var inAsset, plain, others []int
	for column, heading := range s.Cells {
		asset, ok := strings.CutPrefix(tabular.Fold(heading), "volume")
		switch {
		case !ok || asset == "" || asset == "ma":
		case anySampled(s.Rows, symbol, func(cell string) bool { return strings.HasPrefix(tabular.Fold(cell), asset) }):
			inAsset = append(inAsset, column)
		default:
			others = append(others, column)
		}
	}
	for _, heading := range volumeHeadings {
		plain = append(plain, s.Columns(heading)...)
	}
	for _, column := range slices.Concat(inAsset, plain, others) {
		if slices.ContainsFunc(s.Rows, func(row tabular.Row) bool { return strings.ContainsAny(row.Cell(column), "123456789") }) {
			return column
		}
	}
	return tabular.None
}

// sampled returns the first rows: enough of them that a few bad ones do not mislead.
func sampled(rows []tabular.Row) []tabular.Row { return rows[:min(len(rows), 50)] }

func anySampled(rows []tabular.Row, column int, is func(string) bool) bool {
	return slices.ContainsFunc(sampled(rows), func(row tabular.Row) bool { return is(row.Cell(column)) })
}

// isTime reports whether a cell is a date, or a plain number that can be read as one.
func isTime(cell string) bool {
	if tabular.IsDate(cell) {
		return true
	}
	dates, err := tabular.Section{}.Dates(tabular.DateRules{Zone: time.UTC})
	if err == nil {
		_, err = dates.Read(tabular.Row{Cells: []string{cell}}, 0, tabular.None)
	}
	return err == nil
}

// isEpoch reports whether a cell is a Unix time. A shorter number may be a
// price, even if it is also a valid spreadsheet date.
func isEpoch(cell string) bool {
	whole, _, _ := strings.Cut(cell, ".")
	return len(whole) >= len("100000000") && isTime(cell)
}
