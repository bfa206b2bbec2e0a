package positions

import (
	"slices"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/position"
)

// mostShown keeps a page that refreshes itself small. The totals cover every position.
const mostShown = 200

// everyPosition is the most that can be asked for. A position cannot be looked up by its fills' symbol, since it may have been renamed.
const everyPosition = 10_000

func positionCount(n int) string { return format.Plural(n, "position", "positions") }

// provenanceOf returns paper or backtest if the URL asks for it, and otherwise live. The paper account has its own page.
func provenanceOf(v *web.Visit) ledger.Provenance {
	if asked := ledger.Provenance(v.Query("provenance")); asked == ledger.Paper || asked == ledger.Backtest {
		return asked
	}
	return ledger.Live
}

// withFilter is the address of a page of the section, for the same positions as this one.
func withFilter(v *web.Visit, path string, query ...string) string {
	return v.URL(path, append([]string{"provenance", v.Query("provenance"), "symbol", v.Query("symbol")}, query...)...)
}

func loadPositions(v *web.Visit) (position.Positions, error) {
	return web.Call(v, position.GetPositions, position.GetPositionsInput{InBook: v.InBook(), Symbol: v.Query("symbol"), Provenance: provenanceOf(v), Limit: mostShown})
}

func showPositions(v *web.Visit) error {
	open, err := loadPositions(v)
	if err != nil {
		return err
	}
	return v.Render("Positions", positionsPage(v, open))
}

func refreshPositions(v *web.Visit) error {
	open, err := loadPositions(v)
	if err != nil {
		return err
	}
	return v.RenderPart(openPositions(v, open))
}

// showPosition shows a position and its fills. For a closed position it shows only the fills.
func showPosition(v *web.Visit) error {
	id := v.Query("position_id")
	fills, err := web.Call(v, position.ListPositionFills, position.PositionFillsInput{InBook: v.InBook(), PositionID: id, Paging: v.Paging()})
	if err != nil {
		return err
	}
	all, err := web.Call(v, position.GetPositions, position.GetPositionsInput{InBook: v.InBook(), Provenance: fills.Provenance, Limit: everyPosition})
	if err != nil {
		return err
	}
	var open *position.View
	if i := slices.IndexFunc(all.Positions, func(p position.View) bool { return p.PositionID == id }); i >= 0 {
		open = &all.Positions[i]
	}
	return v.Render("Position", positionPage(v, id, open, fills))
}

func voidFill(v *web.Visit) error {
	in := position.VoidFillInput{InBook: v.InBook(), FillID: v.Query("fill_id"), Reason: v.Request().PostFormValue("reason")}
	if _, err := web.CallOnce(v, position.VoidFill, in); err != nil {
		return v.Refuse(err, showPosition)
	}
	return v.Done(v.URL("/positions"), "The fill is voided, and the rest are paired again.")
}

// pastStop reports whether the mark has reached the stop.
func pastStop(p position.View) bool {
	return p.StopLoss != nil && p.Mark != nil && !lots.Protects(p.Side, p.StopLoss.Decimal, p.Mark.Decimal)
}

var provenances = ui.OrAny("Live", ui.Options(ledger.Paper, ledger.Backtest))

var markSources = map[position.MarkSource]string{position.FromFill: "last fill", position.Posted: "posted", position.FromBar: "last bar", position.Claimed: "unconfirmed"}
