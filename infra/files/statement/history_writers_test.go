package statement_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

const usDate, usTime = "01/02/2006", "01/02/2006 15:04:05"

var (
	shares           = []string{"ABC", "XYZ"}
	sharesAndOptions = []string{"ABC", "XYZ", option}
	perpetuals       = []string{"ETHUSDT", "SOLUSDT"}
)

func (e event) side() string    { return either(e.buys(), "Buy", "Sell") }
func (e event) effect() string  { return either(e.opens(), "Open", "Close") }
func (e event) holding() string { return either(e.buys() == e.opens(), "Long", "Short") }
func (e event) clock() string   { return e.at.Format(time.DateTime) }

// named is the symbol, or the platform's spelling of the option.
func (e event) named(spelling string) string { return either(e.isOption(), spelling, e.symbol) }

func dollars(amount decimal.Decimal) string {
	return either(amount.IsNegative(), "-$", "$") + amount.Abs().StringFixed(2)
}

func bracketed(amount decimal.Decimal) string {
	return either(amount.IsNegative(), "("+dollars(amount.Neg())+")", dollars(amount))
}

// closed makes a writer's row of each closing event, which pays the fees of the whole trade.
func closed(row func(e event, fees decimal.Decimal) string) func(event) string {
	return func(e event) string {
		if e.opens() {
			return ""
		}
		return row(e, e.fee.Add(e.entryFee))
	}
}

