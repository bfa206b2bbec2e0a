package statement_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
)

func zipped(namesAndContents ...string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(namesAndContents); i += 2 {
		member, _ := archive.Create(namesAndContents[i])
		_, _ = member.Write([]byte(namesAndContents[i+1]))
	}
	_ = archive.Close()
	return packed.String()
}

const (
	tradovatePerformance = `symbol,_tickSize,buyFillId,sellFillId,qty,buyPrice,sellPrice,pnl,boughtTimestamp,soldTimestamp,duration
MNQM6,0.25,912,908,2,21005.00,21000.00,$(20.00),04/09/2026 09:30:00,04/09/2026 09:30:00,0sec
`
	tradovatePositions = `Position ID,Timestamp,Trade Date,Net Pos,Account,Contract,Product,Pair ID,Buy Fill ID,Sell Fill ID,Paired Qty,Buy Price,Sell Price,P/L,Currency,Bought Timestamp,Sold Timestamp
900,04/09/2026 17:14:44,2026-04-09,0,A1,MNQM6,MNQ,913,912,908,2,21005.00,21000.00,-20.00,USD,04/09/2026 08:30:00,04/09/2026 08:30:00
`
	binanceSpot = "\ufeff" + `Date(UTC),Pair,Side,Price,Executed,Amount,Fee
2026-03-04 10:00:00,ETHUSDT,SELL,2000,1ETH,"2,000USDT",2USDT
2026-03-03 10:00:00,1INCHUSDT,SELL,0.6,"1,998.001INCH",1198.8USDT,0.002BNB
2026-03-02 10:00:00,1INCHUSDT,BUY,0.5,"2,000.001INCH",1000USDT,2.001INCH
`
	freqtradeResult = `{"strategy": {"Dip": {"profit_total_abs": 1.5, "total_trades": 1, "sortino": -Infinity, "left_open_trades": [], "trades": [
{"pair": "ETH/USDT:USDT", "is_short": true, "amount": 0.1, "open_rate": 2500, "close_rate": 2480, "profit_abs": 1.5, "is_open": false,
 "open_date": "2026-03-03 09:00:00+00:00", "close_date": "2026-03-03 10:00:00+00:00", "orders": [{"amount": 0.1}]}]}}}`
)

