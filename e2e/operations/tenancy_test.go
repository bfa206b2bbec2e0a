package operations

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/api"
	"github.com/ballast-desk/ballast/app"
	"github.com/ballast-desk/ballast/domain/alert"
	"github.com/ballast-desk/ballast/domain/demo"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/op/schema"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

var allScopes = []op.Scope{op.ScopeMemory, op.ScopeGate, op.ScopeConstitution, op.ScopeLab, op.ScopeAudit, op.ScopeConfirm, op.ScopeTeam}

// TestEveryOperationKeepsToItsTeam takes its table from the Runner, its
// arguments from each schema and the victim's ids from the victim's chain, so a
// new operation is covered as it is. An argument that "sample" or 1 cannot
// stand for needs an example tag.
func TestEveryOperationKeepsToItsTeam(t *testing.T) {
	a := apptest.NewWith(t, apptest.Options{Settings: app.Settings{AlertHosts: []string{"127.0.0.1"}}})
	operations := slices.DeleteFunc(slices.Clone(a.Runner.Definitions()), func(d *op.Definition) bool { return d.Audience != op.Members })
	victim := newVictim(t, a, operations)
	weak := map[string][]string{}
	for _, definition := range operations {
		weak[definition.Name] = weakTokens(t, a, victim, definition)
	}
	victimIDs := idsOf(t, victim)
	before := fingerprint(t, victim)

	for _, definition := range operations {
		t.Run(definition.Name, func(t *testing.T) {
			stranger := a.NewTenant(t)

			t.Run("another team's token", func(t *testing.T) {
				for _, bearer := range []string{stranger.Bearer, a.NewToken(t, stranger, team.CreateTokenInput{Scopes: allScopes})} {
					assertForbidden(t, a, definition, victim, bearer)
				}
			})
			t.Run("too little scope", func(t *testing.T) {
				for _, bearer := range weak[definition.Name] {
					assertForbidden(t, a, definition, victim, bearer)
				}
			})
			t.Run("another team's ids", func(t *testing.T) {
				_, reply := try(t, a, stranger, definition, "", "")
				assertHoldsNone(t, reply, victimIDs, nil)
				for _, argument := range idArguments(definition) {
					for i, id := range victimIDs {
						madeUp, _ := try(t, a, stranger, definition, argument, lookalike(id))
						outcome, reply := try(t, a, stranger, definition, argument, id)
						assert.Equal(t, madeUp, outcome, "%s=%s must fare as a made-up id does: %s", argument, id, reply)
						assertHoldsNone(t, reply, victimIDs, victimIDs[:i+1])
					}
				}
			})
		})
	}
	require.Equal(t, before, fingerprint(t, victim), "the victim's rows changed")

	// The control: to their owner, the same calls with the same ids do find something.
	for _, definition := range operations {
		required := slices.DeleteFunc(idArguments(definition), func(argument string) bool {
			return argument != "book" && !slices.Contains(schema.Input(definition).Required, argument)
		})
		for _, argument := range required {
			var madeUp string
			assert.True(t, slices.ContainsFunc(victimIDs, func(id string) bool {
				_, madeUp = try(t, a, victim, definition, argument, lookalike(id))
				_, reply := try(t, a, victim, definition, argument, id)
				return reply != strings.ReplaceAll(madeUp, lookalike(id), id)
			}), "%s: no id of the victim's is a %s, or the sample arguments are refused: %s", definition.Name, argument, madeUp)
		}
	}
}

// newVictim is the demo team, after every operation that names no id has also been tried in it.
func newVictim(t *testing.T, a apptest.App, operations []*op.Definition) apptest.Tenant {
	_, err := demo.Ensure(t.Context(), a.Runner, a.Teams, pgtest.Password)
	require.NoError(t, err)
	signedIn, err := team.SignIn.Call(t.Context(), a.Runner, op.Actor{}, team.Credentials{Email: demo.Email, Password: pgtest.Password})
	require.NoError(t, err)
	victim := a.TenantOf(t, signedIn)
	_, err = team.CreateBook.Call(t.Context(), a.Runner, victim.Owner, team.CreateBookInput{Name: victimBook})
	require.NoError(t, err)
	receiver := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(receiver.Close)
	_, err = alert.CreateChannel.Call(t.Context(), a.Runner, victim.Owner, alert.CreateInput{Kind: alert.Webhook, Settings: alert.Settings{URL: receiver.URL}})
	require.NoError(t, err)
	_, err = recall.AddSynonyms.Call(t.Context(), a.Runner, victim.Owner, recall.SynonymsInput{Terms: []string{"big Friday", "NFP"}})
	require.NoError(t, err)
	for _, definition := range operations {
		outcome, reply := try(t, a, victim, definition, "", "")
		require.NotEqual(t, op.Internal, outcome, "%s: %s", definition.Name, reply)
	}
	return victim
}

const victimBook = "victims-book"

// lookalike is an id of the same form that nobody has.
func lookalike(id string) string { return id[:len(id)-5] + "zzzzz" }

// weakTokens are the victim's own, each lacking one thing that the operation needs.
func weakTokens(t *testing.T, a apptest.App, victim apptest.Tenant, definition *op.Definition) []string {
	require.True(t, definition.PersonOnly || definition.Scope != "", "%s needs a scope, or to be for persons only", definition.Name)
	scopes := slices.Clone(allScopes)
	if !definition.PersonOnly {
		scopes = slices.DeleteFunc(scopes, func(s op.Scope) bool { return s == definition.Scope })
	}
	tokens := []string{a.NewToken(t, victim, team.CreateTokenInput{Scopes: scopes})}
	if definition.Effect == op.Writes {
		tokens = append(tokens, a.NewToken(t, victim, team.CreateTokenInput{Scopes: allScopes, ReadOnly: true}))
	}
	return tokens
}

