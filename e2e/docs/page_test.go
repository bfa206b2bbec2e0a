// Package docs holds the README and the manual to what they say: the quick start runs, and every link leads somewhere.
package docs

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const checkout = "../.."

// page is what the tests need of a Markdown file.
type page struct {
	links   []string
	anchors map[string]bool
	blocks  []block
}

// block is fenced code.
type block struct {
	language, text string
	// followsCode is true if nothing stands between it and the block before.
	followsCode bool
}

func readPage(files fs.FS, name string) (page, error) {
	source, err := fs.ReadFile(files, name)
	if err != nil {
		return page{}, err
	}
	p := page{anchors: map[string]bool{}}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	err = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			p.add(node, source)
		}
		return ast.WalkContinue, nil
	})
	return p, err
}

func (p *page) add(node ast.Node, source []byte) {
	switch node := node.(type) {
	case *ast.Link:
		p.links = append(p.links, string(node.Destination))
	case *ast.Image:
		p.links = append(p.links, string(node.Destination))
	case *ast.Heading:
		p.addAnchor(plainText(node, source))
	case *ast.FencedCodeBlock:
		_, followsCode := node.PreviousSibling().(*ast.FencedCodeBlock)
		p.blocks = append(p.blocks, block{string(node.Language(source)), string(node.Lines().Value(source)), followsCode})
	}
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

// addAnchor names a heading as GitHub does, which numbers those that repeat.
func (p *page) addAnchor(heading string) {
	slug := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := slug
	for n := 1; p.anchors[anchor]; n++ {
		anchor = fmt.Sprint(slug, "-", n)
	}
	p.anchors[anchor] = true
}

func plainText(node ast.Node, source []byte) (plain string) {
	if leaf, ok := node.(*ast.Text); ok {
		return string(leaf.Value(source))
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		plain += plainText(child, source)
	}
	return plain
}
