package web

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/a-h/templ"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/op"
)

// Render answers with a page: inside the team's shell, or alone outside a team.
func (v *Visit) Render(title string, content templ.Component) error {
	// The content goes first, so that the frame knows whether a field showed the problem.
	inner, err := v.draw(content)
	if err != nil {
		return fmt.Errorf("render %s: %w", title, err)
	}
	frame := doorway
	if v.inTeam() {
		frame = shell
	}
	var page bytes.Buffer
	if err := frame(v, title, templ.Raw(string(inner))).Render(v.Ctx, &page); err != nil {
		return fmt.Errorf("render the frame of %s: %w", title, err)
	}
	return v.echo.HTMLBlob(v.Status, page.Bytes())
}

// RenderPart answers a page's script with a piece of that page.
func (v *Visit) RenderPart(part templ.Component) error {
	html, err := v.draw(part)
	if err != nil {
		return fmt.Errorf("render %s: %w", v.Request().URL.Path, err)
	}
	return v.echo.HTMLBlob(v.Status, html)
}

// draw renders content in the page's wording, and again if a message came before a field that it names.
func (v *Visit) draw(content templ.Component) ([]byte, error) {
	wording := ui.NewWording(cmp.Or(v.Zone, time.UTC), v.names())
	v.Ctx = wording.Into(v.Ctx)
	var html bytes.Buffer
	err := content.Render(v.Ctx, &html)
	if err == nil && wording.Outdated() {
		html.Reset()
		err = content.Render(v.Ctx, &html)
	}
	return html.Bytes(), err
}

// Redirect leads to another page.
func (v *Visit) Redirect(url string) error { return v.echo.Redirect(http.StatusSeeOther, url) }

// fail answers with an error page, or with the way to sign in and come back.
func (v *Visit) fail(err error) error {
	if v.Response().Committed {
		return err
	}
	if op.Is(err, op.Unauthenticated) {
		v.SetCookie(SessionCookie, "", Expired)
		if here := v.Request().URL.RequestURI(); here != "/" {
			return v.Redirect(WithQuery("/login", Values(NextParam, here)))
		}
		return v.Redirect("/login")
	}
	failure := v.noteFailure(err)
	v.Problem = nil
	return v.Render(errorTitle(failure.Code), errorPage(v, failure))
}

// noteFailure sets the reply's status, and logs a failure of the console's own: the Runner logs the others.
func (v *Visit) noteFailure(err error) *op.Error {
	failure := op.AsError(err)
	if failure.Code == op.Internal && error(failure) != err { //nolint:errorlint // AsError made it only if it is not err itself.
		v.Logger.ErrorContext(v.Ctx, "page failed", "request_id", op.RequestFrom(v.Ctx).ID, "cause", err)
	}
	if failure.RetryAfter > 0 {
		v.Response().Header().Set("Retry-After", strconv.Itoa(failure.RetrySeconds()))
	}
	v.Status = failure.Code.HTTPStatus()
	return failure
}

// PageNotFound is the handler of an address that has no page.
func PageNotFound(*Visit) error {
	return op.Errorf(op.NotFound, "there is no page at this address: check it for a typing mistake")
}

func errorTitle(code op.Code) string {
	switch code {
	case op.NotFound:
		return "Not found"
	case op.Forbidden:
		return "Not allowed"
	case op.RateLimited, op.Unavailable:
		return "Try again in a moment"
	case op.Internal:
		return "Something went wrong"
	default:
		return "That did not work"
	}
}
