package console

import (
	"bytes"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/a-h/templ"

	"github.com/ballast-desk/ballast/domain/op"
)

// render answers with a page: inside the team's shell, or alone outside a team.
func (v *visit) render(title string, content templ.Component) error {
	// The content goes first, so that the frame knows whether a field showed the problem.
	var inner, page bytes.Buffer
	if err := content.Render(v.ctx, &inner); err != nil {
		return fmt.Errorf("render %s: %w", title, err)
	}
	frame := doorway
	if v.inTeam() {
		frame = shell
	}
	if err := frame(v, title, templ.Raw(inner.String())).Render(v.ctx, &page); err != nil {
		return fmt.Errorf("render the frame of %s: %w", title, err)
	}
	return v.web.HTMLBlob(v.status, page.Bytes())
}

// renderPart answers a page's script with a piece of that page.
func (v *visit) renderPart(part templ.Component) error {
	var html bytes.Buffer
	if err := part.Render(v.ctx, &html); err != nil {
		return fmt.Errorf("render %s: %w", v.request().URL.Path, err)
	}
	return v.web.HTMLBlob(v.status, html.Bytes())
}

func (v *visit) redirect(url string) error { return v.web.Redirect(http.StatusSeeOther, url) }

// fail answers with an error page, or with the way to sign in and come back.
func (v *visit) fail(err error) error {
	if v.web.Response().Committed {
		return err
	}
	if op.Is(err, op.Unauthenticated) {
		v.setCookie(sessionCookie, "", expired)
		if here := v.request().URL.RequestURI(); here != "/" {
			return v.redirect(withQuery("/login", values(nextParam, here)))
		}
		return v.redirect("/login")
	}
	failure := v.noteFailure(err)
	v.problem = nil
	return v.render(errorTitle(failure.Code), errorPage(v, failure))
}

// noteFailure sets the reply's status, and logs a failure of the console's own: the Runner logs the others.
func (v *visit) noteFailure(err error) *op.Error {
	failure := op.AsError(err)
	if failure.Code == op.Internal && error(failure) != err { //nolint:errorlint // AsError made it only if it is not err itself.
		v.Logger.ErrorContext(v.ctx, "page failed", "request_id", op.RequestFrom(v.ctx).ID, "cause", err)
	}
	if failure.RetryAfter > 0 {
		v.web.Response().Header().Set("Retry-After", strconv.Itoa(failure.RetrySeconds()))
	}
	v.status = failure.Code.HTTPStatus()
	return failure
}

func pageNotFound(*visit) error {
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

// sentence gives an operation's message a capital and a full stop.
func sentence(message string) string {
	message = strings.TrimSuffix(message, ".") + "."
	// A name such as pnl_r keeps its spelling.
	if firstWord, _, _ := strings.Cut(message, " "); strings.Contains(firstWord, "_") {
		return message
	}
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + message[size:]
}
