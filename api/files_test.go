package api_test

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/api"
	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

type (
	notes struct {
		File  op.Upload `json:"-" maxMiB:"1" doc:"Some notes."`
		Title string    `json:"title"`
	}
	kept struct {
		Text string `json:"text"`
	}
	noise struct {
		Bytes int64 `json:"bytes"`
		Fail  bool  `json:"fail,omitempty"`
	}
)

var (
	putNotes = op.Define[notes, kept](op.Definition{Name: "put_notes", Scope: op.ScopeLab, Effect: op.Writes, Method: http.MethodPost, Path: "/notes"})
	getNoise = op.Define[noise, op.Download](op.Definition{
		Name: "get_noise", Scope: op.ScopeLab, Effect: op.Records, Method: http.MethodGet, Path: "/noise", Produces: []string{"audio/basic"},
	})
)

func newFileSite(t *testing.T) (site, cli.Target) {
	desk := pgtest.NewReplica(t).NewDesk(t)
	op.Handle(desk.Runner, putNotes, func(_ context.Context, _ *op.Call, in notes) (kept, error) {
		return kept{in.Title + ": " + string(in.File)}, nil
	})
	op.Handle(desk.Runner, getNoise, func(_ context.Context, _ *op.Call, in noise) (op.Download, error) {
		return op.Download{Name: "noise é.au", ContentType: "audio/basic", Write: func(_ context.Context, w io.Writer) error {
			if _, err := io.CopyN(w, rand.Reader, in.Bytes); err != nil || !in.Fail {
				return err
			}
			return errors.New("the database went away")
		}}, nil
	})
	e := echo.New()
	e.Use(api.Observe(slog.New(slog.DiscardHandler)))
	api.Mount(e, api.Config{Runner: desk.Runner, Auth: desk.Teams})
	server := httptest.NewServer(e)
	t.Cleanup(server.Close)
	return site{desk, e}, cli.Target{Server: server.URL, Team: desk.Owner.TeamSlug, Token: desk.OwnerToken}
}

func TestAnUploadIsTheBodyAndItsArgumentsAreTheQuery(t *testing.T) {
	t.Parallel()
	s, target := newFileSite(t)
	out, err := cli.Call(t.Context(), target, putNotes, notes{Title: "a&b", File: op.Upload("{not JSON")})
	require.NoError(t, err)
	assert.Equal(t, "a&b: {not JSON", out.Text)

	for size, want := range map[int]int{0: 400, 1 << 20: 200, 1<<20 + 1: 413} {
		assert.Equal(t, want, s.send("POST ~/notes?title=a", strings.Repeat("x", size)).Code, "%d bytes", size)
	}
	assert.Contains(t, s.send("POST ~/notes?title=a", "--x", "Content-Type: multipart/form-data; boundary=x").Body.String(), "--data-binary")
}

func TestAnUploadWhoseStatedLengthIsPastTheLimitIsNotRead(t *testing.T) {
	t.Parallel()
	s, _ := newFileSite(t)
	request := httptest.NewRequest(http.MethodPost, "/api/v1/teams/"+s.Owner.TeamSlug+"/notes?title=a", iotest.ErrReader(io.ErrClosedPipe))
	request.Header.Set("Authorization", "Bearer "+s.OwnerToken)
	request.ContentLength = 1<<20 + 1
	reply := httptest.NewRecorder()
	s.handler.ServeHTTP(reply, request)
	assert.Equal(t, http.StatusRequestEntityTooLarge, reply.Code)
	assert.Equal(t, "file", decode[api.Problem](t, reply).Field)
}

func TestAnUploadIsAuthorisedBeforeItIsRead(t *testing.T) {
	t.Parallel()
	s, _ := newFileSite(t)
	reader := s.Agent(team.CreateTokenInput{ReadOnly: true})
	_, err := s.Runner.InvokeWithFile(t.Context(), reader, putNotes.Name, op.Args{"title": []byte(`"a"`)}, iotest.ErrReader(io.ErrClosedPipe))
	assert.Equal(t, op.Forbidden, op.AsError(err).Code)
}

func TestAnIdempotencyKeyCoversTheUploadedFile(t *testing.T) {
	t.Parallel()
	s, _ := newFileSite(t)
	var statuses []int
	for _, file := range []string{"one", "one", "two"} {
		statuses = append(statuses, s.send("POST ~/notes?title=a", file, "Idempotency-Key: k").Code)
	}
	assert.Equal(t, []int{200, 200, 409}, statuses)
}

func TestADownloadIsSavedWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	_, target := newFileSite(t)
	folder := t.TempDir()

	_, err := cli.Download(t.Context(), target, getNoise, noise{Bytes: 10, Fail: true}, folder, false)
	assert.ErrorContains(t, err, "the server failed")
	_, err = cli.Download(t.Context(), target, getNoise, noise{Bytes: 1 << 20, Fail: true}, folder, false)
	assert.ErrorContains(t, err, "cut short")
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Empty(t, left)

	for _, name := range []string{"noise é.au", "noise é-2.au"} {
		saved, err := cli.Download(t.Context(), target, getNoise, noise{Bytes: 1 << 20}, folder, false)
		require.NoError(t, err)
		assert.Equal(t, cli.Saved{Path: filepath.Join(folder, name), Bytes: 1 << 20}, saved)
		assert.FileExists(t, saved.Path)
	}
}

func TestTheClientCallsAnyRouteAndReturnsItsRefusal(t *testing.T) {
	t.Parallel()
	_, target := newFileSite(t)
	issued, err := cli.Call(t.Context(), target, team.CreateToken, team.CreateTokenInput{Name: "a", Scopes: []op.Scope{op.ScopeGate}})
	require.NoError(t, err)
	target.Token = issued.Token
	_, err = cli.Call(t.Context(), target, putNotes, notes{Title: "a", File: make(op.Upload, 1<<20)})
	assert.Equal(t, op.Forbidden, op.AsError(err).Code)
	assert.ErrorContains(t, err, `needs the scope "lab"`)

	target.Server += "/elsewhere"
	_, err = cli.Call(t.Context(), target, team.CreateToken, team.CreateTokenInput{Name: "a"})
	assert.ErrorContains(t, err, "check --url")
}

func TestOpenAPIDescribesFilesAsFiles(t *testing.T) {
	t.Parallel()
	s, _ := newFileSite(t)
	type content struct{ Content map[string]any }
	paths := decode[struct {
		Paths map[string]map[string]struct {
			Parameters  []struct{ Name, In string }
			RequestBody content
			Responses   map[string]content
		}
	}](t, s.send("GET /openapi.json", "")).Paths
	upload, download := paths[api.Route(&putNotes.Definition)]["post"], paths[api.Route(&getNoise.Definition)]["get"]
	assert.Contains(t, upload.RequestBody.Content, "application/octet-stream")
	assert.Contains(t, upload.Parameters, struct{ Name, In string }{"title", "query"})
	assert.Len(t, upload.Parameters, 3)
	assert.Contains(t, download.Responses["200"].Content, "audio/basic")
}
