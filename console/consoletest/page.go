package consoletest

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/ballast-desk/ballast/console/ui"
)

// Page is where a request ended up.
type Page struct {
	Browser *Browser
	Status  int
	Header  http.Header
	Address string
	Source  string
	Root    *html.Node
}

// MustBeOK stops the test unless the status is 200.
func (p Page) MustBeOK() Page {
	p.Browser.t.Helper()
	require.Equal(p.Browser.t, http.StatusOK, p.Status, p.Text())
	return p
}

// Form returns the first form whose action holds the text, with the values that a browser would send.
func (p Page) Form(actionPart string) (action string, values url.Values) {
	p.Browser.t.Helper()
	forms := Find(p.Root, "form")
	i := slices.IndexFunc(forms, func(n *html.Node) bool { return strings.Contains(Attribute(n, "action"), actionPart) })
	require.GreaterOrEqual(p.Browser.t, i, 0, "no form for %s in: %s", actionPart, p.Text())
	values = url.Values{}
	for _, n := range Find(forms[i], "input") {
		if Attribute(n, "type") != "checkbox" || Has(n, "checked") {
			values.Add(Attribute(n, "name"), Attribute(n, "value"))
		}
	}
	for _, n := range Find(forms[i], "textarea") {
		values.Set(Attribute(n, "name"), strings.ReplaceAll(RawText(n), "\n", "\r\n"))
	}
	for _, n := range Find(forms[i], "select") {
		options := Find(n, "option")
		selected := slices.IndexFunc(options, func(o *html.Node) bool { return Has(o, "selected") })
		values.Set(Attribute(n, "name"), Attribute(options[max(0, selected)], "value"))
	}
	return Attribute(forms[i], "action"), values
}

// Send fills some fields of a form in and sends it.
func (p Page) Send(actionPart string, pairs ...string) Page {
	p.Browser.t.Helper()
	action, values := p.Form(actionPart)
	for pair := range slices.Chunk(pairs, 2) {
		require.Contains(p.Browser.t, values, pair[0], "the form has no such field")
	}
	return p.Browser.Do(http.MethodPost, action, With(values, pairs...))
}

// Follow takes the first link with the text.
func (p Page) Follow(text string) Page {
	p.Browser.t.Helper()
	links := Find(p.Root, "a")
	i := slices.IndexFunc(links, func(n *html.Node) bool { return strings.TrimSpace(RawText(n)) == text })
	require.GreaterOrEqual(p.Browser.t, i, 0, "no link %q in: %s", text, p.Text())
	return p.Browser.Get(Attribute(links[i], "href"))
}

// ProblemAt is the message that an invalid field points to.
func (p Page) ProblemAt(name string) string {
	for field := range p.Root.Descendants() {
		if Attribute(field, "name") != name || !Has(field, "aria-invalid") {
			continue
		}
		for _, note := range Find(p.Root, "p") {
			if Attribute(note, "id") == Attribute(field, "aria-describedby") {
				return RawText(note)
			}
		}
	}
	return ""
}

// Text is the page's text, with single spaces.
func (p Page) Text() string { return strings.Join(strings.Fields(RawText(p.Root)), " ") }

// Find returns the elements with the tag.
func Find(root *html.Node, tag string) (found []*html.Node) {
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && n.Data == tag {
			found = append(found, n)
		}
	}
	return found
}

// RawText is the text within a node, with its white space.
func RawText(root *html.Node) string {
	var text strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return text.String()
}

// Has reports whether an element has the attribute.
func Has(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

// Attribute returns an attribute's value, or "".
func Attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// Upload is [Page.Send] for a form with files, which are given by field.
func (p Page) Upload(actionPart string, files map[string]string, pairs ...string) Page {
	b := p.Browser
	b.t.Helper()
	action, values := p.Form(actionPart)
	values = With(values, pairs...)

	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	require.NoError(b.t, parts.WriteField(ui.CSRFField, values.Get(ui.CSRFField)))
	values.Del(ui.CSRFField)
	for field, content := range files {
		values.Del(field)
		file, err := parts.CreateFormFile(field, field+".csv")
		require.NoError(b.t, err)
		_, err = io.WriteString(file, content)
		require.NoError(b.t, err)
	}
	for name := range values {
		require.NoError(b.t, parts.WriteField(name, values.Get(name)))
	}
	require.NoError(b.t, parts.Close())

	request, err := http.NewRequestWithContext(b.t.Context(), http.MethodPost, b.Server.URL+action, &body)
	require.NoError(b.t, err)
	request.Header.Set("Content-Type", parts.FormDataContentType())
	return b.Load(request)
}

// Within narrows the page to the last element of the class.
func (p Page) Within(class string) Page {
	p.Browser.t.Helper()
	var last *html.Node
	for n := range p.Root.Descendants() {
		if Attribute(n, "class") == class {
			last = n
		}
	}
	require.NotNil(p.Browser.t, last, "no %s in: %s", class, p.Text())
	p.Root = last
	return p
}

// FirstCode is the text of the first block of code, such as a secret.
func (p Page) FirstCode() string { return RawText(Find(p.Root, "pre")[0]) }
