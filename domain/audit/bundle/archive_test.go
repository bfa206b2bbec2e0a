package bundle_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/infra/tsa"
)

// declare adds a file whose header claims a size that its content does not have.
func declare(t *testing.T, name string, size uint64, content string) func(*zip.Writer) {
	return func(w *zip.Writer) {
		entry, err := w.CreateRaw(&zip.FileHeader{Name: name, CompressedSize64: uint64(len(content)), UncompressedSize64: size})
		require.NoError(t, err)
		_, err = entry.Write([]byte(content))
		require.NoError(t, err)
	}
}

func TestWhatCannotBeCheckedIsRefused(t *testing.T) {
	s := newServer(t)
	whole := s.bundle().zip(t)
	without := func(name string) files {
		f := s.bundle()
		delete(f, name)
		return f
	}
	crowd := func(count, nameLength int) []byte {
		return s.bundle().zip(t, func(w *zip.Writer) {
			for i := range count {
				addEntry(t, w, &zip.FileHeader{Name: fmt.Sprintf("%0*d", nameLength, i)}, "")
			}
		})
	}
	packed := func(header zip.FileHeader) []byte {
		return without(header.Name).zip(t, func(w *zip.Writer) {
			_, err := w.CreateRaw(&header)
			require.NoError(t, err)
		})
	}
	longLine, newer := s.bundle(), s.bundle()
	longLine["events.jsonl"] = strings.Repeat("x", 16<<20+1)
	newer.resign(t, serverKeys, func(m *bundle.Manifest) { m.Version = 4 })

	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"nothing":             {nil, "not a zip"},
		"half a download":     {whole[:len(whole)/2], "only part of one"},
		"another zip":         {files{"photo.jpg": ""}.zip(t), "not a bundle"},
		"a bomb":              {without("events.jsonl").zip(t, declare(t, "events.jsonl", 1<<30, "x")), "unpacks to over 200 times"},
		"sizes that overflow": {s.bundle().zip(t, declare(t, "a", 1<<63, ""), declare(t, "b", 1<<63, "")), "unpacks to over 200 times"},
		"many small bombs":    {s.bundle().zip(t, declare(t, "a", 60<<20, ""), declare(t, "b", 60<<20, "")), "unpacks to over 200 times"},
		"a huge manifest":     {without("manifest.json").zip(t, declare(t, "manifest.json", 17<<20, "")), `"manifest.json" is over 16 MiB`},
		"a huge token":        {without(seal1+".tsr").zip(t, declare(t, seal1+".tsr", 2<<20, "")), "is over 1 MiB"},
		"too many files":      {crowd(60_000, 1), "at most 60000 files"},
		"too long a list":     {crowd(200, 50_000), "in 8 MiB"},
		"a long line":         {longLine.zip(t), "a line is over 16 MiB in events.jsonl"},
		"a password":          {packed(zip.FileHeader{Name: "manifest.json", Flags: 1}), "pack it plainly"},
		"bzip2":               {packed(zip.FileHeader{Name: "events.jsonl", Method: 12}), "pack it plainly"},
		"a newer format":      {newer.zip(t), "format version 4"},
	} {
		_, err := verifyZip(c.file, s.trust())
		assert.ErrorContains(t, err, c.want, name)
	}
}

func TestAZipThatIsNotExactlyItsManifestIsAFinding(t *testing.T) {
	s := newServer(t)
	f, bare := s.bundle(), s.bundle()
	delete(bare, "decisions.csv")
	add := func(header *zip.FileHeader) func(*zip.Writer) {
		return func(w *zip.Writer) { addEntry(t, w, header, f["decisions.csv"]) }
	}
	link := &zip.FileHeader{Name: "decisions.csv"}
	link.SetMode(fs.ModeSymlink)

	for want, file := range map[string][]byte{
		`the zip holds "decisions.csv" twice`:                       f.zip(t, add(&zip.FileHeader{Name: "decisions.csv"})),
		`"../decisions.csv", which the manifest does not list`:      f.zip(t, add(&zip.FileHeader{Name: "../decisions.csv"})),
		`"\x1b[2JINTACT", which the manifest does not list`:         f.zip(t, add(&zip.FileHeader{Name: "\x1b[2JINTACT"})),
		`"decisions.csv" as something other than a file`:            bare.zip(t, add(link)),
		"decisions.csv: the manifest lists it, but it is missing":   bare.zip(t),
		"decisions.csv: its header is not":                          bare.zip(t, declare(t, "decisions.csv", 10, f["decisions.csv"])),
		"README.html: the file cannot be unpacked (zip: checksum e": bytes.Replace(f.zip(t), []byte("<h1>"), []byte("<h2>"), 1),
	} {
		verdict, err := verifyZip(file, s.trust())
		require.NoError(t, err)
		assert.Contains(t, verdict.String(), want)
	}
}

