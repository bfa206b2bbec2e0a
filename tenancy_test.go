package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/api"
	"github.com/ballast-desk/ballast/domain/demo"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/op/schema"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

var allScopes = []op.Scope{op.ScopeMemory, op.ScopeGate, op.ScopeConstitution, op.ScopeLab, op.ScopeAudit, op.ScopeConfirm, op.ScopeTeam}

// TestEveryOperationKeepsToItsTeam takes its table from the Runner, its
// arguments from each schema and the victim's ids from the victim's chain, so a
// new operation is covered as it is. An argument that "sample" or 1 cannot
// stand for needs an example tag.
func TestEveryOperationKeepsToItsTeam(t *testing.T) {
	a := newApp(t)
	operations := slices.DeleteFunc(slices.Clone(a.runner.Definitions()), func(d *op.Definition) bool { return d.Audience != op.Members })
	victim := a.newVictim(t, operations)
	weakTokens := map[string][]string{}
	for _, definition := range operations {
		weakTokens[definition.Name] = a.weakTokens(t, victim, definition)
	}
	victimIDs := idsOf(t, victim)
	before := fingerprint(t, victim)

	for _, definition := range operations {
		t.Run(definition.Name, func(t *testing.T) {
			stranger := a.newTenant(t)

			t.Run("another team's token", func(t *testing.T) {
				for _, bearer := range []string{stranger.bearer, a.newToken(t, stranger, team.CreateTokenInput{Scopes: allScopes})} {
					a.assertForbidden(t, definition, victim, bearer)
				}
			})
			t.Run("too little scope", func(t *testing.T) {
				for _, bearer := range weakTokens[definition.Name] {
					a.assertForbidden(t, definition, victim, bearer)
				}
			})
			t.Run("another team's ids", func(t *testing.T) {
				_, reply := a.try(t, stranger, definition, "", "")
				assertHoldsNone(t, reply, victimIDs, nil)
				for _, argument := range idArguments(definition) {
					for i, id := range victimIDs {
						madeUp, _ := a.try(t, stranger, definition, argument, lookalike(id))
						outcome, reply := a.try(t, stranger, definition, argument, id)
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
				_, madeUp = a.try(t, victim, definition, argument, lookalike(id))
				_, reply := a.try(t, victim, definition, argument, id)
				return reply != strings.ReplaceAll(madeUp, lookalike(id), id)
			}), "%s: no id of the victim's is a %s, or the sample arguments are refused: %s", definition.Name, argument, madeUp)
		}
	}
}

// newVictim is the demo team, after every operation that names no id has also been tried in it.
func (a *app) newVictim(t *testing.T, operations []*op.Definition) tenant {
	_, err := demo.Ensure(t.Context(), a.runner, a.teams, pgtest.Password)
	require.NoError(t, err)
	signedIn, err := team.SignIn.Call(t.Context(), a.runner, op.Actor{}, team.Credentials{Email: demo.Email, Password: pgtest.Password})
	require.NoError(t, err)
	victim := a.tenantOf(t, signedIn)
	_, err = team.CreateBook.Call(t.Context(), a.runner, victim.owner, team.CreateBookInput{Name: victimBook})
	require.NoError(t, err)
	for _, definition := range operations {
		outcome, reply := a.try(t, victim, definition, "", "")
		require.NotEqual(t, op.Internal, outcome, "%s: %s", definition.Name, reply)
	}
	return victim
}

const victimBook = "victims-book"

// lookalike is an id of the same form that nobody has.
func lookalike(id string) string { return id[:len(id)-5] + "zzzzz" }

// weakTokens are the victim's own, each lacking one thing that the operation needs.
func (a *app) weakTokens(t *testing.T, victim tenant, definition *op.Definition) []string {
	require.True(t, definition.PersonOnly || definition.Scope != "", "%s needs a scope, or to be for persons only", definition.Name)
	scopes := slices.Clone(allScopes)
	if !definition.PersonOnly {
		scopes = slices.DeleteFunc(scopes, func(s op.Scope) bool { return s == definition.Scope })
	}
	tokens := []string{a.newToken(t, victim, team.CreateTokenInput{Scopes: scopes})}
	if definition.Effect == op.Writes {
		tokens = append(tokens, a.newToken(t, victim, team.CreateTokenInput{Scopes: allScopes, ReadOnly: true}))
	}
	return tokens
}

func (a *app) assertForbidden(t *testing.T, definition *op.Definition, victim tenant, bearer string) {
	t.Helper()
	slug := victim.owner.TeamSlug
	path := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(strings.Replace(api.Route(definition), "{team}", slug, 1), "x")
	status, body := a.send(t, definition.Method, path, bearer, "")
	assert.Equal(t, http.StatusForbidden, status, body)
	if definition.Tool {
		_, body := a.rpc(t, slug, bearer, "tools/call", `{"name":"`+definition.Name+`"}`)
		assert.Contains(t, strings.ReplaceAll(body, `\"`, `"`), `"code":"forbidden"`)
		_, list := a.rpc(t, slug, bearer, "tools/list", `{}`)
		assert.NotContains(t, list, `"name":"`+definition.Name+`"`)
	}
}

// try calls an operation as a team's owner with sample arguments, and with id as the named one.
func (a *app) try(t *testing.T, as tenant, definition *op.Definition, argument, id string) (outcome op.Code, reply string) {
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
	out, err := a.runner.InvokeWithFile(t.Context(), as.owner, definition.Name, args, file)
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

// idsOf returns the first and last subject of each type of event in the team's chain, a preflight, and its own book's name.
func idsOf(t *testing.T, of tenant) []string {
	return append(column(t, `
		SELECT min(subject_id) FROM events WHERE team_id = $1 GROUP BY type
		UNION SELECT min(id) FROM preflights WHERE team_id = $1
		UNION SELECT max(subject_id) FROM events WHERE team_id = $1 GROUP BY type`, of.owner.TeamID), victimBook)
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
func fingerprint(t *testing.T, of tenant) map[string]string {
	hashes := map[string]string{}
	for _, table := range column(t, `SELECT table_name FROM information_schema.columns WHERE column_name = 'team_id' AND table_schema = 'public'`) {
		hashes[table] = column(t, fmt.Sprintf(`
			SELECT coalesce(md5(string_agg(row, '' ORDER BY row)), '')
			FROM (SELECT (to_jsonb(t) - 'last_used_at')::text AS row FROM %s t WHERE team_id = $1) rows`, table), of.owner.TeamID)[0]
	}
	return hashes
}

// column runs a query as a superuser.
func column(t *testing.T, query string, args ...any) []string {
	t.Helper()
	return pgtest.Database{Superuser: pgtest.DB()}.Column(t, query, args...)
}
