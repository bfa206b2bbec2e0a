package statement_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/imports"
)

// report makes a page with a row on each line from the second. Cells are parted by |.
func report(title string, rows ...string) string {
	page := "<html><title>" + title + "</title><table>"
	for _, row := range rows {
		page += "\n<tr><td>" + strings.ReplaceAll(row, "|", "</td><td>") + "</td></tr>"
	}
	return page + "</table></html>"
}

func mt4Report(account, closed, total, open string) string {
	return report("Statement", account, "Closed:", closed,
		"100|2026.03.01 08:00:00|balance|Deposit||||||||||1 000.00",
		"101|2026.03.02 09:00:00|buy|0.10|eurusd|1.08500|0.00000|0.00000|2026.03.02 11:00:00|1.08620|-1.00|0.00|-0.50|12.00",
		"102|2026.03.03 09:00:00|buy limit|0.10|eurusd|1.07000|0.00000|0.00000|2026.03.03 10:00:00|1.08000|cancelled",
		"||||||||||-1.00|0.00|-0.50|12.00", total+"||||||||||||10.50", "Open:", open,
		"103|2026.03.04 09:00:00|sell|0.20|usdjpy|150.000|0.000|0.000||149.000|0.00|0.00|0.00|134.00")
}

var mt4Skipped = []string{`5 "balance"`, `7 "buy limit"`, "8 outside"}

func mt5Deals(title, setting, headings string, totals ...string) string {
	return report(title, append([]string{"Expert:|Grid", setting, "Währung:|EUR", headings,
		"2026.03.01 00:00:00|1||balance|||||0.00|0.00|1 000.00|1 000.00|",
		"2026.03.02 09:00:00|2|EURUSD|buy|in|1|1.1000|2|-2.00|0.00|0.00|998.00|",
		"2026.03.02 10:00:00|3|EURUSD|buy|in|2|1.0900|3|-4.00|0.00|0.00|994.00|",
		"2026.03.02 11:00:00|4|EURUSD|sell|out|2|1.0950|4|-4.00|-1.00|100.00|1 089.00|",
		"2026.03.02 12:00:00|5|EURUSD|sell|in/out|3|1.0990|5|-6.00|0.00|-10.00|1 073.00|",
		"2026.03.02 13:00:00|6|EURUSD|buy|out|2|1.0980|6|-4.00|0.00|20.00|1 089.00|",
	}, totals...)...)
}

const germanDeals = "Zeit|Trade|Symbol|Typ|Richtung|Volumen|Preis|Auftrag|Kommission|Swap|Gewinn|Kontostand|Kommentar"

