package alert

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// A limit raises an alert at nearPct, and another only after its use has fallen under clearPct, so that a wavering price alerts once.
const nearPct, clearPct = 80, 70

// reading has all the conditions that stand in one family, such as a book's limits.
type reading struct {
	family     string
	conditions []condition
}

// condition is a state that no event records. A channel is alerted again only if the condition ended in between, or its occasion changed.
type condition struct {
	name, occasion string
	// alert is nil if the condition is still active, but below the threshold for an alert.
	alert *Alert
}

// hear updates Told from a reading, and returns the alerts that are new to the channel.
func (c *Channel) hear(r reading) (news []Alert) {
	prefix, standing := r.family+"/", map[string]bool{}
	for _, condition := range r.conditions {
		key := prefix + condition.name
		standing[key] = true
		if occasion, told := c.Told[key]; condition.alert != nil && c.wants(condition.alert.Type) && (!told || occasion != condition.occasion) {
			c.Told[key], news = condition.occasion, append(news, *condition.alert)
		}
	}
	maps.DeleteFunc(c.Told, func(key, _ string) bool { return strings.HasPrefix(key, prefix) && !standing[key] })
	return news
}

func (r *round) measureLimits(ctx context.Context) {
	// Half of the round's time is kept for queueing what it has found.
	ctx, cancel := context.WithTimeout(ctx, roundTimeout/2)
	defer cancel()
	for _, book := range r.books {
		if !r.scans && !slices.Contains(r.touched, book.ID) {
			continue
		}
		room, err := op.ReadBook(ctx, r.runner, r.teamID, book.Name, r.Room)
		if err != nil {
			r.skipped = errors.Join(r.skipped, fmt.Errorf("measure the limits of %s: %w", book.ID, err))
			continue
		}
		r.readings = append(r.readings, nearLimits(book, room, r.now))
	}
}

var limitNames = map[string]string{
	risk.DailyLoss: "daily loss limit", risk.MaxLoss: "maximum loss", risk.Drawdown: "drawdown limit",
	risk.OpenRisk: "limit on open risk", risk.Exposure: "limit on exposure", risk.DailyFrequency: "limit on orders a day",
	risk.Overnight: "limit on risk held overnight",
}

type limitFigures struct {
	Code     string     `json:"code"`
	Limit    op.Decimal `json:"limit"`
	Used     op.Decimal `json:"used"`
	Room     op.Decimal `json:"room"`
	UsedPct  int64      `json:"used_pct"`
	Currency string     `json:"currency,omitempty"`
}

func nearLimits(book op.Book, room order.BookRoom, now time.Time) reading {
	out := reading{family: "limit/" + book.ID}
	for _, g := range room.Gauges {
		if !g.Limit.IsPositive() {
			continue
		}
		share, _ := g.Used.Shift(2).QuoRem(g.Limit.Decimal, 0)
		if share.LessThan(decimal.NewFromInt(clearPct)) {
			continue
		}
		c := condition{name: g.Code}
		if g.Code == risk.DailyLoss || g.Code == risk.DailyFrequency {
			c.occasion = op.At(room.DayEndsAt).String()
		}
		if share.GreaterThanOrEqual(decimal.NewFromInt(nearPct)) {
			f := limitFigures{Code: g.Code, Limit: g.Limit, Used: g.Used, Room: g.Room, UsedPct: share.IntPart()}
			text := fmt.Sprintf("The book %s has used %s%% of its %s: %s of %s", book.Name, share, limitNames[g.Code], g.Used, g.Limit)
			if g.Unit == "money" {
				f.Currency, text = room.Currency, text+" "+room.Currency
			}
			if g.Floor != nil && !room.PositionRisk.Add(room.ReservedRisk.Decimal).IsZero() {
				text += ", if every stop is hit"
			}
			c.alert = &Alert{ID: op.NewID("alert"), Type: LimitNear, At: now, Book: book.Name, Text: text + ".", Path: pagePath("/risk", book.Name), Figures: figures(f)}
		}
		out.conditions = append(out.conditions, c)
	}
	return out
}

type silenceFigures struct {
	TokenID    string    `json:"token_id"`
	Agent      string    `json:"agent"`
	Positions  int       `json:"open_positions"`
	LastCallAt time.Time `json:"last_call_at"`
}

// silence has the agents that hold a position, and have made no call for that long.
func (r *round) silence(allowed time.Duration) reading {
	out := reading{family: "silent"}
	for _, h := range r.holders {
		quiet, since := r.now.Sub(h.LastCallAt), strconv.FormatInt(h.LastCallAt.UnixMicro(), 10)
		if quiet < allowed {
			continue
		}
		out.conditions = append(out.conditions, condition{name: h.TokenID, occasion: since, alert: &Alert{
			ID: stableID(h.TokenID, since), Type: AgentSilent, At: r.now, Book: h.Book, Path: pagePath("/positions", h.Book),
			Text: fmt.Sprintf("The agent %s has %s in %s, and has made no call for %s, since %s.",
				quote(h.Name), op.Plural(h.Positions, "open position"), h.Book, op.Plural(int(quiet.Minutes()), "minute"), minute(h.LastCallAt)),
			Figures: figures(silenceFigures{h.TokenID, h.Name, h.Positions, h.LastCallAt}),
		}})
	}
	return out
}

func (r *round) lateSeal() reading {
	out := reading{family: "audit"}
	if day := r.overdue; day != "" {
		out.conditions = []condition{{name: "late", occasion: string(day), alert: &Alert{
			ID: stableID(r.teamID, string(day)), Type: AuditLate, At: r.now, Path: "/audit",
			Text: fmt.Sprintf("The audit record of %s is still not sealed, %s after that day ended.", day, op.Plural(int(r.now.Sub(day.End()).Minutes()), "minute")),
			Figures: figures(struct {
				Day audit.Day `json:"day"`
			}{day}),
		}}}
	}
	return out
}
