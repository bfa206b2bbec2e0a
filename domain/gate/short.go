package gate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/recall"
)

const (
	// shortBytes bounds a short brief's JSON, at about 600 tokens. keptBytes of them are kept for decision_id and left_out, which come last.
	shortBytes, keptBytes = 2500, 190
	// shortMemories is how many trades a short brief describes. One place is kept for a loss that does not match the market_context text.
	shortMemories = 5
	// plainMemories is how many it describes when none matches that text.
	plainMemories = 3
	// A sentence of Ballast's is cut at sentenceLength characters, and a user's text at quoteLength.
	sentenceLength, quoteLength = 400, 140
	// leastLength is the shortest cut that still says something.
	leastLength = 70
	// nameLength is where a name is cut within a sentence, so that a long one leaves room for the figures.
	nameLength = 32
)

// shortener fills a short brief from the full one, with the most important things first.
type shortener struct {
	short, full Brief
	kept        *assessment
	book        op.Book
	// names cuts the long names of the question.
	names *strings.Replacer
}

// shorten returns the short form of a brief, and leaves in its record only what that shows.
func shorten(full Brief, kept *assessment, on occasion) Brief {
	s := &shortener{full: full, kept: kept, book: on.Book, names: cutNames(kept.setup.Strategy, kept.setup.Symbol, kept.setup.Regime), short: Brief{
		Verdict: full.Verdict, Room: full.Room, RecallLoading: full.RecallLoading,
		Advice: Advice{PositionMultiplier: full.PositionMultiplier, Recommendation: on.preface() + headline(full.Verdict), LimitedBy: full.LimitedBy, AsOf: full.AsOf, Derived: full.Derived},
	}}
	reasons := slices.Concat(kept.advice.Reasons, kept.withheld)
	first := 1
	if full.RecallLoading {
		reasons, first = slices.Insert(reasons, 1, recallLoading), 2
	}
	var memories []recall.Memory
	if full.Recall != nil {
		memories = worthTelling(*full.Recall)
	}
	var told []recall.Memory
	tell := func(from, to int) {
		for _, m := range part(memories, from, to) {
			if s.say(&s.short.Memories, quoteLength, func(length int) string { return s.tellMemory(m, length) }) {
				told = append(told, m)
			}
		}
	}

	kept.planIDs, kept.lessonIDs = nil, nil
	s.addReasons(part(reasons, 0, first))
	s.set(&s.short.WouldChange, full.WouldChange)
	tell(0, 1)
	s.addPlans(part(full.TriggeredPlans, 0, 1))
	s.addLessons(part(full.CriticalLessons, 0, 1))
	s.addPositions(0, min(1, kept.related))
	if full.Recall != nil {
		s.set(&s.short.BaseRate, tellBaseRate(*full.Recall))
	}
	tell(1, 2)
	s.addReasons(reasons[first:])
	tell(2, shortMemories)
	s.addPlans(part(full.TriggeredPlans, 1, len(full.TriggeredPlans)))
	s.addLessons(part(full.CriticalLessons, 1, len(full.CriticalLessons)))
	s.addPositions(min(1, kept.related), len(full.Positions))

	s.short.LeftOut = s.leftOut(len(reasons))
	if shown := kept.recalled; shown != nil {
		untold := func(t ledger.ShownTrade) bool { return !slices.ContainsFunc(told, isTrade(t.TradeID)) }
		shown.Trades, shown.Warnings, shown.Beliefs = slices.DeleteFunc(shown.Trades, untold), slices.DeleteFunc(shown.Warnings, untold), shown.Beliefs[:0]
	}
	return s.short
}

func cutNames(names ...string) *strings.Replacer {
	var pairs []string
	for _, name := range names {
		if cut := op.Clip(name, nameLength); cut != name {
			pairs = append(pairs, name, cut)
		}
	}
	return strings.NewReplacer(pairs...)
}

// part returns list[from:to], with both bounds capped at the list's length.
func part[T any](list []T, from, to int) []T { return list[min(from, len(list)):min(to, len(list))] }

func isTrade(id string) func(recall.Memory) bool {
	return func(m recall.Memory) bool { return m.MemoryID == id }
}

// worthTelling chooses the trades for a short brief. Those that match the market_context text come first, starting with the first warning,
// and with one for each topic before a second. The worst similar losses follow, and then the best other memories.
func worthTelling(r recall.RecallOutput) (chosen []recall.Memory) {
	take := func(from []recall.Memory, bearing bool, upTo int) {
		for _, m := range from {
			if len(chosen) < upTo && m.MemoryType == ledger.Episodic && (m.Relevance > 0) == bearing && !slices.ContainsFunc(chosen, isTrade(m.MemoryID)) {
				chosen = append(chosen, m)
			}
		}
	}
	byRelevance := slices.Concat(r.Warnings, r.Memories)
	slices.SortStableFunc(byRelevance, func(a, b recall.Memory) int { return cmp.Compare(b.Relevance, a.Relevance) })
	take(r.Warnings, true, 1)
	for _, m := range byRelevance {
		if !slices.ContainsFunc(chosen, func(c recall.Memory) bool { return c.Topic == m.Topic }) {
			take([]recall.Memory{m}, true, shortMemories-1)
		}
	}
	take(byRelevance, true, shortMemories-1)
	take(r.Warnings, false, max(plainMemories-1, len(chosen)+1))
	take(r.Memories, false, plainMemories)
	return chosen
}

