package bundle_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/tsa"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

var (
	serverKeys = audit.NewKeyring(1, []byte("the server's secret"))
	forgerKeys = audit.NewKeyring(1, []byte("a forger's secret"))
)

const (
	day1, day2, day3, today = audit.Day("2026-03-01"), audit.Day("2026-03-02"), audit.Day("2026-03-04"), audit.Day("2026-03-05")

	seal1, seal2, seal3 = "checkpoints/2026-03-01-3-final", "checkpoints/2026-03-02-8-final", "checkpoints/2026-03-04-10-final"
	interim             = "checkpoints/2026-03-02-5-interim"
)

// server is whoever holds the events and a key: an honest server, or one that a test has changed.
type server struct {
	t         testing.TB
	events    []audit.Event
	imported  map[int64][]string
	keys      *audit.Keyring
	authority *tsatest.Authority
	// stampAt is when a day's checkpoint gets its token, or the zero time for never.
	stampAt func(audit.Day) time.Time
}

// newServer has events 1-3 on day1, 4-8 on day2, 9-10 on day3, and 11-12 today, which is not sealed.
// Event 1 is no trade, 6 corrects 2, and 9 imports three trades.
func newServer(t testing.TB) *server {
	s := &server{
		t: t, keys: serverKeys, authority: &tsatest.Authority{Identity: tsatest.NewIdentity(t, nil)}, imported: map[int64][]string{},
		stampAt: func(day audit.Day) time.Time { return day.End().Add(time.Minute) },
	}
	for i, day := range []audit.Day{day1, day1, day1, day2, day2, day2, day2, day2, day3, day3, today, today} {
		s.append(day, "trade.recorded", tradeValue(fmt.Sprint("t", i+1), fmt.Sprint(-10*(i+1))))
	}
	s.events[0].Type, s.events[0].Value = "team.created", json.RawMessage(`{"trade":["of another shape"]}`)
	s.events[5].Type = "trade.corrected"
	s.events[5].Value = json.RawMessage(`{"currency":"USD","reason":"typo","replaces":2,"trade":{"pnl":"-2","trade_id":"t2"}}`)
	s.setImport(9, tradeValue("i1", "1"), tradeValue("i2", "2"), `{"trade":{"trade_id":"i3"}}`)
	return s
}

func tradeValue(id, pnl string) string {
	return fmt.Sprintf(`{"belief":null,"currency":"USD","decision":null,"state":{"action":"normal","consecutive_losses":2,"equity":"10000"},`+
		`"trade":{"direction":"long","pnl":%q,"pnl_r":null,"reflection":"=HYPERLINK(\"x\")","symbol":"XAUUSD","tags":["a","é"],"trade_id":%q}}`, pnl, id)
}

func (s *server) append(day audit.Day, eventType, value string) {
	seq := len(s.events) + 1
	at := op.At(day.Start().Add(time.Duration(seq) * time.Hour))
	s.events = append(s.events, audit.Event{
		Version: 1, TeamID: "team_1", Seq: int64(seq), Type: eventType, RecordedAt: at, OccurredAt: at, BookID: new("book_1"),
		Actor: audit.Actor{Kind: op.Agent, MemberID: "member_1", TokenID: "token_1"}, Channel: op.ChannelMCP, Value: json.RawMessage(value),
	})
}

func (s *server) setImport(seq int64, records ...string) {
	var tree audit.Tree
	for _, record := range records {
		tree.Add([]byte(record))
	}
	s.imported[seq], s.events[seq-1].Type = records, audit.TradesImported
	s.events[seq-1].Value = fmt.Appendf(nil, `{"records_count":%d,"records_root":%q}`, len(records), tree.Root())
}

func (s *server) links() []audit.Link {
	var links []audit.Link
	prev := audit.GenesisHash
	for i, event := range s.events {
		body, err := audit.Canonical(event)
		require.NoError(s.t, err)
		hash := audit.DataHash(prev, audit.ContentHash(body))
		links = append(links, audit.Link{Seq: int64(i + 1), Type: event.Type, ChainedAt: event.RecordedAt.Time, Body: body, PrevHash: prev, DataHash: hash})
		prev = hash
	}
	return links
}

// seals has a final checkpoint for each day before today, and an interim one at event 5.
func (s *server) seals() (seals []audit.Seal) {
	links := s.links()
	c := audit.Checkpoint{Type: audit.CheckpointType, Version: 1, TeamID: s.events[0].TeamID, Root: audit.GenesisHash, KeyID: s.keys.Current().ID}
	var tree audit.Tree
	for i, link := range links {
		if day := audit.DayOf(link.ChainedAt); day != c.Day {
			c.Day, c.FirstSeq, c.PrevRoot, c.SignedAt, tree = day, link.Seq, c.Root, op.At(day.End()), audit.Tree{}
		}
		require.NoError(s.t, tree.AddHash(link.DataHash))
		c.LastSeq, c.LastDataHash, c.Root = link.Seq, link.DataHash, tree.Root()
		if c.Final = c.Day < today && (i+1 == len(links) || audit.DayOf(links[i+1].ChainedAt) != c.Day); c.Final || link.Seq == 5 {
			seals = append(seals, s.seal(c))
		}
	}
	return seals
}

func (s *server) seal(c audit.Checkpoint) audit.Seal {
	body, err := audit.Canonical(c)
	require.NoError(s.t, err)
	seal := audit.Seal{Day: c.Day, LastSeq: c.LastSeq, Final: c.Final, Body: body, Signature: s.keys.Sign(body)}
	if at := s.stampAt(c.Day); !at.IsZero() {
		root, err := audit.HashBytes(c.Root)
		require.NoError(s.t, err)
		seal.Token = s.authority.Token(s.t, root, at)
	}
	return seal
}

