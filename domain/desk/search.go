package desk

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// excerptLength is about two lines of a result.
const excerptLength = 160

// Search finds things in all of the team's books.
var Search = op.Define[SearchInput, Results](op.Definition{
	Name: "search_team", Title: "Search the team",
	Description: "Find trades, lessons and plans by their words, a trade by the start of its id, and anything by its whole id or its event's hash, in every book.",
	PersonOnly:  true, Idempotent: true,
	Method: http.MethodGet, Path: "/search",
})

// SearchInput is the input of [Search].
type SearchInput struct {
	Query string `json:"query" doc:"An id, or words that must each appear, in any letter case."`
	Limit int    `json:"limit,omitempty" default:"20" minimum:"1" maximum:"100" doc:"The most hits of each kind."`
}

// Results is the output of [Search].
type Results struct {
	Hits []Hit  `json:"hits" doc:"What has the id, then lessons, plans and trades, the newest of each first."`
	More []Kind `json:"more" doc:"The kinds that have more matches than the limit."`
}

// Hit is one thing that was found.
type Hit struct {
	Kind    Kind         `json:"kind" enum:"decision,intent,trade,lesson,plan,event"`
	ID      string       `json:"id" doc:"For an event, its subject's."`
	Book    string       `json:"book,omitempty" doc:"Absent from what belongs to the whole team."`
	Title   string       `json:"title"`
	Excerpt string       `json:"excerpt" doc:"Its text, around the longest word that was asked for."`
	At      time.Time    `json:"at" doc:"When it was made, or a trade closed."`
	Seq     int64        `json:"seq,omitempty" doc:"An event's place in the chain."`
	Trade   *TradeResult `json:"trade,omitempty"`
}

// SearchStore searches the open transaction's team. Its hits hold their whole text as the excerpt, and come newest first.
type SearchStore interface {
	// WithID finds the decisions, intents, lessons and plans that have the id. A preflight's or a fill's finds its intent.
	WithID(ctx context.Context, id string) ([]Hit, error)
	// EventAbout finds the latest event with the subject, and EventHashed the one with the data or content hash.
	EventAbout(ctx context.Context, subjectID string) ([]Hit, error)
	EventHashed(ctx context.Context, hash string) ([]Hit, error)
	LessonsWith(ctx context.Context, words []string, limit int) ([]Hit, error)
	PlansWith(ctx context.Context, words []string, limit int) ([]Hit, error)
	// TradesStarting finds a book's trades whose id has the prefix, in the order of their ids.
	TradesStarting(ctx context.Context, bookID, prefix string, limit int) ([]ledger.Trade, error)
}

func (s *Service) search(ctx context.Context, call *op.Call, in SearchInput) (out Results, err error) {
	in.Query = strings.TrimSpace(in.Query)
	words := slices.Compact(slices.Sorted(strings.FieldsSeq(in.Query)))
	named, err := s.Index.WithID(ctx, in.Query)
	if err != nil {
		return out, err
	}
	lessons, err := s.Index.LessonsWith(ctx, words, in.Limit+1)
	if err != nil {
		return out, err
	}
	plans, err := s.Index.PlansWith(ctx, words, in.Limit+1)
	if err != nil {
		return out, err
	}
	exact, trades, err := s.searchTrades(ctx, call, in, words)
	if err != nil {
		return out, err
	}
	if out.Hits = slices.Concat(named, exact); len(out.Hits) == 0 {
		if out.Hits, err = s.searchEvents(ctx, in); err != nil {
			return out, err
		}
	}
	for _, hits := range [][]Hit{lessons, plans, trades} {
		if len(hits) > in.Limit {
			hits, out.More = hits[:in.Limit], append(out.More, hits[0].Kind)
		}
		out.Hits = append(out.Hits, hits...)
	}
	for i, hit := range out.Hits {
		out.Hits[i].Excerpt = excerpt(hit.Excerpt, words)
	}
	return out, nil
}

// searchEvents finds what has no page of its own, such as a token or a scan.
func (s *Service) searchEvents(ctx context.Context, in SearchInput) ([]Hit, error) {
	const hashLength = 64
	hits, err := s.Index.EventAbout(ctx, in.Query)
	if err != nil || len(hits) > 0 || len(in.Query) != hashLength {
		return hits, err
	}
	return s.Index.EventHashed(ctx, strings.ToLower(in.Query))
}

// searchTrades returns the trades whose id equals the query in exact, and all other matches in others.
func (s *Service) searchTrades(ctx context.Context, call *op.Call, in SearchInput, words []string) (exact, others []Hit, err error) {
	books, err := s.Ledger.AllBooks(ctx)
	if err != nil {
		return nil, nil, err
	}
	// One more than the limit shows that there are more, and another may be the trade whose id is the query.
	matches := make([][]string, len(books))
	err = s.words.ReadEach(ctx, call, books, func(i int, x *bookWords) { matches[i] = x.latestWith(ctx, words, in.Limit+2) })
	if err != nil {
		return nil, nil, err
	}
	for i, book := range books {
		byID, err := s.Index.TradesStarting(ctx, book.ID, in.Query, in.Limit+1)
		if err != nil {
			return nil, nil, err
		}
		var byWords []ledger.Trade
		if len(matches[i]) > 0 {
			if byWords, err = s.Ledger.TradesByID(ctx, book.ID, matches[i]...); err != nil {
				return nil, nil, err
			}
		}
		seen := map[string]bool{}
		for _, trade := range slices.Concat(byID, byWords) {
			switch {
			case seen[trade.ID]:
			case trade.ID == in.Query:
				exact = append(exact, tradeHit(book, trade))
			default:
				others = append(others, tradeHit(book, trade))
			}
			seen[trade.ID] = true
		}
	}
	slices.SortStableFunc(others, func(a, b Hit) int { return cmp.Or(b.At.Compare(a.At), cmp.Compare(b.ID, a.ID)) })
	return exact, others, nil
}

func tradeHit(book op.Book, t ledger.Trade) Hit {
	return Hit{
		Kind: Trade, ID: t.ID, Book: book.Name, At: t.ClosedAt(),
		Title: t.Symbol + " " + string(t.Direction) + " · " + t.Strategy, Excerpt: paragraphs(t.MarketContext, t.Reflection),
		Trade: &TradeResult{PnL: op.Dec(t.PnL), PnLR: t.PnLR, Currency: book.Currency, Provenance: t.Provenance, ClosedAt: t.ClosedAt(), Voided: t.Voided},
	}
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " · ")
}

// excerpt cuts a long text to one line that shows the longest word that was asked for. asked must not be empty.
func excerpt(text string, asked []string) string {
	// A list shows only the start of a line that is longer than short.
	const wordsBefore, short = 4, 70
	words := strings.Fields(text)
	longest := strings.ToLower(slices.MaxFunc(asked, func(a, b string) int { return len(a) - len(b) }))
	found := slices.IndexFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(word), longest) })
	line := strings.Join(words, " ")
	if utf8.RuneCountInString(line) > short && found > wordsBefore {
		line = "… " + strings.Join(words[found-wordsBefore:], " ")
	}
	return op.Clip(line, excerptLength)
}