var (
	dealTrades = []string{"EURUSD long 2 1.09>1.095 = 91", "EURUSD long 1 1.1>1.099 = -18", "EURUSD short 2 1.099>1.098 = 16"}

	metaTraderExamples = map[string]example{
		"a MetaTrader 4 statement in UTF-16": {
			file: inUTF16(mt4Report("Account: 1|Name: BOB|Currency: USD|Leverage: 1:100",
				"Ticket|Open Time|Type|Size|Item|Price|S / L|T / P|Close Time|Price|Commission|Taxes|Swap|Profit", "Closed P/L:",
				"Ticket|Open Time|Type|Size|Item|Price|S / L|T / P||Price|Commission|Taxes|Swap|Profit")),
			about: "mt4_statement USD live reconciled", trades: []string{"EURUSD long 0.1 1.085>1.0862 = 10.5"}, open: 1, skipped: mt4Skipped,
		},
		"a broker's sum of the trades that it has archived, and the empty half of a hedge": {
			file: report("Statement", "Account: 1|Currency: USD", "Ticket|Open Time|Type|Size|Item|Price|S / L|T / P|Close Time|Price|Commission|Taxes|Swap|Profit",
				"100|2025.12.31 23:59:58|buy|0.01|profit|0.00000|0.00000|0.00000|2025.12.31 23:59:59|0.00000|-5.00|0.00|0.00|-100.00",
				"101|2026.03.02 09:00:00|buy|0.10|eurusd|1.08500|0.00000|0.00000|2026.03.02 11:00:00|1.08620|0.00|0.00|0.00|12.00",
				"102|2026.03.02 10:00:00|sell|0.00|eurusd|1.08620|0.00000|0.00000|2026.03.02 11:00:00|1.08620|0.00|0.00|0.00|0.00", "Closed P/L:|-93.00"),
			about: "mt4_statement USD live reconciled", trades: []string{"EURUSD long 0.1 1.085>1.0862 = 12"}, skipped: []string{"4 no prices", "6 size is 0"},
		},
		"a MetaTrader 4 statement on one line": {
			file: strings.ReplaceAll(mt4Report("Account: 1|Currency: USD",
				"Ticket|Open Time|Type|Size|Item|Price|S / L|T / P|Close Time|Price|Commission|Taxes|Swap|Profit", "Closed P/L:",
				"Ticket|Open Time|Type|Size|Item|Price|S / L|T / P||Price|Commission|Taxes|Swap|Profit"), "\n", ""),
			about: "mt4_statement USD live reconciled", trades: []string{"EURUSD long 0.1 1.085>1.0862 = 10.5"}, open: 1,
			skipped: []string{`4 "balance"`, `6 "buy limit"`, "7 outside"}, warning: "a row of its table",
		},
		"a MetaTrader 4 statement that the broker mails": {
			file: report("Statement", "A/C No: 1|Name: Bob", "Closed Transactions:",
				"Ticket|Open Time|Type|Lots|Item|Price|S / L|T / P|Close Time|Price|Commission|R/O Swap|Trade P/L",
				"101|2026.03.02 09:00|buy|0.10|eurusd|1.0850|0.0000|0.0000|2026.03.03 11:00|1.0862|-1.00|-0.50|12.00", "Closed Trade P/L:|10.50"),
			about: "mt4_statement USD live reconciled", trades: []string{"EURUSD long 0.1 1.085>1.0862 = 10.5"},
		},
		"a MetaTrader 5 statement that the broker mails": {
			file: report("Statement", "A/C No: 1|Name: Bob", "Deals:",
				"Open Time|Ticket|Type|Size|Item|Price|Order|Comment|Entry|Commission|Fee|Swap|Profit",
				"2026.03.02 09:00:00|2|buy|0.10|EURUSD|1.0850|2||in|-0.50|0.00|0.00|0.00",
				"2026.03.02 11:00:00|3|sell|0.10|EURUSD|1.0862|3||out|-0.50|0.00|-0.50|12.00", "Closed Trade P/L:|10.50"),
			about: "mt5_statement USD live reconciled", trades: []string{"EURUSD long 0.1 1.085>1.0862 = 10.5"},
		},
		"MetaTrader 4's history as a script writes it": {
			file: "Ticket,Open Time,Type,Size,Item,Price,S / L,T / P,Close Time,Price,Commissions,Swaps,Profit\n" +
				"1,2026.03.16 10:00:00,buy,1,EURUSD,1.085,0,0,2026.03.16 11:00:00,1.086,-7,-3,100\n",
			about: "mt4_statement USD live", trades: []string{"EURUSD long 1 1.085>1.086 = 90"},
		},
		"a MetaTrader 4 statement in Russian": {
			file: mt4Report("Счет: 1|Валюта: RUB",
				"Тикет|Время открытия|Тип|Объем|Символ|Цена|S / L|T / P|Время закрытия|Цена|Комиссия|Налоги|Своп|Прибыль", "Итого:",
				"Тикет|Время открытия|Тип|Объем|Символ|Цена|S / L|T / P||Цена|Комиссия|Налоги|Своп|Прибыль"),
			about: "mt4_statement RUB live reconciled", trades: []string{"EURUSD long 0.1 1.085>1.0862 = 10.5"}, open: 1, skipped: mt4Skipped,
		},
		"a MetaTrader 4 test in German, with a partial close": {
			file: report("Strategy Tester: Scalper", "Symbol|XAUUSD (Gold vs US Dollar)", "Nettoprofit gesamt|1.00|Bruttoprofit|4.00|Bruttoverlust|-3.00",
				"Nr.|Zeit|Typ|Ordernummer|Volumen|Preis|S / L|T / P|Gewinn|Kontostand",
				"1|2026.01.13 21:00|sell|1|0.03|4594.00|0.00|0.00||", "2|2026.01.13 21:00|modify|1|0.03|4594.00|4597.00|0.00||",
				"3|2026.01.13 21:05|close|1|0.02|4592.00|0.00|0.00|4.00|1004.00", "4|2026.01.13 21:05|sell|2|0.01|4594.00|0.00|0.00||",
				"5|2026.01.13 21:30|s/l|2|0.01|4597.00|4597.00|0.00|-3.00|1001.00"),
			about: "mt4_tester USD backtest reconciled", trades: []string{"XAUUSD short 0.02 4594>4592 = 4", "XAUUSD short 0.01 4594>4597 = -3"},
			skipped: []string{"3 outside", "6 closes nothing"},
		},
		"a MetaTrader 5 test in German, with overlapping positions and a reversal": {
			file:  mt5Deals("Strategietester", "Periode:|H1 (2026.03.01 - 2026.03.03)", germanDeals, "Netto:|89.00", "Gewinn:|107.00", "Verlust:|-18.00"),
			about: "mt5_tester EUR backtest reconciled", trades: dealTrades, skipped: []string{`6 "balance"`},
		},
		"MetaTrader 5 deals that miss their total": {
			file:    mt5Deals("History", "Company:|X", "Time|Deal|Symbol|Type|Direction|Volume|Price|Order|Commission|Swap|Profit|Balance|Comment", "Total Net Profit:|99.00"),
			answers: imports.Answers{Totals: imports.Ignore},
			about:   "mt5_statement EUR live", trades: dealTrades, skipped: []string{`6 "balance"`}, warning: "gives the total net profit as 99, and the rows that were read come to 89",
		},
		"MetaTrader 5 positions, one of them partly closed": {
			file: inUTF16(report("History", "Account:|1 (USD, Broker-Live, real, Hedge)",
				"Time|Position|Symbol|Type|Volume|Price|S / L|T / P|Time|Price|Commission|Swap|Profit",
				"2026.03.02 09:00:00|7|EURUSD|buy|0.1|1.085|||2026.03.02 11:00:00|1.0862|-1.00|-0.50|12.00",
				"2026.03.03 09:00:00|8|EURUSD|buy|0.1|1.085|||2026.03.03 11:00:00|1.0855|0.00|0.00|5.00",
				"Open Positions", "Time|Position|Symbol|Type|Volume|Price|S / L|T / P|Market Price|Swap|Profit|Comment",
				"2026.03.03 09:00:00|8|EURUSD|buy|0.4|1.085|||1.086|0.00|40.00|", "Total Net Profit:|15.50")),
			about: "mt5_statement USD live reconciled", trades: []string{"EURUSD long 0.1 1.085>1.0862 = 10.5"}, open: 1, skipped: []string{"5 partly closed"},
		},
	}
)

