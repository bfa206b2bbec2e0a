package web

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"strings"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/op"
)

// Form returns the form that posts to action, holding its first values (names
// and values in turn), or what was typed if this request sent it.
func (v *Visit) Form(action string, first ...string) *ui.Form {
	return v.FormOf(action, Values(first...))
}

// FormOf is [Visit.Form] for values that are at hand already.
func (v *Visit) FormOf(action string, first url.Values) *ui.Form {
	if v.sent(action) {
		return &ui.Form{Action: action, CSRF: v.CSRF, Values: v.Request().PostForm, Problem: v.Problem}
	}
	return &ui.Form{Action: action, CSRF: v.CSRF, Values: first}
}

// sent reports whether this request is the form that posts to action.
func (v *Visit) sent(action string) bool { return v.IsPost() && v.Request().URL.RequestURI() == action }

// Filter returns the form whose values are the query of this page's address.
func (v *Visit) Filter() *ui.Form {
	return &ui.Form{Action: v.Request().URL.Path, Values: v.Request().URL.Query(), Problem: v.Problem}
}

// Submit runs an operation on the request's form and query, whose names are the operation's arguments.
func Submit[In, Out any](v *Visit, operation *op.Operation[In, Out]) (Out, error) {
	var none Out
	if err := operation.Permits(v.Actor); err != nil {
		return none, err
	}
	in, err := Bind[In](v)
	if err != nil {
		return none, err
	}
	return CallOnce(v, operation, in)
}

// CallOnce runs the operation under the form's idempotency key.
func CallOnce[In, Out any](v *Visit, operation *op.Operation[In, Out], in In) (Out, error) {
	request := op.RequestFrom(v.Ctx)
	request.IdempotencyKey = v.IdempotencyKey()
	return operation.Call(op.WithRequest(v.Ctx, request), v.Runner, v.Actor, in)
}

// Bind reads an input from the request's form and query. Names that start with an underscore are the console's own.
func Bind[In any](v *Visit) (In, error) {
	arguments := url.Values{}
	for _, sent := range []url.Values{v.Request().PostForm, v.Request().URL.Query()} {
		for name, texts := range sent {
			if strings.HasPrefix(name, "_") {
				continue
			}
			arguments.Del(name)
			for _, text := range texts {
				// Browsers send every line break as CRLF, which would turn an untouched text into a change.
				arguments.Add(name, strings.ReplaceAll(text, "\r\n", "\n"))
			}
		}
	}
	arguments.Del("book")
	if _, inBook := reflect.TypeFor[In]().FieldByName("Book"); inBook {
		arguments.Set("book", v.Book.Name)
	}
	gatherObjects(arguments)
	return op.Bind[In](op.FormArgs(arguments))
}

// gatherObjects turns fields with names such as trigger.regime into one argument, a JSON object.
func gatherObjects(arguments url.Values) {
	objects := map[string]map[string]string{}
	for name := range arguments {
		object, key, isMember := strings.Cut(name, ".")
		if !isMember {
			continue
		}
		if objects[object] == nil {
			objects[object] = map[string]string{}
		}
		if text := arguments.Get(name); text != "" {
			objects[object][key] = text
		}
		arguments.Del(name)
	}
	for name, object := range objects {
		document, _ := json.Marshal(object) // strings always encode
		arguments.Set(name, string(document))
	}
}

// IdempotencyKey is a hash of the form's URL and values, including its nonce, or "" if it has no nonce. The same
// form sent twice is one request, and a form that was changed after going back is another.
func (v *Visit) IdempotencyKey() string {
	request := v.Request()
	if request.PostForm.Get(ui.NonceField) == "" {
		return ""
	}
	return fmt.Sprintf("form-%x", sha256.Sum256([]byte(request.URL.RequestURI()+"\n"+request.PostForm.Encode())))
}

// Refuse shows a page again, with what was typed and why it was refused.
func (v *Visit) Refuse(err error, page Handler) error {
	v.NoteProblem(err)
	return page(v)
}

// NoteProblem sets the response's status, and keeps the error for the page to show.
func (v *Visit) NoteProblem(err error) {
	failure := v.noteFailure(err)
	v.Problem = &ui.Problem{Field: failure.Field, Message: failure.Message}
}