func (s *shortener) fits() bool {
	document, err := json.Marshal(s.short)
	return err == nil && len(document) <= shortBytes-keptBytes
}

// say adds a sentence to a list, at the greatest length that fits. It reports false if none does.
func (s *shortener) say(list *[]string, length int, sentence func(length int) string) bool {
	before := *list
	for ; length >= leastLength; length /= 2 {
		if *list = append(slices.Clip(before), sentence(length)); s.fits() {
			return true
		}
	}
	*list = before
	return false
}

// set fills a field with as much of a text as fits.
func (s *shortener) set(field *string, text string) {
	for length := sentenceLength; length >= leastLength; length /= 2 {
		if *field = op.Clip(s.names.Replace(text), length); s.fits() {
			return
		}
	}
	*field = ""
}

func (s *shortener) addReasons(reasons []string) {
	for _, reason := range reasons {
		s.say(&s.short.Reasons, sentenceLength, func(length int) string { return op.Clip(s.names.Replace(reason), length) })
	}
}

func (s *shortener) addPlans(plans []plan.View) {
	for _, p := range plans {
		if !s.say(&s.short.Plans, quoteLength, func(length int) string {
			return fmt.Sprintf("Planned for this market: %s, because: %s", quote(string(p.PlannedAction), length), quote(p.Reasoning, length))
		}) {
			return
		}
		s.kept.planIDs = append(s.kept.planIDs, p.PlanID)
	}
}

func (s *shortener) addLessons(lessons []constitution.LessonView) {
	for _, lesson := range lessons {
		if !s.say(&s.short.Lessons, quoteLength, func(length int) string { return quote(lesson.Description, length) }) {
			return
		}
		s.kept.lessonIDs = append(s.kept.lessonIDs, lesson.LessonID)
	}
}

func (s *shortener) addPositions(from, to int) {
	for _, p := range part(s.full.Positions, from, to) {
		p.TokenID, p.MarkSource = "", ""
		if s.short.Positions = append(s.short.Positions, p); !s.fits() {
			s.short.Positions = s.short.Positions[:len(s.short.Positions)-1]
			return
		}
	}
}

func (s *shortener) leftOut(reasons int) string {
	var counts []string
	count := func(n int, noun string) {
		if n > 0 {
			counts = append(counts, op.Plural(n, noun))
		}
	}
	count(reasons-len(s.short.Reasons), "reason")
	count(len(s.full.TriggeredPlans)-len(s.short.Plans), "plan")
	count(s.kept.lessons-len(s.short.Lessons), "critical lesson")
	count(s.kept.positions-len(s.short.Positions), "open position")
	if counts == nil {
		return ""
	}
	return strings.Join(counts, ", ") + ". Ask with detail full."
}

// quote puts a user's text on one line.
func quote(text string, length int) string {
	return op.Clip(strings.Join(strings.Fields(text), " "), length)
}

func (s *shortener) tellMemory(m recall.Memory, length int) string {
	why, result := "Similar", "broke even"
	if m.Relevance > 0 {
		why = "Matches your words"
	}
	if !m.PnL.IsZero() {
		result = fmt.Sprintf("%s %s %s", map[bool]string{false: "made", true: "lost"}[m.PnL.IsNegative()], m.PnL.Abs(), m.Currency)
	}
	if r := (ledger.Facts{PnL: m.PnL.Decimal, PnLR: m.PnLR}).R(); r != nil {
		result += fmt.Sprintf(" (%+.1fR)", *r)
	}
	sentence := fmt.Sprintf("%s: %s trade %s, %s %s", why, m.Provenance, m.MemoryID, m.Direction, m.Symbol)
	if !strings.EqualFold(m.Strategy, s.kept.setup.Strategy) {
		sentence += " under " + quote(m.Strategy, nameLength)
	}
	sentence += fmt.Sprintf(", %s on %s.", result, m.ClosedAt.In(s.book.Zone).Format(time.DateOnly))
	for _, said := range [...][2]string{{"Market", m.MarketContext}, {"Reflection", *cmp.Or(m.Reflection, new(""))}, {"Tags", strings.Join(m.Tags, ", ")}} {
		if text := quote(said[1], length); text != "" {
			sentence += " " + said[0] + ": “" + text + "”"
		}
	}
	return sentence
}

func tellBaseRate(r recall.RecallOutput) string {
	switch {
	case r.BaseRate.N == 0:
		return ""
	case r.WiderRate == nil:
		return "In a like market: " + tellRate(r.BaseRate)
	default:
		return "Matching your words: " + tellRate(r.BaseRate) + " All in a like market: " + tellRate(*r.WiderRate)
	}
}

func tellRate(rate recall.BaseRate) string {
	sentence := op.Plural(rate.N, "trade")
	if rate.Provenance.Live < rate.N {
		sentence += fmt.Sprintf(" (%d live)", rate.Provenance.Live)
	}
	sentence += fmt.Sprintf(", %d won, %d lost", rate.Wins, rate.Losses)
	if rate.MeanR != nil {
		sentence += fmt.Sprintf(", mean %+.2fR", *rate.MeanR)
		if rate.NWithR < rate.N {
			sentence += fmt.Sprintf(" of the %d with an R", rate.NWithR)
		}
	}
	if rate.Low != nil {
		sentence += fmt.Sprintf(" (95%%: %+.2f to %+.2f)", *rate.Low, *rate.High)
	}
	return sentence + "."
}
