package statement

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// side is a buy, whose direction is long, or a sell.
type side struct {
	direction ledger.Direction
	effect    imports.Effect
	// ofPosition means that the word names the position rather than the order.
	ofPosition bool
}

var sides = func() map[string]side {
	words := map[string]side{}
	for list, s := range map[string]side{
		"buy|b|bot|bought|purchase|kauf|kaufen|achat|acheter|compra|comprar|acquisto|koop|kupno|köp|alış|покупка|купить|买入|買入|买|買|買い|매수":             {direction: ledger.Long},
		"sell|s|sld|sold|sale|verkauf|verkaufen|vente|vendre|venta|venda|vender|vendita|verkoop|sprzedaż|sälj|satış|продажа|продать|卖出|賣出|卖|売|売り|매도": {direction: ledger.Short},
		"long|l|largo|多|做多|ロング":                                                                                              {direction: ledger.Long, ofPosition: true},
		"short|corto|空|做空|ショート":                                                                                              {direction: ledger.Short, ofPosition: true},
		"buy to open|bought to open|buy open|bto|open long":                                                                  {direction: ledger.Long, effect: imports.Opens},
		"sell to open|sold to open|sell open|sold short|sto|open short|sell short|short sell|short sale|ss":                  {direction: ledger.Short, effect: imports.Opens},
		"buy to close|bought to close|buy close|bought to cover|btc|close short|buy to cover|buy cover|short cover|cover|bc": {direction: ledger.Long, effect: imports.Closes},
		"short > long": {direction: ledger.Long, effect: imports.Reverses},
		"long > short": {direction: ledger.Short, effect: imports.Reverses},
		"sell to close|sold to close|sell close|stc|close long": {direction: ledger.Short, effect: imports.Closes},
	} {
		for word := range strings.SplitSeq(list, "|") {
			words[tabular.Fold(word)] = s
		}
	}
	return words
}()

var (
	// orderWords say how an order was placed or filled, as in "BUY - MARKET" and "Close Long (Price Improved)".
	orderWords = regexp.MustCompile(`market|limit|stop|trailing|order|advanced?|trade|liquidation|priceimproved`)
	// toldSide matches the start of a sentence such as "YOU SOLD OPENING TRANSACTION PUT" or "Bought 100 F @ 10".
	toldSide = regexp.MustCompile(`^(?:you(bought|sold)(?:(opening|closing)transaction|(shortsale|shortcover))?|(bought|sold)\d)`)
)

func sideOf(cell string) (side, bool) {
	s, known := sides[tabular.Fold(cell)]
	return s, known
}

// sideAmong is sideOf for a plain table, whose side may stand among other words.
func sideAmong(cell string) (side, bool) {
	folded := tabular.Fold(cell)
	s, known := sides[folded]
	if known || len(folded) < len("stopbuy") {
		return s, known
	}
	if told := toldSide.FindStringSubmatch(folded); told != nil {
		return side{direction: sides[told[1]+told[4]].direction, effect: cmp.Or(effectOf(told[2]), sides[told[3]].effect)}, true
	}
	// Removing the order words from "Stops" or "Orders" leaves "s", which must not be read as a sale.
	folded = orderWords.ReplaceAllString(folded, "")
	s, known = sides[folded]
	return s, known && len(folded) >= len("buy")
}

func isSide(cell string) bool {
	_, known := sideOf(cell)
	return known
}

func hasSide(cell string) bool {
	_, known := sideAmong(cell)
	return known
}

// isOrder reports whether a cell says buy or sell, rather than long or short.
func isOrder(cell string) bool {
	s, known := sideAmong(cell)
	return known && !s.ofPosition
}

func effectOf(cell string) imports.Effect {
	switch tabular.Fold(cell) {
	case "o", "open", "opening", "toopen", "entry", "in":
		return imports.Opens
	case "c", "close", "closing", "initiatedclosing", "toclose", "exit", "out":
		return imports.Closes
	}
	return imports.Either
}

// oneOf reports whether a cell is one of the words, which are folded.
func oneOf(cell string, words ...string) bool {
	folded := tabular.Fold(cell)
	for _, word := range words {
		if folded == word {
			return true
		}
	}
	return false
}
