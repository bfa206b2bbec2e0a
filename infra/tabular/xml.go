package tabular

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// maxDepth is deeper than any report nests its elements or values.
const maxDepth = 32

// element is an open XML element. Its fields are its attributes, and its children that hold only text.
type element struct {
	line   int
	fields []field
	text   []byte
}

// loadXML makes a table of each kind of element that has fields.
func (l *loader) loadXML(text string) error {
	decoder := newXMLDecoder(strings.NewReader(text))
	tables := map[string]*records{}
	var open []element
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) == maxDepth {
				return Refuse("nests its elements more than %d deep", maxDepth)
			}
			fields := make([]field, len(token.Attr))
			for i, attribute := range token.Attr {
				fields[i] = field{attribute.Name.Local, attribute.Value}
			}
			open = append(open, element{line: line, fields: fields})
		case xml.CharData:
			if len(open) > 0 && len(open[len(open)-1].fields) < MaxColumns {
				open[len(open)-1].text = append(open[len(open)-1].text, token...)
			}
		case xml.EndElement:
			name, ended := token.Name.Local, open[len(open)-1]
			open = open[:len(open)-1]
			if len(ended.fields) == 0 {
				if len(open) > 0 && len(open[len(open)-1].fields) <= MaxColumns {
					open[len(open)-1].fields = append(open[len(open)-1].fields, field{name, string(ended.text)})
				}
				continue
			}
			if tables[name] == nil {
				if tables[name], err = l.newRecords(XML, name); err != nil {
					return err
				}
			}
			if err := tables[name].addRecord(ended.line, ended.fields); err != nil {
				return err
			}
		}
	}
}

// newXMLDecoder reads text that is already UTF-8, whatever it declares.
func newXMLDecoder(text io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(text)
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	return decoder
}
