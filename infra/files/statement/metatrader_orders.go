package statement

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// mtOrder is what a report knows of the order that opened a position.
type mtOrder struct {
	comment, magic string
	// stop is the one that the order was sent with. A position's own row has only its last.
	stop *decimal.Decimal
}

// mtOrders has the orders by their ticket, which is also that of the position that each opened.
type mtOrders map[string]mtOrder

// mtMarks matches what the server adds to a comment, or puts in its place.
var mtMarks = regexp.MustCompile(`(?i)\[(?:sl|tp|so)\b[^\]]*\]|^(?:(?:to|from) #\d+|(?:sl|tp|so)[: ] ?[\d.-].*|close hedge by #\d+|partial close|cancelled|end of test)`)

func mtComment(text string) string {
	return strings.TrimSpace(mtMarks.ReplaceAllString(op.Truncate(text, maxStrategy), ""))
}

// mt4Tooltip matches the "#1234 Breakout[tp]" of a ticket: the expert's magic number, if it has one, and the comment.
var mt4Tooltip = regexp.MustCompile(`(?s)^(?:#(\d+) ?)?(.*)$`)

// mt4Orders finds each ticket's comment in its tooltip, in a column, or in a row of its own under the trade.
func mt4Orders(table *tabular.Table) mtOrders {
	orders := mtOrders{}
	for _, s := range mtSections(table) {
		p, comment, magic := mt4Positions(s), s.Column("comment"), s.Column("magic", "magic number")
		for i, row := range s.Rows {
			if !p.isPosition(row) {
				continue
			}
			tip := mt4Tooltip.FindStringSubmatch(table.Tooltips[row.Cell(p.id)])
			order := mtOrder{comment: cmp.Or(row.Cell(comment), tip[2]), magic: cmp.Or(row.Cell(magic), tip[1])}
			if i+1 < len(s.Rows) && order == (mtOrder{}) {
				order = mt4CommentRow(s.Rows[i+1])
			}
			orders[row.Cell(p.id)] = mtOrder{comment: mtComment(order.comment), magic: strings.TrimLeft(order.magic, "0")}
		}
	}
	return orders
}

// mt4CommentRow reads a row that has only a magic number and a comment, to the right. A row of totals has amounts there.
func mt4CommentRow(row tabular.Row) (order mtOrder) {
	cells := row.Filled()
	if row.Cell(0) != "" || len(cells) > 2 {
		return order
	}
	for _, cell := range cells {
		switch {
		case strings.Trim(cell, "0123456789") == "":
			order.magic = cell
		case tabular.IsNumber(cell), strings.HasSuffix(cell, ":"):
			return mtOrder{}
		default:
			order.comment = cell
		}
	}
	return order
}

// mt5Orders finds the comments among the deals, and the stops among the orders.
func mt5Orders(r *reading) mtOrders {
	orders := mtOrders{}
	if deals, found := mt5DealsIn(r.table); found {
		comment := deals.column(-1, "comment")
		for _, row := range deals.Rows {
			if strings.HasPrefix(row.Cell(deals.way), "in") {
				orders[row.Cell(deals.order)] = mtOrder{comment: mtComment(row.Cell(comment))}
			}
		}
	}
	const headings = 11
	for _, s := range mtSections(r.table) {
		if s.english && !s.Has("order", "state") || !s.english && len(s.places) != headings {
			continue
		}
		id, stop, comment := s.column(1, "order"), s.column(6, "s/l"), s.column(-1, "comment")
		numbers, err := s.Numbers(r.DecimalMark, stop)
		if err != nil {
			// A trade can do without its stop.
			continue
		}
		for _, cells := range s.Rows {
			orders[cells.Cell(id)] = mtOrder{
				comment: cmp.Or(orders[cells.Cell(id)].comment, mtComment(cells.Cell(comment))), stop: stopIn(&row{Row: cells, numbers: numbers}, stop),
			}
		}
	}
	return orders
}

// describe gives the closed positions their comments, strategies and initial stops. Until then, a trade's StopLoss is its last stop.
func (o mtOrders) describe(r *reading) {
	// A partial close overwrites the comment, so another trade of the same expert supplies it.
	experts := map[string]string{}
	for i := range r.out.Trades {
		if order := o[r.out.Trades[i].Ref]; order.magic != "" && experts[order.magic] == "" {
			experts[order.magic] = order.comment
		}
	}
	r.strategyIn = func(trade *imports.Trade) string {
		order := o[trade.Ref]
		return cmp.Or(order.comment, experts[order.magic], order.magic)
	}

	dropMovedStops(r)
	for i := range r.out.Trades {
		trade := &r.out.Trades[i]
		trade.MarketContext = o[trade.Ref].comment
		followStop(trade, cmp.Or(o[trade.Ref].stop, trade.StopLoss))
	}
}

// dropMovedStops clears each stop that was probably moved after the entry. Taking it for the initial stop would make R too large.
func dropMovedStops(r *reading) {
	// A strategy that often moves its stop past the entry will have moved the others too.
	const habit = 3
	type system struct{ strategy, symbol string }
	distance := func(trade *imports.Trade) decimal.Decimal { return trade.EntryPrice.Sub(*trade.StopLoss).Abs() }
	trailed, distances := map[string]int{}, map[system][]decimal.Decimal{}
	for i := range r.out.Trades {
		trade := &r.out.Trades[i]
		if of := (system{r.strategyIn(trade), trade.Symbol}); isTrailed(trade, trade.StopLoss) {
			trailed[of.strategy]++
		} else if trade.StopLoss != nil {
			distances[of] = append(distances[of], distance(trade))
		}
	}
	for _, list := range distances {
		slices.SortFunc(list, decimal.Decimal.Cmp)
	}
	for i := range r.out.Trades {
		trade := &r.out.Trades[i]
		of := system{r.strategyIn(trade), trade.Symbol}
		usual := distances[of]
		// A stop under half as far as the system's median was tightened.
		if trailed[of.strategy] >= habit || trade.StopLoss != nil && len(usual) > 0 && distance(trade).Add(distance(trade)).LessThan(usual[len(usual)/2]) {
			trade.StopLoss = nil
		}
	}
}
