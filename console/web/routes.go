package web

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"
)

// Route is an address and the handler that answers it. The record that a route
// acts on is named in its query, since a user's id may hold any character.
type Route struct {
	method, path string
	handler      Handler
	// admit is nil where the usual check applies.
	admit Handler
}

// Get is a route that shows a page.
func Get(path string, h Handler) Route { return Route{method: http.MethodGet, path: path, handler: h} }

// Post is a route that receives a form.
func Post(path string, h Handler) Route {
	return Route{method: http.MethodPost, path: path, handler: h}
}

// AdmittedBy returns the route with its own check of who may use it, in place of the usual one.
// The check may answer the request itself, and then the handler does not run.
func (r Route) AdmittedBy(admit Handler) Route {
	r.admit = admit
	return r
}

// Pages are all the pages of the console.
type Pages struct {
	// Public routes are open to anyone.
	Public []Route
	// Personal routes need a session but no team.
	Personal []Route
	// Sections lie under /t/{team}, and are for its members. The first is the team's home.
	Sections []Section
}

func (c *server) mountPages(e *echo.Echo) {
	const teamPrefix = "/t/:team"
	first := &c.pages.Sections[0]
	start := place{first, &first.Tabs[0]}
	c.mount(e, "", anyone, start, c.pages.Public)
	c.mount(e, "", SignedIn, start, append([]Route{Get("/", home)}, c.pages.Personal...))
	c.mount(e, teamPrefix, Member, start, []Route{Get("", backToTab), Get("/", backToTab)})
	for i := range c.pages.Sections {
		section := &c.pages.Sections[i]
		for j, tab := range section.Tabs {
			c.mount(e, teamPrefix, Member, place{section, &section.Tabs[j]}, tab.Routes)
		}
	}
}

// place is where a route lies in the navigation.
type place struct {
	section *Section
	tab     *Tab
}

// mount also answers a GET wherever there is a POST, since a browser comes back
// to a form's address after a sign-in, or from its history.
func (c *server) mount(e *echo.Echo, prefix string, usual Handler, at place, routes []Route) {
	for _, r := range routes {
		admit := r.admit
		if admit == nil {
			admit = usual
		}
		e.Add(r.method, prefix+r.path, c.serve(at, admit, r.handler))
		if !slices.ContainsFunc(routes, func(other Route) bool { return other.path == r.path && other.method == http.MethodGet }) {
			e.GET(prefix+r.path, c.serve(at, admit, backToTab))
		}
	}
}

// OnlyIf shows a form's page only to those who are permitted to run its operation.
func OnlyIf(operation permitter, page Handler) Handler {
	return func(v *Visit) error {
		if err := operation.Permits(v.Actor); err != nil {
			return err
		}
		return page(v)
	}
}

func backToTab(v *Visit) error {
	if !v.inTeam() {
		return v.Redirect("/")
	}
	return v.Redirect(v.URL(v.Tab.Path()))
}

func home(v *Visit) error {
	if len(v.Account.Teams) == 0 {
		return v.Redirect("/teams/new")
	}
	return v.Redirect(TeamURL(v.Account.Teams[0].Team))
}
