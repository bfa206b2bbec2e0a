package risk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// orderTitle names a real order by its side, quantity and symbol.
func orderTitle(o order.View) string {
	if o.Quantity.IsZero() {
		return format.Words(o.Side) + " " + o.Symbol
	}
	return format.Words(o.Side) + " " + format.Price(o.Quantity) + " " + o.Symbol
}

// heldOrders lists the newest of a book's real orders that wait for a person.
func heldOrders(v *web.Visit, book string, limit int) (order.Listing, error) {
	return web.Call(v, order.List, order.ListInput{InBook: op.InBook{Book: book}, Status: order.Held, Paging: op.Paging{Limit: limit}})
}

func showOrders(v *web.Visit) error {
	status, rule := order.Status(v.Query("status")), v.Query("stopped_by")
	list, err := web.Call(v, order.List, order.ListInput{InBook: v.InBook(), Status: status, StoppedBy: rule, Paging: v.Paging()})
	if err != nil {
		return err
	}
	views := []ui.Link{{Title: "All", URL: v.URL("/orders"), Current: status == "" && rule == ""}}
	for _, s := range []order.Status{order.Held, order.Approved, order.Reserved, order.Filled} {
		views = append(views, ui.Link{Title: format.Words(s), URL: v.URL("/orders", "status", string(s)), Current: s == status})
	}
	if rule != "" {
		views = append(views, ui.Link{Title: "Stopped by " + strings.ToLower(format.Words(rule)), URL: v.URL("/orders", "stopped_by", rule), Current: true})
	}
	return v.Render("Orders", ordersPage(v, list, views))
}

func showOrder(v *web.Visit) error {
	o, err := web.Call(v, order.Get, order.Ref{DecisionID: v.Query("decision_id"), InBook: v.InBook()})
	if err != nil {
		return err
	}
	left, err := web.Call(v, order.GetRoom, v.InBook())
	if err != nil {
		return err
	}
	actors, err := parts.LoadActors(v)
	if err != nil {
		return err
	}
	asker := cmp.Or(actors.Agents.Name(o.TokenID), actors.Members.Name(o.MemberID))
	return v.Render(orderTitle(o.View), orderPage(v, o, left, asker, actors.Members))
}

// decideOrder returns the handler of a form that approves, rejects or releases an order.
func decideOrder(step *op.Operation[order.StepInput, order.StepResult]) web.Handler {
	return func(v *web.Visit) error {
		result, err := web.Submit(v, step)
		if err != nil {
			return v.Refuse(err, showOrder)
		}
		return v.Done(v.OrderURL(v.Book.Name, v.Query("decision_id")), result.Message)
	}
}

// tightestLoss is the limit on losses or open risk that has the least room. Every book has one on its drawdown.
func tightestLoss(left order.BookRoom) order.Gauge {
	onRisk := slices.DeleteFunc(slices.Clone(left.Gauges), func(g order.Gauge) bool { return g.Code == risk.Exposure || g.Code == risk.DailyFrequency })
	return slices.MinFunc(onRisk, func(a, b order.Gauge) int { return a.Room.Cmp(b.Room.Decimal) })
}
