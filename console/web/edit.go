package web

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/op"
)

// ShownField holds a digest of each value that an edit form was drawn with. Only the fields that
// differ from it are sent on, so a form that was left open undoes nothing that was saved meanwhile.
const ShownField = "_shown"

// EditForm returns the form that edits stored values; its template must have f.Hidden(web.ShownField).
// After a refusal or a preview it holds what is stored now, with the person's changes on top.
func (v *Visit) EditForm(action string, stored url.Values) *ui.Form {
	f := v.FormOf(action, stored)
	f.Values = maps.Clone(stored)
	if v.sent(action) {
		maps.Copy(f.Values, v.edits())
	}
	shown := url.Values{}
	for name := range stored {
		shown.Set(name, digestOfField(stored.Get(name)))
	}
	f.Values.Set(ShownField, shown.Encode())
	return f
}

// edits are the request's fields, less those that are as the form showed them.
func (v *Visit) edits() url.Values {
	sent := maps.Clone(v.Request().PostForm)
	shown, _ := url.ParseQuery(sent.Get(ShownField)) // a field whose digest is unreadable counts as changed
	maps.DeleteFunc(sent, func(name string, _ []string) bool { return digestOfField(sent.Get(name)) == shown.Get(name) })
	return sent
}

// digestOfField ignores the kind of line break, which browsers change. Blank text has no digest.
func digestOfField(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)))
	return hex.EncodeToString(sum[:8])
}

// SubmitEdit runs an operation on the fields that were changed in an edit form. An operation reads a blank field as unchanged, so empty is
// called for each field that was cleared. It must change the arguments to clear the value, or return false if one is required.
// stored holds the present values. If someone else changed an edited field since the form was drawn, SubmitEdit refuses once.
func SubmitEdit[In, Out any](v *Visit, operation *op.Operation[In, Out], stored url.Values, empty func(arguments url.Values, name string) bool) (out Out, err error) {
	if err := operation.Permits(v.Actor); err != nil {
		return out, err
	}
	arguments := v.edits()
	if err := clash(arguments, stored); err != nil {
		return out, err
	}
	// The names are sorted, so that a form sent twice is the same request.
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if strings.TrimSpace(arguments.Get(name)) == "" && !empty(arguments, name) {
			return out, op.Invalid(name, "is required")
		}
	}
	request := v.Request()
	defer func(typed url.Values) { request.PostForm = typed }(request.PostForm)
	request.PostForm = arguments
	return Submit(v, operation)
}

// clash names each edited field that someone else has given another value since the form was drawn, or returns nil.
func clash(edits, stored url.Values) error {
	const maxQuoted = 200
	shown, _ := url.ParseQuery(edits.Get(ShownField)) // a field whose digest is unreadable counts as changed
	var names, changes []string
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		now := stored.Get(name)
		if digestOfField(now) == shown.Get(name) || sameValue(now, edits.Get(name)) {
			continue
		}
		change := " was changed to “" + op.Clip(now, maxQuoted) + "”"
		if now == "" {
			change = " was cleared"
		}
		names, changes = append(names, name), append(changes, name+change)
	}
	if names == nil {
		return nil
	}
	return &op.Error{Code: op.Conflict, Field: names[0],
		Message: strings.Join(changes, " and ") + " while you were editing, so nothing was saved. Save again to replace that with what you typed"}
}

// sameValue allows for the tidying that a saved value gets, so that a second press does not clash with the first.
func sameValue(stored, typed string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	stored, typed = squeeze(stored), squeeze(typed)
	a, errA := strconv.ParseFloat(stored, 64)
	b, errB := strconv.ParseFloat(typed, 64)
	return strings.EqualFold(stored, typed) || errA == nil && errB == nil && a == b
}
