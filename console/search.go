package console

import (
	"strings"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/op"
)

// suggestionsOfAKind keeps the list under the box within a small screen.
const suggestionsOfAKind = 4

func showSearch(v *visit) error {
	query := strings.TrimSpace(v.query("q"))
	if query == "" {
		return v.render("Search", searchPage(v, query, desk.Results{}))
	}
	results, err := call(v, desk.Search, desk.SearchInput{Query: query})
	if err != nil {
		return err
	}
	return v.render("Search", searchPage(v, query, results))
}

// showSuggestions answers the search box as it is typed in.
func showSuggestions(v *visit) error {
	query := strings.TrimSpace(v.query("q"))
	results, err := call(v, desk.Search, desk.SearchInput{Query: query, Limit: suggestionsOfAKind})
	if err != nil {
		return err
	}
	return v.renderPart(suggestions(v, query, results.Hits))
}

// pagesStarting lets the search box stand in for the sidebar.
func (v *visit) pagesStarting(prefix string) (links []ui.Link) {
	for _, group := range navigation {
		for _, item := range group.items {
			if strings.HasPrefix(strings.ToLower(item.title), strings.ToLower(prefix)) {
				links = append(links, ui.Link{Title: item.title, URL: v.url(item.path)})
			}
		}
	}
	return links
}

func (v *visit) hitLink(hit desk.Hit) ui.Link {
	link := ui.Link{Title: hit.Title}
	switch hit.Kind {
	case desk.Trade:
		link.URL = v.url("/trades/view", "trade_id", hit.ID, "book", hit.Book)
	case desk.Intent:
		link.URL = v.url("/inbox/view", "intent_id", hit.ID, "book", hit.Book)
	case desk.Decision:
		link.URL = v.url("/decisions/view", "id", hit.ID, "book", hit.Book)
	case desk.Lesson:
		link.URL = v.lessonURL(hit.ID)
	case desk.Plan:
		link.URL = v.planURL(hit.Book, hit.ID)
	default:
		link.Title, link.URL = format.Words(hit.Title), v.eventURL(hit.Seq)
	}
	return link
}

// planURL opens the book's plans at the page that begins with this one.
func (v *visit) planURL(book, id string) string {
	// A page holds the ids below its cursor, and no id lies between this one and its extension.
	return v.url("/plans", "book", book, "cursor", op.CursorAt(id+"0"))
}

// hitPlace says what a hit is, from when, and in which book if there is a choice.
func (v *visit) hitPlace(hit desk.Hit) string {
	place := format.Words(hit.Kind)
	if hit.Book != "" && len(v.books) > 1 {
		place += " in " + hit.Book
	}
	return place + " · " + format.Date(hit.At, v.zone)
}

// moreURL leads to the listing that has all of a kind's matches.
func (v *visit) moreURL(kind desk.Kind, query string) string {
	switch kind {
	case desk.Lesson:
		return v.url("/constitution", "query", query)
	case desk.Plan:
		return v.url("/plans")
	default:
		return v.url("/trades")
	}
}
