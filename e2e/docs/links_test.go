package docs

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for _, link := range brokenLinks(t, os.DirFS(checkout)) {
		t.Error(link)
	}
}

func TestABrokenLinkIsFound(t *testing.T) {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	assert.Equal(t, []string{
		"README.md: gone.md does not exist",
		"README.md: gone.png does not exist",
		"README.md: guide/a.md has no heading #twice-2",
		"README.md: README.md has no heading #in-code",
		"main.go: docs/quickstart.md does not exist",
	}, brokenLinks(t, fstest.MapFS{
		"README.md": file("[a](guide/a.md#1-a-books-max_size) [b](guide/a.md#twice-1) [c](https://example.com/x) [d](guide)\n" +
			"[e](gone.md) ![f](gone.png) [g](guide/a.md#twice-2) [h](#in-code)\n```\n# In code\n[i](ignored.md)\n```\n"),
		"guide/a.md": file("# 1. A book's `max_size`\n## Twice\n## Twice\n[up](../README.md)"),
		"main.go":    file("// See docs/quickstart.md."),
	}))
}

var (
	// mention is a page of the manual as a comment or a message names it: from the root of the checkout.
	mention     = regexp.MustCompile(`\bdocs/[\w/-]+\.md(#[\w-]+)?`)
	sourceKinds = []string{".go", ".templ", ".html", ".js", ".yml", ""}
	// notOurs are folders of others' files, and what a build leaves.
	notOurs = []string{".git", "node_modules", "testdata", "dist", "ballast"}
)

// brokenLinks checks the links of each Markdown file, and the pages that source files mention. Other sites are not fetched.
func brokenLinks(t *testing.T, files fs.FS) (broken []string) {
	require.NoError(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if skip := slices.Contains(notOurs, entry.Name()); skip && entry.IsDir() {
			return fs.SkipDir
		} else if skip || entry.IsDir() {
			return nil
		}
		links, from := linksOf(t, files, name)
		for _, link := range links {
			if err := follow(files, from, link); err != nil {
				broken = append(broken, fmt.Sprint(name, ": ", err))
			}
		}
		return nil
	}))
	return broken
}

// linksOf returns a file's links, and the path that they are relative to.
func linksOf(t *testing.T, files fs.FS, name string) (links []string, from string) {
	switch kind := path.Ext(name); {
	case kind == ".md":
		p, err := readPage(files, name)
		require.NoError(t, err)
		return p.links, name
	case slices.Contains(sourceKinds, kind):
		source, err := fs.ReadFile(files, name)
		require.NoError(t, err)
		return mention.FindAllString(string(source), -1), "."
	}
	return nil, ""
}

func follow(files fs.FS, from, link string) error {
	address, err := url.Parse(link)
	if err != nil || address.IsAbs() {
		return err
	}
	target := from
	if address.Path != "" {
		target = path.Join(path.Dir(from), address.Path)
	}
	if _, err := fs.Stat(files, target); err != nil {
		return fmt.Errorf("%s does not exist", target)
	}
	if address.Fragment == "" || !strings.HasSuffix(target, ".md") {
		return nil
	}
	p, err := readPage(files, target)
	if err == nil && !p.anchors[address.Fragment] {
		return fmt.Errorf("%s has no heading #%s", target, address.Fragment)
	}
	return err
}