func TestMetaTraderReportsAreReadInAnyLanguage(t *testing.T) { checkAll(t, metaTraderExamples) }

func TestATestInPipsIsRefused(t *testing.T) {
	_, err := tryRead(t, mt5Deals("Strategy Tester Report", "Currency:|profit in pips", germanDeals), "", imports.Answers{})
	assert.ErrorContains(t, err, "in pips")
}

func TestAMangledHeadingIsNamed(t *testing.T) {
	const headings = "Ticket|Open Time|Type|Size|Item|Price|S / L|T / P|Close Time|Price|Commission|Taxes|Swap|Profit"
	for _, heading := range []string{"Size", "Item", "Open Time"} {
		mangled := strings.Replace(headings, heading, "Xyz", 1)
		_, err := tryRead(t, mt4Report("Account: 1|Currency: USD", mangled, "Closed P/L:", headings), "", imports.Answers{})
		assert.ErrorContains(t, err, "headings on line 4 lack "+heading)
	}
}

func TestNoMangledHeadingIsReportedAsColumnZero(t *testing.T) {
	words := regexp.MustCompile(`[A-Za-z]{3,}`)
	for _, examples := range []map[string]example{platformExamples, metaTraderExamples} {
		for name, e := range examples {
			for _, word := range words.FindAllStringIndex(e.file, 120) {
				s, err := tryRead(t, e.file[:word[0]]+"Xyz"+e.file[word[1]:], "", e.answers)
				if err == nil {
					assert.NotContains(t, fmt.Sprint(s.Skipped), "#0", name)
				} else {
					assert.NotContains(t, err.Error(), "#0:", name)
				}
			}
		}
	}
}
