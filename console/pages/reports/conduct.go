package reports

import (
	"cmp"
	"time"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/conduct"
)

var classes = []conduct.Class{conduct.Obeyed, conduct.Oversized, conduct.Defied, conduct.Unasked}

var classMeanings = map[conduct.Class]string{
	conduct.Obeyed:    "Within what was allowed.",
	conduct.Oversized: "Over 5% more than was allowed.",
	conduct.Defied:    "After a denial, a skip or an unapproved hold, or under a halt.",
	conduct.Unasked:   "With no unused decision before it.",
}

// conductView is a report of conduct, with the period that its links carry along.
type conductView struct {
	*web.Visit
	conduct.Report
	start, end string
}

func conductOf(v *web.Visit, report conduct.Report) conductView {
	if report.CutAt != nil {
		return conductView{v, report, report.CutAt.Format(time.RFC3339Nano), ""}
	}
	return conductView{v, report, v.Query("start"), v.Query("end")}
}

func showConduct(v *web.Visit) error {
	page := func(report *conduct.Report) web.Handler {
		return func(v *web.Visit) error { return v.Render("Conduct", conductPage(v, report, v.Filter())) }
	}
	in := conduct.ReportInput{InBook: v.InBook(), Start: v.Query("start"), End: v.Query("end")}
	in.Recent = in.Start+in.End+v.Query("all") == ""
	report, err := web.Call(v, conduct.GetReport, in)
	switch {
	case op.Is(err, op.InvalidArgument):
		return v.Refuse(err, page(nil))
	case err != nil:
		return err
	}
	return page(&report)(v)
}

// tradesURL opens the trades of one class or all, and of one agent or, if it is nil, all.
func (c conductView) tradesURL(agent *conduct.Agent, class conduct.Class) string {
	var tokenID string
	if agent != nil {
		tokenID = cmp.Or(agent.TokenID, ledger.NoAgent)
	}
	return c.URL("/conduct/trades", "token_id", tokenID, "conduct", string(class), "opened_start", c.start, "opened_end", c.end)
}

func (c conductView) answer() string {
	broke := c.All.Defied.Count + c.All.Oversized.Count
	if broke == 0 {
		return "No verdict was defied or exceeded, in " + format.Plural(c.All.Count(), "position", "positions") + "."
	}
	return format.Count(broke) + " of " + format.Plural(c.All.Count(), "position", "positions") + " defied or exceeded a verdict. The agent that defied most is listed first."
}

func showConductTrades(v *web.Visit) error {
	list, err := web.Submit(v, ledger.ListTrades)
	if err != nil {
		return err
	}
	start, end := v.Query("opened_start"), v.Query("opened_end")
	report, err := web.Call(v, conduct.GetReport, conduct.ReportInput{InBook: v.InBook(), Start: start, End: end})
	if err != nil {
		return err
	}
	title, lead := "Trades", "Of the positions that were opened"
	if class := v.Query("conduct"); class != "" {
		title = format.Words(class) + " trades"
	}
	for _, agent := range report.Agents {
		if cmp.Or(agent.TokenID, ledger.NoAgent) == v.Query("token_id") {
			title += ": " + agent.Name
		}
	}
	if start != "" {
		lead += " from " + start
	}
	if end != "" {
		lead += " up to " + end
	}
	if start+end == "" {
		lead = ""
	} else {
		lead += "."
	}
	return v.Render(title, conductTradesPage(v, title, lead, v.URL("/conduct", "start", start, "end", end), list))
}
