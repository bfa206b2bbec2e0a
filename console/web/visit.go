package web

import (
	"context"
	"mime/multipart"
	"net/http"
	"net/url"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// Visit is one request, with all that is known about who makes it and where.
type Visit struct {
	*server
	echo echo.Context
	Ctx  context.Context

	// Actor and Account are set once a person is signed in.
	Actor   op.Actor
	Account team.Account
	// Team, Books, Book and Zone are set on a team's pages. The zone is the book's.
	Team  team.AccountTeam
	Books []team.BookView
	Book  team.BookView
	Zone  *time.Location
	// section and Tab are those that the page belongs to.
	section *Section
	Tab     *Tab

	CSRF   string
	Status int
	// parts is the unread rest of a form with files.
	parts *multipart.Reader
	// Problem is why the request's form or filter was refused.
	Problem *ui.Problem
}

func (c *server) newVisit(web echo.Context) *Visit {
	request := op.RequestFrom(web.Request().Context())
	request.Channel, request.IdempotencyKey = op.ChannelConsole, ""
	return &Visit{server: c, echo: web, Ctx: op.WithRequest(web.Request().Context(), request), Status: http.StatusOK}
}

// Call runs an operation as the visitor.
func Call[In, Out any](v *Visit, operation *op.Operation[In, Out], in In) (Out, error) {
	return operation.Call(v.Ctx, v.Runner, v.Actor, in)
}

// permitter is any operation.
type permitter interface{ Permits(op.Actor) error }

// May reports whether the visitor's role allows the operation.
func (v *Visit) May(operation permitter) bool {
	return operation.Permits(v.Actor) == nil
}

// Response is the response being written.
func (v *Visit) Response() *echo.Response { return v.echo.Response() }

// TeamSlug is the team that the address names, whether or not the visitor is a member.
func (v *Visit) TeamSlug() string { return v.echo.Param("team") }

// Request is the request being answered.
func (v *Visit) Request() *http.Request { return v.echo.Request() }

// Query returns a value from the address, or "".
func (v *Visit) Query(name string) string { return v.echo.QueryParam(name) }

// IsPost reports whether the request sends a form.
func (v *Visit) IsPost() bool { return v.Request().Method == http.MethodPost }
func (v *Visit) inTeam() bool { return v.Book.Name != "" }

// InBook names the open book in an operation's input.
func (v *Visit) InBook() op.InBook { return op.InBook{Book: v.Book.Name} }

// Paging is the page of a listing that the address asks for.
func (v *Visit) Paging() op.Paging { return op.Paging{Cursor: v.Query("cursor")} }

// TeamURL is the address of a team's home.
func TeamURL(slug string) string { return "/t/" + slug }

// URL is the address of one of the team's pages, in the present book unless the query
// names another. The query is given as names and values in turn.
func (v *Visit) URL(path string, query ...string) string {
	all := Values(append([]string{"book", v.Book.Name}, query...)...)
	if all.Get("book") == op.DefaultBook {
		all.Del("book")
	}
	return WithQuery(TeamURL(v.Team.Team)+path, all)
}

// pageURLs are the addresses for a [ui.Pager] below a listing.
func (v *Visit) pageURLs(page op.Page) (first, next string) {
	if v.IsPost() {
		return "", ""
	}
	query, path := v.Request().URL.Query(), v.Request().URL.Path
	if query.Has("cursor") {
		query.Del("cursor")
		first = WithQuery(path, query)
	}
	if page.NextCursor != "" {
		query.Set("cursor", page.NextCursor)
		next = WithQuery(path, query)
	}
	return first, next
}

// Values reads names and values in turn, and leaves out the empty ones.
func Values(pairs ...string) url.Values {
	all := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			all.Set(pairs[i], pairs[i+1])
		}
	}
	return all
}

// WithQuery adds a query to a path, unless it is empty.
func WithQuery(path string, query url.Values) string {
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}
