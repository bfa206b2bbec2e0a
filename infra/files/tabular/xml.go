package tabular

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

// element is an XML element. Its fields start as its attributes, and its text leaves out its children's.
type element struct {
	name   xml.Name
	line   int
	fields []field
	text   []byte
}

func (e *element) field(name string) string {
	for _, f := range e.fields {
		if f.name == name {
			return f.value
		}
	}
	return ""
}

// loadXML makes a table of each kind of element that has fields: attributes, or children that hold only text.
func (l *loader) loadXML(text string) error {
	tables := map[string]*records{}
	decoded := func(decoder *xml.Decoder) {
		decoder.Entity = xml.HTMLEntity
		decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	}
	return l.walkXML(strings.NewReader(text), decoded, func(ended *element, parents []element) (err error) {
		name := ended.name.Local
		if len(ended.fields) == 0 {
			if last := len(parents) - 1; last >= 0 && len(parents[last].fields) <= MaxColumns {
				parents[last].fields = append(parents[last].fields, field{name, string(ended.text)})
			}
			return nil
		}
		if tables[name] == nil {
			if tables[name], err = l.newRecords(XML, name); err != nil {
				return err
			}
		}
		return tables[name].addRecord(ended.line, ended.fields)
	})
}

// walkXML visits each element at its end, within the limits on nesting, attributes and tokens. Visit must not keep the element.
func (l *loader) walkXML(content io.Reader, configure func(*xml.Decoder), visit func(ended *element, parents []element) error) error {
	limited := &io.LimitedReader{R: content}
	decoder := xml.NewDecoder(limited)
	configure(decoder)
	var open [maxDepth]element
	for depth := 0; ; {
		line, _ := decoder.InputPos()
		limited.N = maxToken
		token, err := decoder.RawToken()
		switch {
		case limited.N == 0:
			return tooLongToken()
		case errors.Is(err, io.EOF) && depth == 0:
			return nil
		case errors.Is(err, io.EOF):
			return damaged(io.ErrUnexpectedEOF)
		case err != nil:
			return damaged(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth == maxDepth {
				return tooDeep()
			} else if len(token.Attr) > MaxColumns {
				return tooWide()
			}
			e := &open[depth]
			*e = element{name: token.Name, line: line, fields: e.fields[:0], text: e.text[:0]}
			for _, attribute := range token.Attr {
				e.fields = append(e.fields, field{attribute.Name.Local, attribute.Value})
			}
			depth++
		case xml.CharData:
			if depth > 0 {
				open[depth-1].text = append(open[depth-1].text, token...)
			}
		case xml.EndElement:
			if depth--; depth < 0 || open[depth].name != token.Name {
				return damaged(fmt.Errorf("line %d closes %s, which is not open", line, Quote(token.Name.Local)))
			}
			if err := cmp.Or(l.ctx.Err(), visit(&open[depth], open[:depth])); err != nil {
				return err
			}
		}
	}
}