var platformExamples = map[string]example{
	"QuantConnect trades": {
		file: `Entry Time,Symbols,Exit Time,Direction,Entry Price,Exit Price,Quantity,P&L,Fees,Drawdown,IsWin,Order Ids
2026-03-02T15:00:00Z,SPY,2026-03-03T15:00:00Z,Buy,100,106,1,6,10,0,1,"1,2"
2026-03-04T15:00:00Z,"SPY   260320P00471000",2026-03-05T15:00:00Z,Sell,1,11,1,"-1,000",10,0,0,"3,4"
`,
		about: "quantconnect_trades USD backtest", trades: []string{"SPY long 1 100>106 = -4", "SPY 260320P00471000 short 1 1>11 = -1010"},
	},
	"QuantConnect orders": {
		file: `Time,Symbol,Price,Quantity,Type,Status,Value,Tag 
2026-03-02T15:00:00Z,SPY   260320P00471000,1.5,-2,,Filled,-3,sold, at last 
2026-03-02T16:00:00Z,ES20H26,5000,1,Market,Filled,5000, 
2026-03-02T17:00:00Z,ES20H26,0,-1,Limit,Canceled,0, 
2026-03-02T18:00:00Z,ES20H26,5001,-1,Market,Filled,-5001, 
2026-03-21T04:00:00Z,SPY   260320P00471000,471,2,Option Exercise,Filled,942,OTM 
`,
		about: "quantconnect_orders USD backtest", trades: []string{"ES20H26 long 1 5000>5001 = 50", "SPY 260320P00471000 short 2 1.5>0 = 300"}, skipped: []string{"4 not filled"},
	},
	"TradingView, exit first, with an open trade": {
		file: "\ufeff" + `Trade #,Type,Date and time,Signal,Price USDT,Size (qty),Size (value),Net P&L USD,Net P&L %,Cumulative P&L USD,Cumulative P&L %
1,Exit long,2026-03-31 09:45,TP,98,2,200,−4.5,−2,−4.5,−0.1
1,Entry long,2026-03-31 08:45,Go,100,2,200,−4.5,−2,−4.5,−0.1
2,Exit short,2026-04-02 09:45,Open,90,2,200,20,10,15.5,0.1
2,Entry short,2026-04-01 08:45,Go,100,2,200,20,10,15.5,0.1
`,
		answers: imports.Answers{Filename: "My_Plan_BINANCE_SOLUSDT_2026-04-02.csv"}, about: "tradingview USD backtest reconciled",
		trades: []string{"SOLUSDT long 2 100>98 = -4.5"}, open: 1, skipped: []string{"4 still open"}, firstExit: "2026-03-31T09:45:00Z",
	},
	"QuantConnect's JSON results": {
		file: `{"orders": {"1": {"symbol": {"value": "SPY"}, "time": "2026-03-02T15:00:00Z", "price": 500, "quantity": -10}}, "totalPerformance": {"closedTrades": [
{"symbols": [{"value": "SPY", "id": "SPY R7"}], "entryTime": "2026-03-02T15:00:00Z", "entryPrice": 500, "direction": 1, "quantity": 10,
 "exitTime": "2026-03-03T15:00:00Z", "exitPrice": 498, "profitLoss": 20, "totalFees": 2, "mae": -3}]}}`,
		about: "quantconnect_trades USD backtest", trades: []string{"SPY short 10 500>498 = 18"},
	},
	"TradingView's paper account": {
		file: `Symbol,Trade number,Type,Date and time,Order ID,Signal,Price,Size (qty),Size (value),Net PnL USD,Return %,Commission USD,Cumulative PnL USD,Cumulative PnL %
NYSE:ABC,1,Exit long,"Mar 2, 2026, 15:59",12,12,52,10,500,19,4,1,19,0.1
NYSE:ABC,1,Entry long,"Mar 2, 2026, 15:42",11,11,50,10,500,19,4,1,19,0.1
OANDA:XAUUSD,2,Exit short,"Mar 3, 2026, 10:00",14,14,2045,1,2040,-5,-0.2,0,14,0.1
OANDA:XAUUSD,2,Entry short,"Mar 3, 2026, 09:00",13,13,2040,1,2040,-5,-0.2,0,14,0.1
`,
		about: "tradingview USD paper reconciled", trades: []string{"ABC long 10 50>52 = 19", "XAUUSD short 1 2040>2045 = -5"},
	},
	"TradingView's paper account in Portuguese": {
		file: `Símbolo,Número da negociação,Tipo,Data e hora,ID da ordem,Sinal,Preço,Tamanho (qtd),Tamanho (valor),L&P líquido USD,Retorno %,Comissão USD,L&P acumulado USD,L&P acumulado %
NYSE:ABC,1,Saída long,"2 de mar. de 2026, 15:59",12,12,52,10,500,19,4,1,19,0.1
NYSE:ABC,1,Entrada long,"2 de mar. de 2026, 15:42",11,11,50,10,500,19,4,1,19,0.1
`,
		about: "tradingview USD paper reconciled", trades: []string{"ABC long 10 50>52 = 19"}, firstExit: "2026-03-02T15:59:00Z",
	},
	"TradingView in French, with an open trade": {
		file: `Numéro de trade,Type,Date et heure,Signal,Prix USD,Taille (qté),Taille (valeur),P&L net USD,Retour %,Commission USD,P&L cumulé USD,P&L cumulé %
1,Sortir du short,2026-03-03 04:00,L,48,10,500,19,4,1,19,0.1
1,Entrer short,2026-03-02 20:00,S,50,10,500,19,4,1,19,0.1
2,Sortir du long,Ouverture,Ouverture,—,10,480,7,1,0,26,0.2
2,Entrer long,2026-03-03 04:00,L,48,10,480,7,1,0,26,0.2
`,
		about: "tradingview USD backtest reconciled", trades: []string{"UNKNOWN short 10 50>48 = 19"}, open: 1, skipped: []string{"4 still open"},
	},
	"TradingView, older and in Chinese, with a row missing": {
		file: `交易 #,类型,信号,日期/时间,价格 USDT,合约,获利 USDT,获利 %,累计获利 USDT,累计获利 %,交易获利 USDT,交易获利 %
2,空头进场,S,2026-03-05 08:00,9,1,5,1,8,1,7,1
1,空头出场,X,2026-03-04 08:00,7,1,3,1,3,1,9,1
1,空头进场,S,2026-03-03 08:00,10,1,3,1,3,1,9,1
`,
		answers: skipBad, about: "tradingview USDT backtest", trades: []string{"UNKNOWN short 1 10>7 = 3"}, skipped: []string{"2 other row"}, warning: "set the symbol",
	},
	"freqtrade's zip": {
		file:  zipped("result.json", freqtradeResult, "result_config.json", `{"stake_currency": "USDT"}`, "result_Dip.py", `"""A strategy`),
		about: "freqtrade USDT backtest reconciled", trades: []string{"ETH/USDT:USDT short 0.1 2500>2480 = 1.5"},
	},
	"Tradovate Performance": {
		file: tradovatePerformance, about: "tradovate USD live", trades: []string{"MNQM6 short 2 21000>21005 = -20"}, firstExit: "2026-04-09T09:30:00Z", warning: "no fees",
	},
	"Tradovate Position History": {file: tradovatePositions, about: "tradovate USD live", trades: []string{"MNQM6 short 2 21000>21005 = -20"}},
	"Binance spot, with fees in the coin and in BNB": {
		file: binanceSpot, answers: imports.Answers{Rate: "BNB=0"}, about: "binance USDT live", trades: []string{"1INCHUSDT long 1998 0.5>0.6 = 198.8"},
		skipped: []string{"2 that no fill opened"},
	},
	"Binance spot, with a rate for BNB": {
		file: binanceSpot, answers: imports.Answers{Rate: "BNB=600", Spelling: imports.Spelling{Timezone: "Asia/Tokyo"}},
		about: "binance USDT live", trades: []string{"1INCHUSDT long 1998 0.5>0.6 = 197.6"}, skipped: []string{"2 no fill opened"}, firstExit: "2026-03-03T10:00:00Z",
	},
	"Binance spot, translated, with short years and the zone in its name": {
		file:    "Hora,Par,Lado,Precio,Ejecutado,Importe,Tarifa\n26-03-04 10:00:00,OPEUR,SELL,3,1OP,3EUR,0.1EUR\n26-03-03 10:00:00,OPEUR,BUY,2,1OP,2EUR,0.1EUR\n",
		answers: imports.Answers{Filename: "Binance-Spot-Trade-History-202603230406(UTC--6)_abcd.csv"},
		about:   "binance EUR live", trades: []string{"OPEUR long 1 2>3 = 0.8"}, firstExit: "2026-03-04T16:00:00Z",
	},
	"Binance futures": {
		file: `Date(UTC),Symbol,Side,Price,Quantity,Amount,Fee,Realized Profit
2026-03-03 11:30:00,ETHUSDT,BUY,2950,1,2950,1.475 USDT,50.00 USDT
2026-03-03 09:00:00,ETHUSDT,SELL,3000,1,3000,1.5 USDT,0
2026-03-02 14:00:45,BTCUSDT,SELL,61000,0.1,6100,3.05 USDT,90
2026-03-02 14:00:45,BTCUSD_PERP,SELL,50000,1,0.002,0.0001 BTC,0
`,
		answers: oneCurrency, about: "binance USDT live", trades: []string{"BTCUSDT long 0.1 60100>61000 = 86.95", "ETHUSDT short 1 3000>2950 = 47.025"}, skipped: []string{"5 it is in BTC"},
	},
	"Binance futures, opened and closed in one second": {
		file: `Date(UTC),Symbol,Side,Price,Quantity,Amount,Fee,Realized Profit
2026-03-03 09:00:00,ETHUSDT,BUY,2950,1,2950,1.475 USDT,50.00 USDT
2026-03-03 09:00:00,ETHUSDT,SELL,3000,1,3000,1.5 USDT,0
`,
		about: "binance USDT live reconciled", trades: []string{"ETHUSDT short 1 3000>2950 = 47.025"},
	},
	"Flex XML, with an expiry, a cancellation and a split": {
		file: `<FlexQueryResponse><FlexStatements><FlexStatement accountId="U1"><Trades>
<Trade currency="USD" assetCategory="OPT" symbol="AA    260717C00054000" multiplier="100" tradeID="1" dateTime="20260716;100000" quantity="2" tradePrice="0.16" ibCommission="-1" openCloseIndicator="O" fifoPnlRealized="0"/>
<Trade currency="USD" assetCategory="OPT" symbol="AA    260717C00054000" multiplier="100" tradeID="2" dateTime="20260717;162000" quantity="-2" tradePrice="0" ibCommission="0" openCloseIndicator="C" notes="Ep" fifoPnlRealized="-33"/>
<Order currency="USD" assetCategory="STK" symbol="XYZ" dateTime="20260716;100000" quantity="5" tradePrice="10" ibCommission="-1"/>
<Trade currency="USD" assetCategory="STK" symbol="XYZ" tradeID="3" dateTime="20260716;100000" quantity="5" tradePrice="10" ibCommission="-1"/>
<Trade currency="USD" assetCategory="STK" symbol="XYZ" origTradeID="3" transactionType="TradeCancel" dateTime="20260716;100000" quantity="-5" tradePrice="10" ibCommission="1"/>
<Trade currency="USD" assetCategory="STK" symbol="SPL" tradeID="4" dateTime="20260716;100000" quantity="5" tradePrice="10" ibCommission="-1"/>
</Trades><CorporateActions><CorporateAction currency="USD" symbol="SPL" description="SPL(US01) SPLIT 10 FOR 1 (SPL, SPL INC, US01)" dateTime="20260717;202500" quantity="45"/></CorporateActions></FlexStatement></FlexStatements></FlexQueryResponse>`,
		about: "ibkr USD live reconciled", trades: []string{"AA 260717C00054000 long 2 0.16>0 = -33"}, skipped: []string{"5 broker cancelled", "6 cancels a trade"}, open: 1,
	},
	"Flex CSV, with its markers and a closed lot": {
		file: `"BOF","U1","trades","1","20260501"
"BOS","TRNT","Trades; trade date basis"
"ClientAccountID","CurrencyPrimary","AssetClass","Symbol","Multiplier","TradeDate","TradeTime","Quantity","TradePrice","IBCommission","LevelOfDetail"
"DU1","USD","FUT","ESM6","50","20260501","093000","-1","5000","-2","EXECUTION"
"DU1","USD","FUT","ESM6","50","20260501","101500","1","4990","-2","EXECUTION"
"DU1","USD","FUT","ESM6","50","20260501","101500","-1","5000","","CLOSED_LOT"
"EOS","TRNT","3","0"
`,
		about: "ibkr USD paper", trades: []string{"ESM6 short 1 5000>4990 = 496"}, firstExit: "2026-05-01T10:15:00Z", skipped: []string{"1 outside", "6 repeats", "7 outside"},
	},
	"an Interactive Brokers activity statement": {
		file: `Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Proceeds,Comm/Fee,Realized P/L,Code
Trades,Data,Order,Equity and Index Options,USD,SPY 20MAR26 500 P,"2026-03-02, 09:30:00",-1,2,200,-1,0,O
Trades,Data,Order,Equity and Index Options,USD,SPY 20MAR26 500 P,"2026-03-03, 09:30:00",1,1.5,-150,-1,48,C
Trades,SubTotal,,Equity and Index Options,USD,SPY 20MAR26 500 P,,0,,50,-2,48,
Dividends,Header,Currency,Date,Description,Amount
Dividends,Data,USD,2026-03-04,Cash,5
`,
		about: "ibkr USD live reconciled", trades: []string{"SPY 20MAR26 500 P short 1 2>1.5 = 48"}, skipped: []string{"4 sums up", "6 outside"},
	},
	"an activity statement of a paper account, with a cancelled trade": {
		file: `Account Information,Header,Field Name,Field Value
Account Information,Data,Account,DU1234567
Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Proceeds,Comm/Fee,Code
Trades,Data,Order,Stocks,USD,ABC,"2026-03-02, 09:30:00",10,4,-40,-1,O
Trades,Data,Order,Stocks,USD,ABC,"2026-03-02, 09:30:00",-10,4,40,1,Ca
Trades,Data,Order,Stocks,USD,ABC,"2026-03-02, 09:31:00",10,5,-50,-1,O
Trades,Data,Order,Stocks,USD,ABC,"2026-03-03, 09:30:00",-10,6,60,-1,C
`,
		about: "ibkr USD paper", trades: []string{"ABC long 10 5>6 = 8"}, skipped: []string{"4 broker cancelled", "5 cancels a trade"},
	},
	"Binance in French, with each order's number": {
		file: "N° de commande,Durée,Paire,Côté,Prix,Exécuté,Montant,Frais\n" +
			"2,2026-03-03 10:00:00,BTCEUR,SELL,40000,0.1BTC,4000EUR,4EUR\n1,2026-03-02 10:00:00,BTCEUR,BUY,30000,0.1BTC,3000EUR,3EUR\n",
		about: "binance EUR live", trades: []string{"BTCEUR long 0.1 30000>40000 = 993"},
	},
	"thinkorswim, with a spread, an expiry and a bond future": {
		file: `Account Statement for 1 (margin) since 3/2/26 through 3/11/26

Cash Balance
DATE,TIME,TYPE,REF #,DESCRIPTION,Misc Fees,Commissions & Fees,AMOUNT,BALANCE
3/10/26,09:52:15,TRD,="1",SOLD -1 VERTICAL MSFT 100 (Weeklys) 10 MAR 26 410/405 PUT @2.10 CBOE,-0.04,-1.30,210.00,"1,208.66"
3/10/26,10:06:41,TRD,="2",BOT +1 MSFT 100 (Weeklys) 10 MAR 26 410 PUT @.50 CBOE,,-0.65,-50.00,"1,158.01"
3/11/26,01:00:00,RAD,="3",REMOVAL OF OPTION DUE TO EXPIRATION -1 MSFT 100 (Weeklys) 10 MAR 26 405 PUT,,,,"1,158.01"
,,,,TOTAL,($0.04),($1.95),$160.00,"$1,158.01"

Futures Statements
Trade Date,Exec Date,Exec Time,Type,Ref #,Description,Misc Fees,Commissions & Fees,Amount,Balance
3/2/26,3/2/26,09:00:00,TRD,4,BOT +1 /ZNM26:XCBT @110'160,-1,-2,--,997.00
3/2/26,3/2/26,09:30:00,TRD,5,SOLD -1 /ZNM26:XCBT @110'165,-1,-2,15.63,"1,009.63"

Account Trade History
,Exec Time,Spread,Side,Qty,Pos Effect,Symbol,Exp,Strike,Type,Price,Net Price,Order Type
,3/10/26 10:06:41,SINGLE,BUY,+1,TO CLOSE,MSFT,10-Mar-26,410,PUT,.50,.50,LMT
,3/10/26 09:52:14,VERTICAL,SELL,-1,TO OPEN,MSFT,10 MAR 26,410,PUT,4.60,2.10,LMT
,,,BUY,+1,TO OPEN,MSFT,10 MAR 26,405,PUT,2.50,CREDIT,
,3/2/26 09:30:00,FUTURE,SELL,-1,TO CLOSE,/ZNM26,JUN 26,,FUTURE,110'165,110'165,LMT
,3/2/26 09:00:00,FUTURE,BUY,+1,TO OPEN,/ZNM26,JUN 26,,FUTURE,110'160,110'160,LMT
`,
		about: "thinkorswim USD live reconciled", firstExit: "2026-03-02T09:30:00Z",
		trades: []string{"/ZNM26 long 1 110.5>110.515625 = 9.625", "MSFT 2026-03-10 410 PUT short 1 4.6>0.5 = 408.68", "MSFT 2026-03-10 405 PUT long 1 2.5>0 = -250.67"},
	},
}

