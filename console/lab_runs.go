package console

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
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

func showRuns(v *visit) error {
	log, err := call(v, lab.GetLog, lab.LogInput{Limit: runsAPage, Cursor: v.query("cursor")})
	if err != nil {
		return err
	}
	return v.render("Runs", runsPage(v, log))
}

func showNewRun(v *visit) error {
	first, err := v.firstWindow()
	if err != nil {
		return err
	}
	maps.Copy(first, values("generator", string(lab.Search), "generations", "5", "population_size", "200", "wait_seconds", "0"))
	return v.render("New run", newRunPage(v, v.formOf(v.url("/lab/runs/new"), first)))
}

func startRun(v *visit) error {
	run, err := submit(v, lab.Evolve)
	if err != nil {
		return v.refuse(err, showNewRun)
	}
	return v.redirect(v.runURL(run.RunID))
}

func (v *visit) runURL(runID string, query ...string) string {
	return v.url("/lab/runs/view", append([]string{"run_id", runID}, query...)...)
}

// graveyardPage is the part of a run's graveyard that the address asks for.
type graveyardPage struct {
	tabs        []ui.Link
	first, next string
}

func showRun(v *visit) error {
	runID, cause := v.query("run_id"), evolve.Cause(v.query("cause"))
	if runID == "" {
		return op.Invalid("run_id", "is required")
	}
	offset, _ := strconv.Atoi(v.query("offset")) // anything else is the first page
	log, err := call(v, lab.GetLog, lab.LogInput{RunID: runID, GraveyardLimit: new(gravesAPage), GraveyardOffset: offset, GraveyardCause: cause})
	if err != nil {
		return err
	}
	run := log.Runs[0]
	page := graveyardPage{tabs: []ui.Link{{Title: "All " + format.Count(run.TotalGraveyard), URL: v.runURL(runID) + "#graveyard", Current: cause == ""}}}
	for _, each := range slices.Sorted(maps.Keys(run.EliminatedBy)) {
		title := causeName(each) + " " + format.Count(run.EliminatedBy[each])
		page.tabs = append(page.tabs, ui.Link{Title: title, URL: v.runURL(runID, "cause", string(each)) + "#graveyard", Current: each == cause})
	}
	if offset > 0 {
		page.first = v.runURL(runID, "cause", string(cause)) + "#graveyard"
	}
	if log.GraveyardNextOffset > 0 {
		page.next = v.runURL(runID, "cause", string(cause), "offset", strconv.Itoa(log.GraveyardNextOffset)) + "#graveyard"
	}
	return v.render("Run on "+barsName(run.Summary), runPage(v, run, page))
}

func cancelRun(v *visit) error {
	run, err := submit(v, lab.Cancel)
	if err != nil {
		return v.refuse(err, showRun)
	}
	return v.done(v.runURL(run.RunID), "The run is cancelled.")
}

func (v *visit) hypothesisRef() lab.HypothesisRef {
	return lab.HypothesisRef{RunRef: lab.RunRef{RunID: v.query("run_id")}, Hypothesis: v.query("hypothesis")}
}

func (v *visit) hypothesisURL(path, runID, hypothesisID string) string {
	return v.url(path, "run_id", runID, "hypothesis", hypothesisID)
}

func showHypothesis(v *visit) error {
	h, err := call(v, lab.GetHypothesis, v.hypothesisRef())
	if err != nil {
		return err
	}
	document, err := json.MarshalIndent(h.Pattern, "", "  ")
	if err != nil {
		return err
	}
	form := v.form(v.hypothesisURL("/lab/runs/lesson", h.Run.RunID, h.ID), "description", h.Lesson(), "severity", "low")
	return v.render(h.PatternName, hypothesisPage(v, h, string(document), form))
}

func learnFromHypothesis(v *visit) error {
	learnt, err := submit(v, lab.Learn)
	switch {
	case err != nil:
		return v.refuse(err, showHypothesis)
	case learnt.Duplicate:
		return v.done(v.lessonURL(learnt.LessonID), "The team has this lesson already.")
	default:
		return v.done(v.lessonURL(learnt.LessonID), "The lesson is in the constitution.")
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
