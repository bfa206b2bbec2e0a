package statement

import (
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// The words of the Type column, such as "Exit long", in the languages of TradingView.
var (
	tvEntry = foldAll("entry|entrada|entrée|entrer|einstieg|entrata|ingresso|wejście|giriş|вход|进场|進場|入场|エントリー|진입")
	tvExit  = foldAll("exit|salida|saída|sortie|sortir|ausstieg|uscita|wyjście|çıkış|выход|出场|出場|平仓|決済|청산")
	tvLong  = foldAll("long|larg|compra|dług|uzun|длинн|多|ロング|매수|롱")
	tvShort = foldAll("short|cort|curt|court|venda|krótk|kısa|коротк|空|ショート|매도|숏")
	// tvOpen is the signal of an exit that has not happened.
	tvOpen = foldAll("open|offen|ouvert|ouverture|abertura|apertura|abierto|abierta|aberto|aberta|aperto|aperta|открыта|открыть|открытая|开盘价|未平仓|未平倉|持仓中|未決済|오픈")
)

func foldAll(list string) []string {
	words := strings.Split(list, "|")
	for i, word := range words {
		words[i] = tabular.Fold(word)
	}
	return words
}

func tvLeg(cell string) (direction ledger.Direction, isExit, known bool) {
	folded := tabular.Fold(cell)
	has := func(words []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(folded, word) })
	}
	direction, isExit = ledger.Long, has(tvExit)
	isShort := has(tvShort)
	if isShort {
		direction = ledger.Short
	}
	return direction, isExit, isExit != has(tvEntry) && isShort != has(tvLong)
}

type tvColumns struct {
	number, kind, when, signal, price, size, pnl, cumulative, fees, adverse int
	// Only an account's history has these.
	symbol, order int
}

// tvColumnsOf finds the columns by their English headings, or else by their order, which is the same in every language.
func tvColumnsOf(s tabular.Section) (c tvColumns, found bool) {
	if len(s.Rows) == 0 {
		return c, false
	}
	c = tvColumns{
		number: s.Column("trade #", "trade number", "trade no"), kind: s.Column("type"), when: s.Column("date/time", "date and time", "date"),
		signal: s.Column("signal"), price: s.Column("price"), size: s.Column("size (qty)", "position size (qty)", "contracts", "quantity", "qty"),
		pnl: s.Column("net p&l", "net pnl", "profit", "p&l"), fees: s.Column("commission"), adverse: s.Column("adverse excursion", "drawdown"),
		cumulative: s.Column("cumulative p&l", "cumulative pnl", "cum. profit", "cumulative profit"),
		symbol:     s.Column("symbol"), order: s.Column("order id"),
	}
	if slices.Contains([]int{c.number, c.kind, c.when, c.price, c.pnl}, none) {
		if c, found = tvColumnsByPlace(s); !found {
			return c, false
		}
	}
	return c, slices.ContainsFunc(firstRows(s), func(row tabular.Row) bool {
		_, _, known := tvLeg(row.Cell(c.kind))
		return known
	})
}

func tvColumnsByPlace(s tabular.Section) (c tvColumns, found bool) {
	// Each amount is followed by its percentage: first the P&L, and last the running total.
	var amounts []int
	for i, heading := range s.Cells {
		if strings.Contains(heading, "%") {
			amounts = append(amounts, i-1)
		}
	}
	// The P&L comes after the size, or after its value too. An account's history has a symbol and an order's id as well.
	const afterSize, afterValue, inHistory = 6, 7, 9
	if len(amounts) < 2 {
		return c, false
	}
	switch amounts[0] {
	case afterSize, afterValue:
		c = tvColumns{number: 0, kind: 1, when: 2, signal: 3, price: 4, size: 5, symbol: none, order: none}
	case inHistory:
		c = tvColumns{symbol: 0, number: 1, kind: 2, when: 3, order: 4, signal: 5, price: 6, size: 7}
	default:
		return c, false
	}
	c.pnl, c.cumulative, c.fees, c.adverse = amounts[0], amounts[len(amounts)-1], none, none
	// The commission is the one amount with no percentage.
	if amounts[1] == c.pnl+3 {
		c.fees = c.pnl + 2
	}
	if c.symbol == none && slices.ContainsFunc(firstRows(s), func(row tabular.Row) bool { return tabular.IsDate(row.Cell(3)) }) {
		// The older layout has the signal before the date, and the running total second.
		c.when, c.signal, c.cumulative = 3, 2, amounts[1]
	}
	return c, true
}