var writers = map[string]writer{
	"tastytrade": {
		header:  "Date,Type,Sub Type,Action,Symbol,Instrument Type,Description,Value,Quantity,Average Price,Commissions,Fees,Multiplier,Root Symbol,Underlying Symbol,Expiration Date,Strike Price,Call or Put,Order #,Currency",
		symbols: sharesAndOptions, shorts: true, fees: true, splits: true, newestFirst: true,
		row: func(e event) string {
			row := func(kind, detail, action string, value, size decimal.Decimal) string {
				return line(e.at.Format("2006-01-02T15:04:05-0700"), kind, detail, strings.ToUpper(strings.ReplaceAll(action, " ", "_")), e.named("ABC   250620C00050000"),
					either(e.isOption(), "Equity Option", "Equity"), "", value, size, value.Div(size), e.fee.Neg(), "0.00") +
					either(e.isOption(), ",100,ABC,ABC,6/20/25,50,CALL,,USD", ",,,,,,,,USD")
			}
			switch cost := decimal.NewFromInt(840); e.kind {
			case expired:
				return row("Receive Deliver", "Expiration", "", decimal.Zero, e.size.Abs())
			case split:
				return row("Receive Deliver", "Forward Split", "Buy to Open", cost.Neg(), e.held.Add(e.size)) + "\n" + row("Receive Deliver", "Forward Split", "Sell to Close", cost, e.held)
			default:
				return row("Trade", e.side()+" to "+e.effect(), e.side()+" to "+e.effect(), e.value(), e.size.Abs())
			}
		},
	},
	"Robinhood": {
		header:  "Activity Date,Process Date,Settle Date,Instrument,Description,Trans Code,Quantity,Price,Amount",
		symbols: sharesAndOptions, fees: true, splits: true, newestFirst: true,
		row: func(e event) string {
			day, description := e.at.Format("1/2/2006"), e.named("ABC 6/20/2025 Call $50.00")
			switch e.kind {
			case expired:
				return line(day, day, day, "ABC", "Option Expiration for "+description, "OEXP", e.held.String()+"S", "", "")
			case split:
				return line(day, day, day, e.symbol, description, "SPL", e.size, "", "")
			default:
				return line(day, day, day, e.named("ABC"), description, either(e.isOption(), either(e.buys(), "BTO", "STC"), e.side()), e.size.Abs(), dollars(e.price), bracketed(e.cash()))
			}
		},
	},
	"Webull": {
		header:  "Name,Symbol,Side,Status,Filled,Total Qty,Price,Avg Price,Time-in-Force,Placed Time,Filled Time",
		symbols: shares, shorts: true, newestFirst: true,
		row: func(e event) string {
			at := e.at.Format(usTime) + " EDT"
			return line("A company", e.symbol, either(e.opens() && !e.buys(), "Short", e.side()), "Filled", e.size.Abs(), e.size.Abs(), "@"+e.price.String(), e.price, "DAY", at, at)
		},
	},
	"Schwab": {
		header:  "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount",
		symbols: sharesAndOptions, shorts: true, fees: true, splits: true, newestFirst: true,
		row: func(e event) string {
			day, symbol := e.at.Format(usDate), e.named("ABC 06/20/2025 50.00 C")
			switch e.kind {
			case expired:
				return line("06/23/2025 as of "+day, "Expired", symbol, "CALL ABC INC $50 EXP 06/20/25", e.size, "", "", "")
			case split:
				return line(day, "Stock Split", symbol, "A COMPANY", e.size, "$50.00", "", "")
			default:
				action := either(e.isOption(), e.side()+" to "+e.effect(), either(e.opens() && !e.buys(), "Sell Short", e.side()))
				return line(day, action, symbol, "A COMPANY", e.size.Abs(), dollars(e.price), dollars(e.fee), dollars(e.cash()))
			}
		},
	},
	"Coinbase's fills": {
		header:  "portfolio,trade id,product,side,created at,size,size unit,price,fee,total,price/fee/total unit",
		symbols: []string{"SOL", "LTC"}, fees: true,
		row: func(e event) string {
			return line("default", e.id, e.symbol+"-USD", strings.ToUpper(e.side()), e.at.Format(time.RFC3339), e.size.Abs(), e.symbol, e.price, e.fee, e.cash(), "USD")
		},
	},
	"Coinbase's transactions": {
		header:  "ID,Timestamp,Transaction Type,Asset,Quantity Transacted,Price Currency,Price at Transaction,Subtotal,Total (inclusive of fees and/or spread),Fees and/or Spread,Notes",
		symbols: []string{"SOL", "BTC"}, fees: true, newestFirst: true,
		row: func(e event) string {
			return line(fmt.Sprintf("a%x", e.id), e.clock()+" UTC", "Advanced Trade "+e.side(), e.symbol, e.size, "USD", dollars(e.price), dollars(e.value().Neg()), dollars(e.cash().Neg()), dollars(e.fee), "")
		},
	},
	"Kraken": {
		header:  "txid,ordertxid,pair,time,type,ordertype,price,cost,fee,vol,margin,misc,ledgers",
		symbols: []string{"XXBTZEUR", "SOLEUR"}, currency: "EUR", fees: true,
		row: func(e event) string {
			return line(fmt.Sprint("T", e.id), "O1", e.symbol, e.clock()+".1234", strings.ToLower(e.side()), "limit", e.price, e.value().Abs(), e.fee, e.size.Abs(), "0.00000", "", "L1,L2")
		},
	},
	"Kraken's ledger": {
		header:  "txid,refid,time,type,subtype,aclass,asset,amount,fee,balance",
		symbols: []string{"XXBT", "SOL"}, currency: "EUR", fees: true,
		row: func(e event) string {
			return line(fmt.Sprint("LA", e.id), fmt.Sprint("T", e.id), e.clock(), "trade", "", "currency", "ZEUR", e.value(), e.fee, 0) + "\n" +
				line(fmt.Sprint("LB", e.id), fmt.Sprint("T", e.id), e.clock(), "trade", "", "currency", e.symbol, e.size, 0, 0)
		},
	},
	"Fidelity": {
		header:  "Run Date,Action,Symbol,Description,Type,Quantity,Price ($),Commission ($),Fees ($),Amount ($),Settlement Date",
		symbols: sharesAndOptions, fees: true, splits: true, newestFirst: true,
		row: func(e event) string {
			switch day, symbol := e.at.Format(usDate), e.named("-ABC250620C50"); e.kind {
			case expired:
				return line(day, "EXPIRED CALL (ABC) as of 06/20/2025", symbol, "", "Margin", e.size, "", "", "", "", "")
			case split:
				return line(day, "DISTRIBUTION (Cash)", symbol, "", "Shares", e.size, "", "", "", 840, "")
			default:
				return line(day, either(e.buys(), "YOU BOUGHT", "YOU SOLD")+" (Cash)", symbol, "", "Cash", e.size, e.price, "", e.fee, e.cash(), day)
			}
		},
	},
	"eToro": {
		header:  "Position ID,Action,Amount,Units,Open Date,Close Date,Spread,Profit,Open Rate,Close Rate,Rollover Fees and Dividends,Type",
		symbols: shares, shorts: true, fees: true, whole: true, newestFirst: true,
		row: closed(func(e event, fees decimal.Decimal) string {
			const layout = "02/01/2006 15:04:05"
			return line(e.id, either(e.buys(), "Sell ", "Buy ")+e.symbol, 100, e.size.Abs(), e.entryAt.Format(layout), e.at.Format(layout), "0.05", e.result(), e.entry, e.price, fees.Neg(), "CFD")
		}),
	},
	"Bybit's closed P&L": {
		header:  "Contracts,Closing Direction,Qty,Entry Price,Exit Price,Closed P&L,Exit Type,Trade Time(UTC+0)",
		symbols: perpetuals, shorts: true, fees: true, whole: true, newestFirst: true,
		row: closed(func(e event, fees decimal.Decimal) string {
			return line(e.symbol, strings.ToUpper(e.side()), e.size.Abs(), e.entry, e.price, e.result().Sub(fees), "Trade", e.clock())
		}),
	},
	"Bybit's trades": {
		header:  "Contracts,Order No.,Direction,Order Type,Filled Qty,Filled Price,Order Price,Filled Type,Trading Fee Rate,Fees Paid,Trasaction ID,Transaction Time(UTC+0)",
		symbols: perpetuals, shorts: true, fees: true, funding: true, newestFirst: true,
		row: func(e event) string {
			if e.kind == funded {
				return line(e.symbol, "o1", either(e.held.IsPositive(), "Buy", "Sell"), "--", e.held.Abs(), e.price, 0, "Funding", "0.0001", e.fee, e.id, e.clock())
			}
			return line(e.symbol, "o1", e.side(), "Market", e.size.Abs(), e.price, 0, "Trade", "0.00055", e.fee, e.id, e.clock())
		},
	},
	"Bybit's transaction log": {
		header:  "Currency,Contract,Type,Direction,Quantity,Position,Filled Price,Funding,Fee Paid,Cash Flow,Change,Wallet Balance,Action,OrderId,TradeId,Time",
		symbols: perpetuals, currency: "USDT", shorts: true, fees: true, funding: true, newestFirst: true,
		row: func(e event) string {
			if e.kind == funded {
				return line("USDT", e.symbol, "SETTLEMENT", either(e.held.IsPositive(), "BUY", "SELL"), e.held.Abs(), e.held, e.price, e.fee.Neg(), 0, 0, e.fee.Neg(), 1000, "--", "o1", e.id, e.clock())
			}
			return line("USDT", e.symbol, "TRADE", strings.ToUpper(e.side()), e.size.Abs(), e.held.Add(e.size), e.price, 0, e.fee.Neg(), e.result(), e.result().Sub(e.fee), 1000, strings.ToUpper(e.effect()), "o1", e.id, e.clock())
		},
	},
	"Hyperliquid": {
		header:  "time,coin,dir,px,sz,ntl,fee,closedPnl",
		symbols: []string{"ETH", "HYPE"}, shorts: true, fees: true,
		row: func(e event) string {
			return line(e.at.Format("2/1/2006 - 15:04:05"), e.symbol, e.effect()+" "+e.holding(), e.price, e.size.Abs(), e.value().Abs(), e.fee, e.result().Sub(e.fee))
		},
	},
	"Alpaca": {
		header:  "id,activity_type,transaction_time,type,price,qty,side,symbol,leaves_qty,order_id,cum_qty,order_status,date,net_amount",
		symbols: sharesAndOptions, shorts: true, newestFirst: true,
		row: func(e event) string {
			id, symbol := fmt.Sprint("2025::", e.id), e.named("ABC250620C00050000")
			if e.kind == expired {
				return line(id, "OPEXP", "", "", "", e.size, "", symbol, "", "", "", "", e.at.Format(time.DateOnly), 0)
			}
			side := either(e.opens() && !e.buys(), "sell_short", strings.ToLower(e.side()))
			return line(id, "FILL", e.at.Format(time.RFC3339), "partial_fill", e.price, e.size.Abs(), side, symbol, 1, "o1", e.size.Abs(), "partially_filled", "", "")
		},
	},
	"NinjaTrader's trades": {
		header:  "Trade number,Instrument,Account,Strategy,Market pos.,Qty,Entry price,Exit price,Entry time,Exit time,Entry name,Exit name,Profit,Commission,MAE,MFE,ETD,Bars,",
		symbols: []string{"MES 06-25"}, multiplier: 5, shorts: true, fees: true, whole: true,
		row: closed(func(e event, fees decimal.Decimal) string {
			const clock = "1/2/2006 3:04:05 PM"
			return line(e.id, e.symbol, "A1", "", e.holding(), e.size.Abs(), e.entry, e.price, e.entryAt.Format(clock), e.at.Format(clock), "Entry", "Exit", bracketed(e.result().Sub(fees)), dollars(fees), "$1.00", "$1.00", "$1.00", 1, "")
		}),
	},
	"NinjaTrader's executions": {
		header:  "Instrument,Action,Quantity,Price,Time,ID,E/X,Position,Order ID,Name,Commission,Rate,Account,Connection,",
		symbols: []string{"MES 06-25", "MES 09-25"}, multiplier: 5, shorts: true, fees: true, newestFirst: true,
		row: func(e event) string {
			return line(e.symbol, e.side(), e.size.Abs(), e.price, e.at.Format("1/2/2006 3:04:05 PM"), e.id, either(e.opens(), "Entry", "Exit"), "-", "o1", "", dollars(e.fee), 1, "A1", "Live", "")
		},
	},
	"TopstepX": {
		header:  "Id,ContractName,EnteredAt,ExitedAt,EntryPrice,ExitPrice,Fees,PnL,Size,Type,TradeDay,TradeDuration,Commissions",
		symbols: []string{"MNQM5"}, multiplier: 2, shorts: true, fees: true, whole: true,
		row: closed(func(e event, _ decimal.Decimal) string {
			const clock = usTime + " -07:00"
			return line(e.id, e.symbol, e.entryAt.Format(clock), e.at.Format(clock), e.entry, e.price, e.fee, e.result(), e.size.Abs(), e.holding(), e.at.Format(clock), "00:00:01", e.entryFee)
		}),
	},
	"TradeStation": {
		header:  "Date,Symbol,CUSIP,Side,Quantity,Price,Principal,Commission,Other Fees,Net Amount,Order ID",
		symbols: shares, shorts: true, fees: true,
		row: func(e event) string {
			return line(e.at.Format(usDate), e.symbol, "X1", either(e.opens(), "", e.side()+"ToClose"), e.size, dollars(e.price), dollars(e.value()), dollars(e.fee.Neg()), "$0.00", dollars(e.cash()), "11LEG1")
		},
	},
	"cTrader": {
		header:  "Deals\nSymbol,Opening Direction,Closing Time (UTC+2),Entry price,Closing price,Closing Quantity,Net USD,Balance USD",
		symbols: []string{"XTIUSD", "XAGUSD"}, multiplier: 1000, shorts: true, fees: true, whole: true,
		row: closed(func(e event, fees decimal.Decimal) string {
			return line(e.symbol, either(e.buys(), "Sell", "Buy"), e.at.Format("02 Jan 2006 15:04:05.000"), e.entry, e.price, e.size.Abs().String()+" Lots", e.result().Sub(fees), "10 000.00")
		}),
	},
	// The shares are priced in dollars, two to the pound.
	"Trading 212": {
		header:  "Action,Time,ISIN,Ticker,Name,ID,No. of shares,Price / share,Currency (Price / share),Exchange rate,Result,Currency (Result),Total,Currency (Total),Currency conversion fee,Currency (Currency conversion fee)",
		symbols: shares, currency: "GBP", fees: true, splits: true,
		row: func(e event) string {
			row := func(action string, size, price, total decimal.Decimal, result any) string {
				return line(action, e.clock(), "US0000000001", e.symbol, "A company", fmt.Sprint("EOF", e.id, len(action)), size, price.Add(price), "USD", "2.00", result, "GBP", total, "GBP", e.fee, "GBP")
			}
			if cost := e.entry.Mul(e.held).Round(2); e.kind == split {
				return row("Stock split close", e.held, e.entry.Round(2), cost, "0.00") + "\n" + row("Stock split open", e.held.Add(e.size), e.after().entry.Round(2), cost, "")
			}
			return row("Market "+strings.ToLower(e.side()), e.size.Abs(), e.price, e.cash().Abs(), either(e.buys(), "", e.result().StringFixed(2)))
		},
	},
	"Revolut": {
		header:  "Date,Ticker,Type,Quantity,Price per share,Total Amount,Currency,FX Rate",
		symbols: shares, fees: true, splits: true,
		row: func(e event) string {
			if e.kind == split {
				return line(e.at.Format(time.RFC3339), e.symbol, "STOCK SPLIT", e.size, "", "USD 0", "USD", "1.05")
			}
			return line(e.at.Format(time.RFC3339), e.symbol, strings.ToUpper(e.side())+" - LIMIT", e.size.Abs(), "USD "+e.price.String(), "USD "+e.cash().Abs().String(), "USD", "1.05")
		},
	},
	"Interactive Brokers": {
		header:  "Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Proceeds,Comm/Fee,Code",
		symbols: sharesAndOptions, shorts: true, fees: true,
		row: func(e event) string {
			return line("Trades", "Data", "Order", either(e.isOption(), "Equity and Index Options", "Stocks"), "USD", e.named("ABC 20JUN25 50 C"), e.at.Format("2006-01-02, 15:04:05"),
				e.size, e.price, e.value(), e.fee.Neg(), e.effect()[:1]+either(e.kind == expired, ";Ep", ""))
		},
	},
	"Binance's spot": {
		header:  "Date(UTC),Pair,Side,Price,Executed,Amount,Fee",
		symbols: []string{"SOL", "1INCH"}, currency: "USDT", fees: true, newestFirst: true,
		row: func(e event) string {
			return line(e.clock(), e.symbol+"USDT", strings.ToUpper(e.side()), e.price, e.size.Abs().String()+e.symbol, e.value().Abs().String()+"USDT", e.fee.String()+"USDT")
		},
	},
	"Binance's futures": {
		header:  "Date(UTC),Symbol,Side,Price,Quantity,Amount,Fee,Realized Profit",
		symbols: perpetuals, currency: "USDT", shorts: true, fees: true, newestFirst: true,
		row: func(e event) string {
			return line(e.clock(), e.symbol, strings.ToUpper(e.side()), e.price, e.size.Abs(), e.value().Abs(), e.fee.String()+" USDT", e.result())
		},
	},
	"thinkorswim": {
		header:  "Account Trade History\n,Exec Time,Spread,Side,Qty,Pos Effect,Symbol,Exp,Strike,Type,Price,Net Price,Order Type",
		symbols: []string{"/MESM25", "/MESU25"}, multiplier: 5, shorts: true, newestFirst: true,
		row: func(e event) string {
			return line("", e.at.Format("1/2/06 15:04:05"), "FUTURE", strings.ToUpper(e.side()), e.size, "TO "+strings.ToUpper(e.effect()), e.symbol, "JUN 25", "", "FUTURE", e.price, e.price, "LMT")
		},
	},
	"MetaTrader 4": {
		header:  strings.ReplaceAll(mt4Headings, "|", ","),
		symbols: []string{"xtiusd", "xagusd"}, multiplier: 1000, shorts: true, fees: true, whole: true,
		row: closed(func(e event, _ decimal.Decimal) string {
			const clock = "2006.01.02 15:04:05"
			return line(e.id, e.entryAt.Format(clock), either(e.buys(), "sell", "buy"), e.size.Abs(), e.symbol, e.entry, 0, 0, e.at.Format(clock), e.price, e.entryFee.Neg(), 0, e.fee.Neg(), e.result())
		}),
	},
	"MetaTrader 5's deals": {
		header:  "Time,Deal,Symbol,Type,Direction,Volume,Price,Order,Commission,Swap,Profit,Balance,Comment",
		symbols: []string{"XTIUSD", "XAGUSD"}, multiplier: 1000, shorts: true, fees: true,
		row: func(e event) string {
			return line(e.at.Format("2006.01.02 15:04:05"), e.id, e.symbol, strings.ToLower(e.side()), either(e.opens(), "in", "out"), e.size.Abs(), e.price, e.id, e.fee.Neg(), 0, e.result(), 1000, "")
		},
	},
	"Tradovate": {
		header:  "symbol,buyFillId,sellFillId,qty,buyPrice,sellPrice,pnl,boughtTimestamp,soldTimestamp",
		symbols: []string{"MNQM5"}, multiplier: 2, shorts: true, whole: true,
		row: closed(func(e event, _ decimal.Decimal) string {
			return line(e.symbol, e.id, e.id+5000, e.size.Abs(), either(e.buys(), e.price, e.entry), either(e.buys(), e.entry, e.price), bracketed(e.result()),
				either(e.buys(), e.at, e.entryAt).Format(usTime), either(e.buys(), e.entryAt, e.at).Format(usTime))
		}),
	},
	"TradingView": {
		header:  "Trade #,Type,Date and time,Signal,Price USD,Size (qty),Net P&L USD",
		symbols: shares[:1], shorts: true, fees: true, whole: true,
		row: closed(func(e event, fees decimal.Decimal) string {
			return line(e.id, "Exit "+e.holding(), e.clock(), "X", e.price, e.size.Abs(), e.result().Sub(fees)) + "\n" +
				line(e.id, "Entry "+e.holding(), e.entryAt.Format(time.DateTime), "E", e.entry, e.size.Abs(), e.result().Sub(fees))
		}),
	},
	"freqtrade": {
		header:  "pair,is_short,amount,open_rate,close_rate,profit_abs,open_date,close_date",
		symbols: []string{"ETH/USDT:USDT"}, currency: "USDT", shorts: true, fees: true, whole: true,
		row: closed(func(e event, fees decimal.Decimal) string {
			return line(e.symbol, e.buys(), e.size.Abs(), e.entry, e.price, e.result().Sub(fees), e.entryAt.Format(time.DateTime), e.clock())
		}),
	},
	"QuantConnect's trades": {
		header:  "Entry Time,Symbols,Exit Time,Direction,Entry Price,Exit Price,Quantity,P&L,Fees,IsWin",
		symbols: shares, shorts: true, fees: true, whole: true,
		row: closed(func(e event, fees decimal.Decimal) string {
			return line(e.entryAt.Format(time.RFC3339), e.symbol, e.at.Format(time.RFC3339), either(e.buys(), "Sell", "Buy"), e.entry, e.price, e.size.Abs(), e.result(), fees, 1)
		}),
	},
	"QuantConnect's orders": {
		header:  "Time,Symbol,Price,Quantity,Type,Status,Value,Tag",
		symbols: sharesAndOptions, shorts: true,
		row: func(e event) string {
			return line(e.at.Format(time.RFC3339), e.named("ABC   250620C00050000"), e.price, e.size, either(e.kind == expired, "Option Exercise", "Market"), "Filled", e.size.Mul(e.price), either(e.kind == expired, "OTM", ""))
		},
	},
}
