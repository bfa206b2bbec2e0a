package statement

import (
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// side is a buy, whose direction is long, or a sell.
type side struct {
	direction memory.Direction
	effect    imports.Effect
	// ofPosition means that the word names the position rather than the order.
	ofPosition bool
}

var sides = func() map[string]side {
	words := map[string]side{}
	for list, s := range map[string]side{
		"buy|b|bot|bought|purchase|market buy|limit buy|kauf|kaufen|achat|acheter|compra|comprar|acquisto|koop|kupno|köp|alış|покупка|купить|买入|買入|买|買|買い|매수":               {direction: memory.Long},
		"sell|s|sld|sold|sale|market sell|limit sell|verkauf|verkaufen|vente|vendre|venta|venda|vender|vendita|verkoop|sprzedaż|sälj|satış|продажа|продать|卖出|賣出|卖|売|売り|매도": {direction: memory.Short},
		"long|l|largo|多|做多|ロング":                                           {direction: memory.Long, ofPosition: true},
		"short|corto|空|做空|ショート":                                           {direction: memory.Short, ofPosition: true},
		"buy to open|bto|open long":                                       {direction: memory.Long, effect: imports.Opens},
		"sell to open|sto|open short|sell short|short sell|short sale|ss": {direction: memory.Short, effect: imports.Opens},
		"buy to close|btc|close short|buy to cover|buy cover|cover|bc":    {direction: memory.Long, effect: imports.Closes},
		"sell to close|stc|close long":                                    {direction: memory.Short, effect: imports.Closes},
	} {
		for word := range strings.SplitSeq(list, "|") {
			words[tabular.Fold(word)] = s
		}
	}
	return words
}()

func sideOf(cell string) (side, bool) {
	s, known := sides[tabular.Fold(cell)]
	return s, known
}

func isSide(cell string) bool {
	_, known := sideOf(cell)
	return known
}

// isOrder reports whether a cell says buy or sell, rather than long or short.
func isOrder(cell string) bool {
	s, known := sideOf(cell)
	return known && !s.ofPosition
}

func effectOf(cell string) imports.Effect {
	switch tabular.Fold(cell) {
	case "o", "open", "opening", "toopen", "entry", "in":
		return imports.Opens
	case "c", "close", "closing", "toclose", "exit", "out":
		return imports.Closes
	}
	return imports.Either
}

func opposite(direction memory.Direction) memory.Direction {
	if direction == memory.Long {
		return memory.Short
	}
	return memory.Long
}

// signed is an amount as it counts for that direction.
func signed(amount decimal.Decimal, direction memory.Direction) decimal.Decimal {
	if direction == memory.Short {
		return amount.Neg()
	}
	return amount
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
