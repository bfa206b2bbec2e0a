package console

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

// visit is one request, with all that is known about who makes it and where.
type visit struct {
	*console
	web echo.Context
	ctx context.Context

	// actor and account are set once a person is signed in.
	actor   op.Actor
	account team.Account
	// team, books, book and zone are set on a team's pages. The zone is the book's.
	team  team.AccountTeam
	books []team.BookView
	book  team.BookView
	zone  *time.Location

	csrfToken string
	status    int
	// parts is the unread rest of a form with files.
	parts *multipart.Reader
	// problem is why the request's form or filter was refused.
	problem *ui.Problem
}

func (c *console) newVisit(web echo.Context) *visit {
	request := op.RequestFrom(web.Request().Context())
	request.Channel, request.IdempotencyKey = op.ChannelConsole, ""
	return &visit{console: c, web: web, ctx: op.WithRequest(web.Request().Context(), request), status: http.StatusOK}
}

// call runs an operation as the visitor.
func call[In, Out any](v *visit, operation *op.Operation[In, Out], in In) (Out, error) {
	return operation.Call(v.ctx, v.Runner, v.actor, in)
}

// permitter is any operation.
type permitter interface{ Permits(op.Actor) error }

// may reports whether the visitor's role allows the operation.
func (v *visit) may(operation permitter) bool {
	return operation.Permits(v.actor) == nil
}

func (v *visit) request() *http.Request   { return v.web.Request() }
func (v *visit) query(name string) string { return v.web.QueryParam(name) }
func (v *visit) isPost() bool             { return v.request().Method == http.MethodPost }
func (v *visit) inTeam() bool             { return v.book.Name != "" }
func (v *visit) inBook() op.InBook        { return op.InBook{Book: v.book.Name} }

// paging is the page of a listing that the address asks for.
func (v *visit) paging() op.Paging { return op.Paging{Cursor: v.query("cursor")} }

func teamURL(slug string) string { return "/t/" + slug }

// url is the address of one of the team's pages, in the present book unless the
// query names another. The query is given as names and values in turn.
func (v *visit) url(path string, query ...string) string {
	all := values(append([]string{"book", v.book.Name}, query...)...)
	if all.Get("book") == op.DefaultBook {
		all.Del("book")
	}
	return withQuery(teamURL(v.team.Team)+path, all)
}

// pageURLs are the addresses for a [ui.Pager] below a listing.
func (v *visit) pageURLs(page op.Page) (first, next string) {
	if v.isPost() {
		return "", ""
	}
	query, path := v.request().URL.Query(), v.request().URL.Path
	if query.Has("cursor") {
		query.Del("cursor")
		first = withQuery(path, query)
	}
	if page.NextCursor != "" {
		query.Set("cursor", page.NextCursor)
		next = withQuery(path, query)
	}
	return first, next
}

// values reads names and values in turn, and leaves out the empty ones.
func values(pairs ...string) url.Values {
	all := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			all.Set(pairs[i], pairs[i+1])
		}
	}
	return all
}

func withQuery(path string, query url.Values) string {
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}
