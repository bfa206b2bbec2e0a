package overview

import (
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/desk"
)

// suggestionsOfAKind keeps the list under the box within a small screen.
const suggestionsOfAKind = 4

func showSearch(v *web.Visit) error {
	query := strings.TrimSpace(v.Query("q"))
	if query == "" {
		return v.Render("Search", searchPage(v, query, desk.Results{}))
	}
	results, err := web.Call(v, desk.Search, desk.SearchInput{Query: query})
	if err != nil {
		return err
	}
	return v.Render("Search", searchPage(v, query, results))
}

// showSuggestions answers the search box as it is typed in.
func showSuggestions(v *web.Visit) error {
	query := strings.TrimSpace(v.Query("q"))
	results, err := web.Call(v, desk.Search, desk.SearchInput{Query: query, Limit: suggestionsOfAKind})
	if err != nil {
		return err
	}
	return v.RenderPart(suggestions(v, query, results.Hits))
}

func hitLink(v *web.Visit, hit desk.Hit) ui.Link {
	link := ui.Link{Title: hit.Title}
	switch hit.Kind {
	case desk.Trade:
		link.URL = v.URL("/trades/view", "trade_id", hit.ID, "book", hit.Book)
	case desk.Intent:
		link.URL = v.URL("/inbox/view", "intent_id", hit.ID, "book", hit.Book)
	case desk.Decision:
		link.URL = v.URL("/decisions/view", "id", hit.ID, "book", hit.Book)
	case desk.Lesson:
		link.URL = v.LessonURL(hit.ID)
	case desk.Plan:
		link.URL = v.PlanURL(hit.Book, hit.ID)
	default:
		link.Title, link.URL = format.Words(hit.Title), v.EventURL(hit.Seq)
	}
	return link
}

// hitPlace says what a hit is, from when, and in which book if there is a choice.
func hitPlace(v *web.Visit, hit desk.Hit) string {
	place := format.Words(hit.Kind)
	if hit.Trade != nil && hit.Trade.Voided {
		place = "Voided trade"
	}
	if hit.Book != "" && len(v.Books) > 1 {
		place += " in " + hit.Book
	}
	return place + " · " + format.Date(hit.At, v.Zone)
}

// moreLinks lead to the listings that have all of a kind's matches. A listing of trades
// or plans is of one book, so there is a link for each book that had a hit.
func moreLinks(v *web.Visit, kind desk.Kind, query string, hits []desk.Hit) (links []ui.Link) {
	for _, hit := range hits {
		if hit.Kind != kind {
			continue
		}
		link := ui.Link{Title: "browse the " + string(kind) + "s"}
		switch kind {
		case desk.Lesson:
			link.URL = v.URL("/constitution", "query", query)
		case desk.Plan:
			link.URL = v.URL("/plans", "book", hit.Book)
		default:
			link.URL = v.URL("/trades", "book", hit.Book, "text", query)
		}
		if kind != desk.Lesson && len(v.Books) > 1 {
			link.Title += " in " + hit.Book
		}
		if !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	return links
}
