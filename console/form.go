package console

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

// form returns the form that posts to action, holding its first values (names
// and values in turn), or what was typed if this request sent it.
func (v *visit) form(action string, first ...string) *ui.Form {
	return v.formOf(action, values(first...))
}

// formOf is [visit.form] for values that are at hand already.
func (v *visit) formOf(action string, first url.Values) *ui.Form {
	if v.isPost() && v.request().URL.RequestURI() == action {
		return &ui.Form{Action: action, CSRF: v.csrfToken, Values: v.request().PostForm, Problem: v.problem}
	}
	return &ui.Form{Action: action, CSRF: v.csrfToken, Values: first}
}

// filter returns the form whose values are the query of this page's address.
func (v *visit) filter() *ui.Form {
	return &ui.Form{Action: v.request().URL.Path, Values: v.request().URL.Query(), Problem: v.problem}
}

// submit runs an operation on the request's form and query, whose names are the operation's arguments.
func submit[In, Out any](v *visit, operation *op.Operation[In, Out]) (Out, error) {
	var none Out
	if err := operation.Permits(v.actor); err != nil {
		return none, err
	}
	in, err := bind[In](v)
	if err != nil {
		return none, err
	}
	return callOnce(v, operation, in)
}

// callOnce runs the operation under the form's idempotency key.
func callOnce[In, Out any](v *visit, operation *op.Operation[In, Out], in In) (Out, error) {
	request := op.RequestFrom(v.ctx)
	request.IdempotencyKey = v.idempotencyKey()
	return operation.Call(op.WithRequest(v.ctx, request), v.Runner, v.actor, in)
}

// bind reads an input from the request's form and query. Names that start with an underscore are the console's own.
func bind[In any](v *visit) (In, error) {
	arguments := url.Values{}
	for _, sent := range []url.Values{v.request().PostForm, v.request().URL.Query()} {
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
		arguments.Set("book", v.book.Name)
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

// idempotencyKey covers the form's values with its nonce: the same form sent
// twice is one request, and one that was changed after going back is another.
func (v *visit) idempotencyKey() string {
	request := v.request()
	if request.PostForm.Get(ui.NonceField) == "" {
		return ""
	}
	return fmt.Sprintf("form-%x", sha256.Sum256([]byte(request.URL.RequestURI()+"\n"+request.PostForm.Encode())))
}

// refuse shows a page again, with what was typed and why it was refused.
func (v *visit) refuse(err error, page handler) error {
	v.noteProblem(err)
	return page(v)
}

func (v *visit) noteProblem(err error) {
	failure := v.noteFailure(err)
	v.problem = &ui.Problem{Field: failure.Field, Message: failure.Message}
}