func assertForbidden(t *testing.T, a apptest.App, definition *op.Definition, victim apptest.Tenant, bearer string) {
	t.Helper()
	slug := victim.Owner.TeamSlug
	path := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(strings.Replace(api.Route(definition), "{team}", slug, 1), "x")
	status, body := a.Send(t, definition.Method, path, bearer, "")
	assert.Equal(t, http.StatusForbidden, status, body)
	if definition.Tool {
		_, body := a.RPC(t, slug, bearer, "tools/call", `{"name":"`+definition.Name+`"}`)
		assert.Contains(t, strings.ReplaceAll(body, `\"`, `"`), `"code":"forbidden"`)
		_, list := a.RPC(t, slug, bearer, "tools/list", `{}`)
		assert.NotContains(t, list, `"name":"`+definition.Name+`"`)
	}
}

// try calls an operation as a team's owner with sample arguments, and with id as the named one.
func try(t *testing.T, a apptest.App, as apptest.Tenant, definition *op.Definition, argument, id string) (outcome op.Code, reply string) {
	t.Helper()
	args := op.Args{}
	require.NoError(t, json.Unmarshal(sample(t, schema.Input(definition)), &args))
	if argument != "" {
		args.SetText(argument, id)
	}
	var file io.Reader
	if definition.Upload != nil {
		require.NotEmpty(t, definition.Upload.Example, "the upload of %s needs an example tag", definition.Name)
		file = strings.NewReader(definition.Upload.Example)
	}
	out, err := a.Runner.InvokeWithFile(t.Context(), as.Owner, definition.Name, args, file)
	if err != nil {
		return op.AsError(err).Code, err.Error()
	}
	if download, ok := out.(op.Download); ok {
		return "", contentOf(t, download)
	}
	document, err := json.Marshal(out)
	require.NoError(t, err)
	return "", string(document)
}

// contentOf is a download's text, unpacked if it is a zip.
func contentOf(t *testing.T, download op.Download) string {
	var file, unpacked bytes.Buffer
	require.NoError(t, download.Write(t.Context(), &file))
	archive, err := zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		return file.String()
	}
	for _, entry := range archive.File {
		content, err := fs.ReadFile(archive, entry.Name)
		require.NoError(t, err)
		unpacked.Write(content)
	}
	return unpacked.String()
}

func sample(t *testing.T, s *huma.Schema) json.RawMessage {
	var value any = "sample"
	switch {
	case len(s.Examples) > 0:
		value = s.Examples[0]
	case len(s.Enum) > 0:
		value = s.Enum[0]
	case s.Type == huma.TypeObject:
		members := map[string]json.RawMessage{}
		for name, property := range s.Properties {
			if slices.Contains(s.Required, name) || len(property.Examples) > 0 {
				members[name] = sample(t, property)
			}
		}
		value = members
	case s.Type == huma.TypeArray:
		value = []json.RawMessage{sample(t, s.Items)}
	case s.Type == huma.TypeNumber || s.Type == huma.TypeInteger:
		value = 1
	case s.Type == huma.TypeBoolean:
		value = true
	}
	document, err := json.Marshal(value)
	require.NoError(t, err)
	return document
}

func idArguments(definition *op.Definition) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(schema.Input(definition).Properties)), func(name string) bool {
		return name != "id" && name != "book" && !strings.HasSuffix(name, "_id")
	})
}

// idsOf returns the first and last subject of each type of event in the team's chain, a preflight, a fill, and its own book's name.
func idsOf(t *testing.T, of apptest.Tenant) []string {
	return append(column(t, `
		SELECT min(subject_id) FROM events WHERE team_id = $1 GROUP BY type
		UNION SELECT min(id) FROM preflights WHERE team_id = $1
		UNION SELECT min(fill_id) FROM fills WHERE team_id = $1
		UNION SELECT max(subject_id) FROM events WHERE team_id = $1 GROUP BY type`, of.Owner.TeamID), victimBook)
}

func assertHoldsNone(t *testing.T, reply string, ids, alreadySent []string) {
	t.Helper()
	for _, id := range ids {
		if !slices.Contains(alreadySent, id) {
			assert.NotContains(t, reply, id)
		}
	}
}

// fingerprint hashes the team's rows in every table that has a team_id, except when its tokens were last used.
func fingerprint(t *testing.T, of apptest.Tenant) map[string]string {
	hashes := map[string]string{}
	for _, table := range column(t, `SELECT table_name FROM information_schema.columns WHERE column_name = 'team_id' AND table_schema = 'public'`) {
		hashes[table] = column(t, fmt.Sprintf(`
			SELECT coalesce(md5(string_agg(row, '' ORDER BY row)), '')
			FROM (SELECT (to_jsonb(t) - 'last_used_at')::text AS row FROM %s t WHERE team_id = $1) rows`, table), of.Owner.TeamID)[0]
	}
	return hashes
}

// column runs a query as a superuser.
func column(t *testing.T, query string, args ...any) []string {
	t.Helper()
	return pgtest.Database{Superuser: pgtest.DB()}.Column(t, query, args...)
}