func TestPlatformsExportsAreRead(t *testing.T) { checkAll(t, platformExamples) }

func TestTradovatesTwoReportsKnowTheSameTradeInAnyZone(t *testing.T) {
	_, performance := read(t, tradovatePerformance, imports.Answers{})
	_, positions := read(t, tradovatePositions, imports.Answers{})
	assert.Equal(t, keysOf(performance), keysOf(positions))
}

func database(t *testing.T, sql string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.db")
	db, err := sqlite3.Open(path)
	require.NoError(t, err)
	require.NoError(t, db.Exec(sql))
	require.NoError(t, db.Close())
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestAFreqtradeDryRunsDatabaseHasPaperTrades(t *testing.T) {
	example{
		file: database(t, `CREATE TABLE trades (pair, is_open, amount, open_rate, close_rate, open_date, close_date, close_profit_abs, stake_currency);
			INSERT INTO trades VALUES ('BTC/USD', 0, 0.5, 100.125, 110, '2026-03-02 10:00:00.123456', '2026-03-03 10:00:00.000000', 4.8, 'USD'),
				('BTC/USD', 1, 0.5, 100, NULL, '2026-03-04 10:00:00', NULL, NULL, 'USD');
			CREATE TABLE orders (order_id); INSERT INTO orders VALUES ('dry_run_buy_1')`),
		about: "freqtrade USD paper", trades: []string{"BTC/USD long 0.5 100.125>110 = 4.8"}, open: 1,
	}.check(t)
}

func TestATradeMemoryDatabaseGivesItsTradesAndPlans(t *testing.T) {
	file := database(t, `
		CREATE TABLE episodic_memory (id, timestamp, context_json, context_regime, context_atr_d1 REAL, strategy, direction, entry_price REAL, lot_size REAL, exit_price REAL, pnl REAL, pnl_r REAL, reflection, confidence REAL, tags);
		INSERT INTO episodic_memory VALUES
			('both', '2026-03-02T10:00:00+00:00', '{"symbol": "XAUUSD"}', 'Trending Up', 30, 'Breakout', 'long', 2400, NULL, 2412, 120, 1.2, 'Held well', 0.8, '["fomc"]'),
			('episode', '2026-03-03T10:00:00', '{"symbol": "eurusd", "description": "quiet"}', NULL, NULL, 'Fade', 'SHORT', 1.085, 0.1, 1.086, -10, NULL, NULL, 7, NULL);
		CREATE TABLE trade_records (id, timestamp, symbol, direction, lot_size REAL, strategy, confidence REAL, reasoning, market_context, exit_timestamp, exit_price REAL, pnl REAL, pnl_r REAL, lessons, tags, tenant_id);
		INSERT INTO trade_records VALUES
			('both', '2026-03-02T10:00:00+00:00', 'XAUUSD', 'long', 0, 'Breakout', 0.8, 'FOMC spike', '{"entry_price": 2400.0}', NULL, 2412, 120, 1.2, 'Held well', '[]', NULL),
			('open', '2026-03-04T10:00:00Z', 'XAUUSD', 'long', 1, 'Breakout', 0.5, '', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
			('nonsense', 'yesterday', 'XAUUSD', 'long', 1, 'Breakout', 0.5, '', '{}', NULL, 1, 1, NULL, NULL, NULL, NULL),
			('record', '2026-03-05T10:00:00Z', 'XAUUSD', 'short', 2, 'Fade', 0.5, '', '{"price": 2410}', '2026-03-05T11:00:00Z', 2400, 20, NULL, NULL, NULL, NULL);
		CREATE TABLE prospective_memory (id, trigger_type, trigger_condition, planned_action, status, priority REAL, expiry, reasoning, triggered_at, created_at);
		INSERT INTO prospective_memory VALUES
			('plan-1', 'market_condition', '{"regime": "volatile"}', '{"type": "skip_trade"}', 'active', 0.9, '2026-04-01T00:00:00+00:00', 'Whipsaw', NULL, '2026-03-02T00:00:00+00:00'),
			('plan-2', 'market_condition', '"soon"', '{}', 'active', 0.5, NULL, '', NULL, '2026-03-02T00:00:00+00:00')`)
	example{
		file: file, answers: skipBad, about: "tradememory USD live", open: 1, warning: "confidence",
		trades:  []string{"XAUUSD long <nil> 2400>2412 = 120", "XAUUSD short 2 2410>2400 = 20", "EURUSD short 0.1 1.085>1.086 = -10"},
		skipped: []string{`2 trade "open": the position is still open`, `2 plan "plan-2"`, `3 "yesterday" is not a date`},
	}.check(t)

	s, _ := read(t, file, skipBad)
	both := s.Trades[0]
	assert.Equal(t, []any{"both", "Breakout", "trending_up", "FOMC spike", "Held well", 0.8, 1.2, 30.0, []string{"fomc"}},
		[]any{both.Ref, both.Strategy, both.Regime, both.MarketContext, both.Reflection, both.Confidence, *both.PnLR, *both.ATRD1, both.Tags})
	assert.Equal(t, "3600", s.Trades[1].Hold().String())
	require.Len(t, s.Plans, 1)
	assert.Equal(t, []string{"plan-1", `{"regime": "volatile"}`, "0.9", "2026-04-01"},
		[]string{s.Plans[0].Ref, s.Plans[0].Condition, s.Plans[0].Priority.String(), s.Plans[0].ExpiresAt.Format("2006-01-02")})
}
