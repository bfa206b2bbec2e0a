package console_test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/ballast-desk/ballast/console/ui"
)

// upload is [page.send] for a form with files, which are given by field.
func (p page) upload(actionPart string, files map[string]string, pairs ...string) page {
	b := p.browser
	b.t.Helper()
	action, values := p.form(actionPart)
	values = with(values, pairs...)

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

	request, err := http.NewRequestWithContext(b.t.Context(), http.MethodPost, b.server.URL+action, &body)
	require.NoError(b.t, err)
	request.Header.Set("Content-Type", parts.FormDataContentType())
	return b.load(request)
}

// load sends a request as it is, and parses the page that answers it.
func (b *browser) load(request *http.Request) page {
	b.t.Helper()
	response, err := b.client.Do(request)
	require.NoError(b.t, err)
	defer response.Body.Close()
	source, err := io.ReadAll(response.Body)
	require.NoError(b.t, err)
	root, err := html.Parse(strings.NewReader(string(source)))
	require.NoError(b.t, err)
	return page{b, response.StatusCode, response.Header, response.Request.URL.RequestURI(), string(source), root}
}
