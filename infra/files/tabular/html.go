package tabular

import (
	"bytes"
	"cmp"
	"errors"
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
	// tooltip is the open cell's title attribute.
	tooltip string
}

// maxPreface is enough for a report's title and the name of its broker.
const maxPreface = 500

func (l *loader) loadHTML(text string) error {
	table, err := l.newTable(HTML, "")
	if err != nil {
		return err
	}
	table.Tooltips = map[string]string{}
	p := page{loader: l, table: table}
	tokens := html.NewTokenizer(strings.NewReader(text))
	tokens.SetMaxBuf(maxToken)
	within := ""
	for line := 1; err == nil; err = cmp.Or(err, l.ctx.Err()) {
		kind := tokens.Next()
		breaks := bytes.Count(tokens.Raw(), []byte("\n"))
		switch kind {
		case html.ErrorToken:
			if errors.Is(tokens.Err(), html.ErrBufferExceeded) {
				return tooLongToken()
			}
			return p.endRow()
		case html.TextToken:
			p.addText(within, tokens.Text())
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

func (p *page) addText(within string, text []byte) {
	switch {
	case within == "title":
		p.table.Name = Clean(string(text))
	case within == "style", within == "script":
	case p.span > 0:
		p.text = append(p.text, text...)
	case len(p.table.Rows) == 0 && len(p.table.Preface) < maxPreface:
		p.table.Preface = Clean(p.table.Preface + " " + oneLine(text[:min(len(text), maxPreface)]))
	}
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
		p.span, p.tooltip = cellAttributes(tokens)
	case "br", "div", "p":
		p.text = append(p.text, ' ')
	}
	return nil
}

// cellAttributes gives a span of 0 for a cell that is hidden.
func cellAttributes(tokens *html.Tokenizer) (span int, tooltip string) {
	span = 1
	for more := true; more; {
		var key, value []byte
		key, value, more = tokens.TagAttr()
		switch string(key) {
		case "colspan":
			asked, _ := strconv.Atoi(string(value))
			span = min(max(asked, 1), MaxColumns)
		case "title":
			tooltip = Clean(string(value))
		case "class":
			if slices.Contains(strings.Fields(string(value)), "hidden") {
				return 0, ""
			}
		case "style":
			if strings.Contains(strings.ReplaceAll(string(value), " ", ""), "display:none") {
				return 0, ""
			}
		}
	}
	return span, tooltip
}

func (p *page) endCell() {
	if p.span > 0 {
		if p.tooltip != "" && len(p.cells) == 0 {
			p.table.Tooltips[oneLine(p.text)] = p.tooltip
		}
		p.cells = append(p.cells, oneLine(p.text))
		p.cells = append(p.cells, make([]string, p.span-1)...)
	}
	p.text, p.span = p.text[:0], 0
}

// oneLine makes each run of white space one space.
func oneLine(text []byte) string {
	var line strings.Builder
	for word := range bytes.FieldsSeq(text) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.Write(word)
	}
	return line.String()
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