// inFolder is the bundle as macOS packs the folder that it was unpacked into.
func (f files) inFolder() files {
	packed := files{"march/": "", "march/keys/": "", "march/.DS_Store": "view", "__MACOSX/": ""}
	for name, content := range f {
		packed["march/"+name] = content
	}
	packed["__MACOSX/march/._events.jsonl"] = "attributes"
	return packed
}

func TestABundlePackedAgainWithItsFolderVerifies(t *testing.T) {
	s := newServer(t)
	kept := keep(t, s.trust(), string(s.bundle().inFolder().zip(t)))
	assert.True(t, s.bundle().inFolder().verify(t, kept).Intact)
}

func TestAFolderHidesNoOtherFile(t *testing.T) {
	s := newServer(t)
	for _, stray := range []string{"decisions.csv", "april/manifest.json", "__MACOSX/decisions.csv", "march/notes.txt"} {
		f := s.bundle().inFolder()
		f[stray] = "another story"
		assert.Contains(t, f.verify(t, s.trust()).String(), "which the manifest does not list", stray)
	}
	moved := s.bundle().inFolder()
	moved["decisions.csv"] = moved["march/decisions.csv"]
	delete(moved, "march/decisions.csv")
	assert.Contains(t, moved.verify(t, s.trust()).String(), "decisions.csv: the manifest lists it, but it is missing")
}

func TestALongListOfFindingsIsCut(t *testing.T) {
	s := newServer(t)
	f := s.bundle()
	for i := range 50 {
		f[fmt.Sprint("stray", i)] = ""
	}
	verdict := f.verify(t, s.trust())
	assert.Len(t, verdict.Findings, 20)
	assert.Contains(t, verdict.String(), "and 30 more")
}

func TestAnEventLongerThanTheBuffersVerifies(t *testing.T) {
	s := newServer(t)
	s.events[11].Value = json.RawMessage(tradeValue(strings.Repeat(`long "id", `, 30_000), "1"))
	assert.Empty(t, s.bundle().verify(t, s.trust()).Findings)
}

// FuzzVerify puts other content in one file, under a manifest that lists it.
func FuzzVerify(f *testing.F) {
	file, err := os.ReadFile("testdata/v1.zip")
	require.NoError(f, err)
	sound := unzip(f, file)
	names := []string{"events.jsonl", "chain.txt", "imports.jsonl", "decisions.csv", seal2 + ".json", seal2 + ".sig"}
	for i, name := range names {
		f.Add(uint8(i), sound[name])
	}
	f.Fuzz(func(t *testing.T, choice uint8, content string) {
		name, changed := names[int(choice)%len(names)], unzip(t, file)
		changed[name] = content
		changed.resign(t, serverKeys)
		assert.Equal(t, content == sound[name], changed.verify(t, bundle.Trust{Tokens: tsa.Checker{}}).Intact)
	})
}

// FuzzArchive changes the zip itself, and reads it both as a bundle and as a kept copy.
func FuzzArchive(f *testing.F) {
	file, err := os.ReadFile("testdata/v1.zip")
	require.NoError(f, err)
	sound := unzip(f, file)
	// With no compression, a change to the zip is a change to one of its files.
	for _, seed := range [][]byte{file, sound.zip(f), []byte(sound["manifest.json"]), []byte(sound[seal2+".json"])} {
		f.Add(seed)
	}
	trust := bundle.Trust{Tokens: tsa.Checker{}}
	want := sound.verify(f, trust)
	f.Fuzz(func(t *testing.T, changed []byte) {
		_, _ = bundle.ReadKept("my-copy", bytes.NewReader(changed), int64(len(changed))) // it must only not panic
		if verdict, err := verifyZip(changed, trust); err == nil && verdict.Intact {
			assert.Equal(t, want, verdict)
		}
	})
}
