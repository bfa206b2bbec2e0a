package risk

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

const (
	// holdersShown is how many positions, and how many reserved orders, the page lists. Others have the rest.
	holdersShown = 10
	// mostPositions is the longest list that get_positions gives.
	mostPositions = 10_000
	// nearShare of a limit used is shown as a warning.
	nearShare = 0.75
)

// room is what the Risk page shows.
type room struct {
	halts []halt.View
	// books has each of the team's, and open is the one in the address.
	books     []bookRoom
	open      bookRoom
	positions []position.View
	reserved  order.Listing
	members   parts.Roster
	agents    parts.Agents
}

type bookRoom struct {
	name string
	order.BookRoom
}

func showRoom(v *web.Visit) (err error) {
	var r room
	halts, err := web.Call(v, halt.List, halt.ListInput{})
	if err != nil {
		return err
	}
	r.halts = halts.Halts
	for _, book := range v.Books {
		left, err := web.Call(v, order.GetRoom, op.InBook{Book: book.Name})
		if err != nil {
			return err
		}
		if r.books = append(r.books, bookRoom{book.Name, left}); book.ID == v.Book.ID {
			r.open = bookRoom{book.Name, left}
		}
	}
	if r.positions, err = riskiestPositions(v); err != nil {
		return err
	}
	if r.reserved, err = web.Call(v, order.List, order.ListInput{InBook: v.InBook(), Status: order.Reserved, Paging: op.Paging{Limit: holdersShown}}); err != nil {
		return err
	}
	if r.members, err = parts.LoadRoster(v); err != nil {
		return err
	}
	if r.agents, err = parts.LoadAgents(v); err != nil {
		return err
	}
	return v.Render("Risk", roomPage(v, r))
}

// riskiestPositions lists the book's live positions, the greatest risk first.
func riskiestPositions(v *web.Visit) ([]position.View, error) {
	open, err := web.Call(v, position.GetPositions, position.GetPositionsInput{InBook: v.InBook(), Limit: mostPositions})
	riskOf := func(p position.View) op.Decimal { return *cmp.Or(p.OpenRisk, &op.Decimal{}) }
	slices.SortStableFunc(open.Positions, func(a, b position.View) int { return riskOf(b).Cmp(riskOf(a).Decimal) })
	return open.Positions, err
}

// gaugeCodes are the limits on a whole book, in the order of the page's columns.
var gaugeCodes = []string{risk.DailyLoss, risk.MaxLoss, risk.Drawdown, risk.OpenRisk, risk.Exposure, risk.DailyFrequency}

func bookColumns() []ui.Column {
	columns := []ui.Column{ui.Col("Book"), ui.Col("Nearest limit")}
	for _, code := range gaugeCodes {
		columns = append(columns, ui.Num(ruleTitle(code)).Wide())
	}
	return columns
}

func (b bookRoom) gauge(code string) *order.Gauge {
	if i := slices.IndexFunc(b.Gauges, func(g order.Gauge) bool { return g.Code == code }); i >= 0 {
		return &b.Gauges[i]
	}
	return nil
}

// nearest is the limit that is most used. Every book has a limit on its drawdown.
func (b bookRoom) nearest() order.Gauge {
	return slices.MaxFunc(b.Gauges, func(x, y order.Gauge) int { return cmp.Compare(usedShare(x), usedShare(y)) })
}

// usedShare is cut to a whole percent, so that it never reads as 100% while there is room.
func usedShare(g order.Gauge) float64 {
	if !g.Room.IsPositive() || !g.Limit.IsPositive() {
		return 1
	}
	return g.Used.Div(g.Limit.Decimal).Truncate(2).InexactFloat64()
}

func gaugeTone(g order.Gauge) ui.Tone {
	switch share := usedShare(g); {
	case share >= 1:
		return ui.Bad
	case share >= nearShare:
		return ui.Warn
	default:
		return ui.Info
	}
}

func gaugeFigure(ctx context.Context, g order.Gauge, figure op.Decimal) string {
	if g.Unit == "count" {
		return format.Count(figure.IntPart())
	}
	return format.In(ctx).Money(figure)
}

var ruleTitles = map[string]string{
	risk.MaxLoss: "Maximum loss", risk.DailyFrequency: "Orders a day", risk.TradeRisk: "Risk of one order", risk.PositionSize: "Size of one order",
	risk.MaxSizeAfterLosses: "Risk after losses", "defied": "Defied orders",
	risk.Overnight: "Risk held overnight",
}

func ruleTitle(code string) string { return cmp.Or(ruleTitles[code], format.Words(code)) }

// capital starts one of the server's phrases with a capital letter, and leaves the names in it as they are.
func capital(phrase string) string { return strings.ToUpper(phrase[:1]) + phrase[1:] }