// contents takes "" for an open end.
func (s *server) contents(start, end audit.Day) bundle.Contents {
	outside := func(day audit.Day) bool { return day < start || end != "" && day > end }
	links := slices.DeleteFunc(s.links(), func(link audit.Link) bool { return outside(audit.DayOf(link.ChainedAt)) })
	c := bundle.Contents{
		TeamID: s.events[0].TeamID, Range: bundle.Range{FirstSeq: links[0].Seq, LastSeq: links[len(links)-1].Seq}, CreatedAt: today.Start().Add(23 * time.Hour),
		Seals:    slices.DeleteFunc(s.seals(), func(seal audit.Seal) bool { return outside(seal.Day) }),
		EachLink: func(visit func(audit.Link) error) error { return each(links, visit) },
		EachImported: func(seq int64, visit func([]byte) error) error {
			return each(s.imported[seq], func(r string) error { return visit([]byte(r)) })
		},
	}
	if start != "" {
		c.Start = &start
	}
	if end != "" {
		c.End = &end
	}
	return c
}

func each[T any](items []T, visit func(T) error) error {
	for _, item := range items {
		if err := visit(item); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) write(contents bundle.Contents) files {
	var file bytes.Buffer
	require.NoError(s.t, bundle.Write(&file, contents, s.keys))
	return unzip(s.t, file.Bytes())
}

func (s *server) bundle() files { return s.write(s.contents("", "")) }

// trust has the authority's root, and no key.
func (s *server) trust() bundle.Trust {
	return bundle.Trust{Tokens: tsa.Checker{Roots: s.authority.Roots()}}
}

// files is an unpacked bundle.
type files map[string]string

func unzip(t testing.TB, file []byte) files {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	unpacked := files{}
	for _, entry := range archive.File {
		content, err := fs.ReadFile(archive, entry.Name)
		require.NoError(t, err)
		unpacked[entry.Name] = string(content)
	}
	return unpacked
}

// zip packs the files, and then whatever more adds.
func (f files) zip(t testing.TB, more ...func(*zip.Writer)) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		addEntry(t, archive, &zip.FileHeader{Name: name}, f[name])
	}
	for _, add := range more {
		add(archive)
	}
	require.NoError(t, archive.Close())
	return file.Bytes()
}

func addEntry(t testing.TB, archive *zip.Writer, header *zip.FileHeader, content string) {
	entry, err := archive.CreateHeader(header)
	require.NoError(t, err)
	_, err = entry.Write([]byte(content))
	require.NoError(t, err)
}

func (f files) replace(t testing.TB, name, old, replacement string) {
	require.Contains(t, f[name], old)
	f[name] = strings.Replace(f[name], old, replacement, 1)
}

func (f files) editLines(name string, edit func(lines []string) []string) {
	f[name] = strings.Join(edit(slices.Collect(strings.Lines(f[name]))), "")
}

func (f files) remove(stem string) {
	maps.DeleteFunc(f, func(name, _ string) bool { return strings.HasPrefix(name, stem) })
}

// resign makes the manifest list the files as they now are, as a key's holder could.
func (f files) resign(t testing.TB, keys *audit.Keyring, edits ...func(*bundle.Manifest)) {
	var manifest bundle.Manifest
	require.NoError(t, json.Unmarshal([]byte(f["manifest.json"]), &manifest))
	f.remove("manifest.")
	f["keys/"+keys.Current().ID+".pem"] = string(keys.Current().PEM())
	manifest.KeyID, manifest.Files = keys.Current().ID, nil
	for _, name := range slices.Sorted(maps.Keys(f)) {
		manifest.Files = append(manifest.Files, bundle.File{Name: name, Bytes: int64(len(f[name])), SHA256: audit.ContentHash([]byte(f[name]))})
	}
	for _, edit := range edits {
		edit(&manifest)
	}
	body, err := audit.Canonical(manifest)
	require.NoError(t, err)
	f["manifest.json"], f["manifest.sig"] = string(body), string(keys.Sign(body))
}

func verifyZip(file []byte, trust bundle.Trust) (bundle.Verdict, error) {
	return bundle.Verify(bytes.NewReader(file), int64(len(file)), trust)
}

func (f files) verify(t testing.TB, trust bundle.Trust) bundle.Verdict {
	t.Helper()
	verdict, err := verifyZip(f.zip(t), trust)
	require.NoError(t, err)
	return verdict
}

func keep(t testing.TB, trust bundle.Trust, content string) bundle.Trust {
	kept, err := bundle.ReadKept("my-copy", strings.NewReader(content), int64(len(content)))
	require.NoError(t, err)
	trust.Kept = append(slices.Clone(trust.Kept), kept)
	return trust
}

func pin(trust bundle.Trust, rings ...*audit.Keyring) bundle.Trust {
	for _, ring := range rings {
		trust.Keys = append(trust.Keys, audit.Fingerprint(ring.Current().Key))
	}
	return trust
}

// places lists a verdict's findings as "code file seq".
func places(verdict bundle.Verdict) (found []string) {
	for _, finding := range verdict.Findings {
		found = append(found, fmt.Sprintf("%s %s %d", finding.Code, finding.File, finding.Seq))
	}
	return found
}

func codes(statements []bundle.Statement) (found []string) {
	for _, statement := range statements {
		found = append(found, statement.Code)
	}
	return found
}
