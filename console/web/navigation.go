package web

import (
	"strings"

	"github.com/ballast-desk/ballast/console/ui"
)

// Section is an entry of the sidebar, with all its pages.
type Section struct {
	Title string
	// Icon is an SVG path, stroked on a grid of 16.
	Icon string
	// Tabs are drawn above every page of the section, if there are several. The sidebar opens the first.
	Tabs []Tab
}

// Tab is a page of a section, with the forms and detail pages that it leads to.
type Tab struct {
	Title string
	// Keywords are other names by which the search box finds the tab, separated by spaces.
	Keywords string
	// Routes begin with the tab's own page.
	Routes []Route
}

// Path is the address of the tab's own page within a team.
func (t *Tab) Path() string { return t.Routes[0].path }

func (v *Visit) tabLinks() (links []ui.Link) {
	for _, tab := range v.section.Tabs {
		links = append(links, ui.Link{Title: tab.Title, URL: v.URL(tab.Path()), Current: tab.Path() == v.Tab.Path()})
	}
	return links
}

// PagesNamed returns links to the sections and tabs that have a name starting with the prefix, in any case.
func (v *Visit) PagesNamed(prefix string) (links []ui.Link) {
	matches := func(names string) bool {
		return strings.Contains(" "+strings.ToLower(names), " "+strings.ToLower(prefix))
	}
	for _, section := range v.pages.Sections {
		for i, tab := range section.Tabs {
			switch {
			case matches(tab.Title + " " + tab.Keywords):
				links = append(links, ui.Link{Title: tab.Title, URL: v.URL(tab.Path())})
			case i == 0 && matches(section.Title):
				links = append(links, ui.Link{Title: section.Title, URL: v.URL(tab.Path())})
			}
		}
	}
	return links
}
