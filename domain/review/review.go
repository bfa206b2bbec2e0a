// Package review sums up a book's week for the person who answers for it. Every sentence is computed, and none advises.
package review

import (
	"context"
	"net/http"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/conduct"
	"github.com/ballast-desk/ballast/domain/risk/halt"
)

// Get reviews a week.
var Get = op.Define[Input, Review](op.Definition{
	Name: "get_weekly_review", Title: "Weekly review",
	Description: "One week of a book's live trading, from Monday in its zone: the result, what changed, a habit, conduct, limits approached, and strategies whose verdict moved.",
	Scope:       op.ScopeMemory, Idempotent: true, Heavy: true,
	Method: http.MethodGet, Path: "/reports/review",
})

// Input is the input of [Get].
type Input struct {
	op.InBook
	Week string `json:"week,omitempty" doc:"Any day of the week, such as 2026-03-02. Defaults to the last week that has ended."`
}

// Review is the output of [Get].
type Review struct {
	Week     string `json:"week" doc:"Its Monday."`
	LastDay  string `json:"last_day"`
	Finished bool   `json:"finished"`
	Currency string `json:"currency"`
	// Summary has the rest in sentences.
	Summary []string `json:"summary"`

	Result   report.Totals        `json:"result" doc:"Of the live trades that closed in the week."`
	Before   report.Totals        `json:"week_before"`
	Equity   op.Decimal           `json:"equity" doc:"Realised, at the week's end."`
	Changes  []Change             `json:"changes" doc:"Of the policy, halts and cash, the earliest first."`
	Habit    *report.Finding      `json:"habit" doc:"The behaviour report's first finding, which is the costliest, over every live trade to the week's end. Null if it has none."`
	Tested   bool                 `json:"habits_tested" doc:"There were enough trades to test some habit."`
	Conduct  conduct.Report       `json:"conduct" doc:"Of the positions that opened in the week."`
	Limits   []Approach           `json:"limits_approached" doc:"Each loss limit of which closed trades used 80% or more."`
	Refusals []Refusal            `json:"refusals" doc:"The rules that denied, cut or held the week's orders."`
	Moves    []report.VerdictMove `json:"verdicts_moved" doc:"As check_trade_legitimacy would have answered from the record, leaving out halts and the policy."`
}

// Change is one thing that happened to the book.
type Change struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}

// Approach is the most of a limit that was used in the week.
type Approach struct {
	Code halt.Limit `json:"code" enum:"daily_loss,max_loss,drawdown"`
	Used float64    `json:"used" doc:"As a fraction of the limit. It may be over 1."`
	At   time.Time  `json:"at"`
}

// Refusal counts the orders that one rule stood in the way of.
type Refusal struct {
	Code   string `json:"code"`
	Orders int    `json:"orders"`
}

// DrawdownLimit is a book's limit from the time at which it was saved.
type DrawdownLimit struct {
	SetAt    time.Time
	Fraction decimal.Decimal
}

// Store reads the brakes of the open transaction's team, from start and before end.
type Store interface {
	// Halts lists those that bound the book at any time in between.
	Halts(ctx context.Context, bookID string, start, end time.Time) ([]halt.Halt, error)
	// Refusals has the most frequent first.
	Refusals(ctx context.Context, bookID string, start, end time.Time) ([]Refusal, error)
	// DrawdownLimits has the limit at each saving of the book, the earliest first.
	DrawdownLimits(ctx context.Context, bookID string) ([]DrawdownLimit, error)
}

// Service makes reviews.
type Service struct {
	Store    Store
	Reports  *report.Service
	Conduct  *conduct.Service
	Policies risk.Policies
}

// Register attaches the operation.
func (s *Service) Register(r *op.Runner) { op.Handle(r, Get, s.get) }

func (s *Service) get(ctx context.Context, call *op.Call, in Input) (Review, error) {
	day, err := op.ParseOptionalTime("week", in.Week, call.Book.Zone)
	switch {
	case err != nil:
		return Review{}, err
	case day == nil:
		day = new(call.Now.In(call.Book.Zone).AddDate(0, 0, -7))
	}
	return s.Of(ctx, call, *day)
}

// Of reviews the week that holds a moment. It may fail with [op.NotReady].
func (s *Service) Of(ctx context.Context, call *op.Call, moment time.Time) (Review, error) {
	book, local := call.Book, moment.In(call.Book.Zone)
	monday := time.Date(local.Year(), local.Month(), local.Day()-(int(local.Weekday())+6)%7, 0, 0, 0, 0, time.UTC)
	dayStart := func(days int) time.Time { return op.InZone(monday.AddDate(0, 0, days), book.Zone) }
	start, end := dayStart(0), dayStart(7)
	if start.After(call.Now) {
		return Review{}, op.Invalid("week", "must have begun; that one starts on %s", monday.Format(time.DateOnly))
	}
	r := Review{Week: monday.Format(time.DateOnly), LastDay: monday.AddDate(0, 0, 6).Format(time.DateOnly), Finished: !end.After(call.Now), Currency: book.Currency}
	week, err := s.Reports.Week(ctx, call, dayStart(-7), start, end)
	if err != nil {
		return Review{}, err
	}
	r.Result, r.Before, r.Tested, r.Moves = week.Result, week.Before, week.Tested, week.Moves
	if len(week.Habits) > 0 {
		r.Habit = new(week.Habits[0])
	}
	if r.Conduct, err = s.Conduct.Report(ctx, book, &start, &end); err != nil {
		return Review{}, err
	}
	if r.Refusals, err = s.Store.Refusals(ctx, book.ID, start, end); err != nil {
		return Review{}, err
	}
	halts, err := s.Store.Halts(ctx, book.ID, start, end)
	if err != nil {
		return Review{}, err
	}
	policies, err := s.Policies.Between(ctx, book, start, end)
	if err != nil {
		return Review{}, err
	}
	drawdownLimits, err := s.Store.DrawdownLimits(ctx, book.ID)
	if err != nil {
		return Review{}, err
	}
	p := past{book: book, start: start, end: end, Recap: week, policies: policies, drawdownLimits: drawdownLimits}
	r.Changes = p.changes(halts)
	r.Equity, r.Limits = p.approaches()
	r.Summary = r.sentences(book)
	return r, nil
}

// Quiet reports whether nothing happened in the week.
func (r Review) Quiet() bool {
	return r.Result.TradeCount+len(r.Changes)+r.Conduct.All.Count()+len(r.Refusals)+len(r.Moves) == 0
}
