package tabular

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// page gathers the rows of all a web page's tables as a browser shows them:
// hidden cells are left out, and a cell that spans columns is followed by empty ones.
type page struct {
	*loader
	table *Table

	rowLine int
	cells   []string
	text    []byte
	// span is the width of the open cell, or 0 if none is open and shown.
	span int
}

func (l *loader) loadHTML(text string) error {
	table, err := l.newTable(HTML, "")
	if err != nil {
		return err
	}
	p := page{loader: l, table: table}
	tokens := html.NewTokenizer(strings.NewReader(text))
	within := ""
	for line := 1; err == nil; {
		kind := tokens.Next()
		breaks := bytes.Count(tokens.Raw(), []byte("\n"))
		switch kind {
		case html.ErrorToken:
			return p.endRow()
		case html.TextToken:
			if within == "title" {
				table.Name = Clean(string(tokens.Text()))
			} else if p.span > 0 && within != "style" && within != "script" {
				p.text = append(p.text, tokens.Text()...)
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			name, _ := tokens.TagName()
			within = string(name)
			err = p.start(within, tokens, line)
		case html.EndTagToken:
			within = ""
			switch name, _ := tokens.TagName(); string(name) {
			case "td", "th":
				p.endCell()
			case "tr", "table":
				err = p.endRow()
			}
		case html.CommentToken, html.DoctypeToken:
		}
		line += breaks
	}
	return err
}

func (p *page) start(tag string, tokens *html.Tokenizer, line int) error {
	switch tag {
	case "tr":
		err := p.endRow()
		p.rowLine = line
		return err
	case "td", "th":
		p.endCell()
		if len(p.cells) > MaxColumns {
			return tooWide()
		}
		p.span = shownSpan(tokens)
	case "br", "div", "p":
		p.text = append(p.text, ' ')
	}
	return nil
}

func shownSpan(tokens *html.Tokenizer) int {
	span := 1
	for more := true; more; {
		var key, value []byte
		key, value, more = tokens.TagAttr()
		switch string(key) {
		case "colspan":
			asked, _ := strconv.Atoi(string(value))
			span = min(max(asked, 1), MaxColumns)
		case "class":
			if slices.Contains(strings.Fields(string(value)), "hidden") {
				return 0
			}
		case "style":
			if strings.Contains(strings.ReplaceAll(string(value), " ", ""), "display:none") {
				return 0
			}
		}
	}
	return span
}

func (p *page) endCell() {
	if p.span > 0 {
		p.cells = append(p.cells, strings.Join(strings.Fields(string(p.text)), " "))
		p.cells = append(p.cells, make([]string, p.span-1)...)
	}
	p.text, p.span = p.text[:0], 0
}

func (p *page) endRow() error {
	p.endCell()
	if len(p.cells) == 0 {
		return nil
	}
	err := p.add(p.table, max(p.rowLine, 1), p.cells)
	p.cells = p.cells[:0]
	return err
}
