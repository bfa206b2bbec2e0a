package research

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/evolve"
	"github.com/ballast-desk/ballast/domain/op"
)

const runsAPage, gravesAPage = 25, 20

var causeNames = map[evolve.Cause]string{
	evolve.TooFewTrades: "Too few trades", evolve.Unprofitable: "Unprofitable", evolve.Redundant: "Redundant", evolve.Outranked: "Outranked",
	evolve.HoldOutTooFewTrades: "Too few held-out trades", evolve.HoldOutUnprofitable: "Unprofitable when held out",
	evolve.HoldOutLuck: "Within luck", evolve.HoldOutDrift: "Rode the market",
}

func causeName(cause evolve.Cause) string {
	if name, known := causeNames[cause]; known {
		return name
	}
	return format.Words(cause)
}

func showRuns(v *web.Visit) error {
	log, err := web.Call(v, lab.GetLog, lab.LogInput{Limit: runsAPage, Cursor: v.Query("cursor")})
	if err != nil {
		return err
	}
	return v.Render("Runs", runsPage(v, log))
}

func showNewRun(v *web.Visit) error {
	first, err := firstWindow(v)
	if err != nil {
		return err
	}
	maps.Copy(first, web.Values("generator", string(lab.Search), "generations", "5", "population_size", "200", "wait_seconds", "0"))
	return v.Render("New run", newRunPage(v, v.FormOf(v.URL("/lab/runs/new"), first)))
}

func startRun(v *web.Visit) error {
	run, err := web.Submit(v, lab.Evolve)
	if err != nil {
		return v.Refuse(err, showNewRun)
	}
	return v.Redirect(v.RunURL(run.RunID))
}

// graveyardPage is the part of a run's graveyard that the address asks for.
type graveyardPage struct {
	tabs        []ui.Link
	first, next string
}

func showRun(v *web.Visit) error {
	runID, cause := v.Query("run_id"), evolve.Cause(v.Query("cause"))
	if runID == "" {
		return op.Invalid("run_id", "is required")
	}
	offset, _ := strconv.Atoi(v.Query("offset")) // anything else is the first page
	log, err := web.Call(v, lab.GetLog, lab.LogInput{RunID: runID, GraveyardLimit: new(gravesAPage), GraveyardOffset: offset, GraveyardCause: cause})
	if err != nil {
		return err
	}
	run := log.Runs[0]
	page := graveyardPage{tabs: []ui.Link{{Title: "All " + format.Count(run.TotalGraveyard), URL: v.RunURL(runID) + "#graveyard", Current: cause == ""}}}
	for _, each := range slices.Sorted(maps.Keys(run.EliminatedBy)) {
		title := causeName(each) + " " + format.Count(run.EliminatedBy[each])
		page.tabs = append(page.tabs, ui.Link{Title: title, URL: v.RunURL(runID, "cause", string(each)) + "#graveyard", Current: each == cause})
	}
	if offset > 0 {
		page.first = v.RunURL(runID, "cause", string(cause)) + "#graveyard"
	}
	if log.GraveyardNextOffset > 0 {
		page.next = v.RunURL(runID, "cause", string(cause), "offset", strconv.Itoa(log.GraveyardNextOffset)) + "#graveyard"
	}
	return v.Render("Run on "+barsName(run.Summary), runPage(v, run, page))
}

func cancelRun(v *web.Visit) error {
	run, err := web.Submit(v, lab.Cancel)
	if err != nil {
		return v.Refuse(err, showRun)
	}
	return v.Done(v.RunURL(run.RunID), "The run is cancelled.")
}

func hypothesisRef(v *web.Visit) lab.HypothesisRef {
	return lab.HypothesisRef{RunRef: lab.RunRef{RunID: v.Query("run_id")}, Hypothesis: v.Query("hypothesis")}
}

func showHypothesis(v *web.Visit) error {
	h, err := web.Call(v, lab.GetHypothesis, hypothesisRef(v))
	if err != nil {
		return err
	}
	document, err := json.MarshalIndent(h.Pattern, "", "  ")
	if err != nil {
		return err
	}
	form := v.Form(v.HypothesisURL("/lab/runs/lesson", h.Run.RunID, h.ID), "description", h.Lesson(), "severity", "low")
	return v.Render(h.PatternName, hypothesisPage(v, h, string(document), form))
}

func learnFromHypothesis(v *web.Visit) error {
	learnt, err := web.Submit(v, lab.Learn)
	switch {
	case err != nil:
		return v.Refuse(err, showHypothesis)
	case learnt.Duplicate:
		return v.Done(v.LessonURL(learnt.LessonID), "The team has this lesson already.")
	default:
		return v.Done(v.LessonURL(learnt.LessonID), "The lesson is in the constitution.")
	}
}

func generationsChart(generations []evolve.Generation) chart.Bars {
	drawn := chart.Bars{Title: "Best so far, on the training bars", X: "Generation", Y: chart.Number("Sharpe ratio", 2), Notes: "Survivors", Short: true}
	for _, g := range generations {
		bar := chart.Bar{Label: strconv.Itoa(g.Number), Value: math.NaN(), Note: format.Count(g.Survivors)}
		if g.BestSharpe != nil {
			bar.Value = *g.BestSharpe
		}
		drawn.Bars = append(drawn.Bars, bar)
	}
	return drawn
}
