package tabular

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html/charset"
)

const (
	workbookPart = "xl/workbook.xml"
	// maxLinks bounds the sheets and their relationships, because excelize takes quadratic time to match them.
	maxLinks = 1000
	// elementCells is roughly the memory, counted in cells, that excelize uses for each XML element that it keeps.
	elementCells = 4
)

var (
	// neededPart leaves out pictures, charts, pivot caches and the like.
	neededPart     = regexp.MustCompile(`^(_rels/\.rels|xl/_rels/workbook\.xml\.rels|xl/(workbook|styles|sharedstrings|sheet\w*|\w+sheets/[^/]+)\.xml)$`)
	xmlDeclaration = regexp.MustCompile(`^<\?xml[^>]*>`)
)

// workbookParts is a workbook that is safe to give to excelize, which sets no bounds of its
// own on nesting or expanded text, and takes broken XML for the end of a sheet.
type workbookParts struct {
	*loader
	packed bytes.Buffer
	// numerals are the texts that look like fractions. Excelize does not say which cells are
	// text, and 1.234 as text may be more than a thousand.
	numerals map[string]bool
	// longIntegers means that some number has more digits than excelize formats.
	longIntegers bool

	// lengths are those of the shared strings, and uses counts the cells that have each.
	lengths []int
	uses    map[int]int
	// length is that of the shared string being read.
	length        int
	links, sheets int
	largest       int
}

func (l *loader) checkParts(archive *zip.Reader) (*workbookParts, error) {
	p := &workbookParts{loader: l, numerals: map[string]bool{}, uses: map[int]int{}}
	packed, seen := zip.NewWriter(&p.packed), map[string]bool{}
	for _, part := range archive.File {
		name := partName(part)
		if !neededPart.MatchString(name) {
			continue
		}
		if seen[name] {
			return nil, damaged(errors.New("it has " + name + " twice"))
		}
		seen[name] = true
		if err := p.copyPart(packed, part); err != nil {
			return nil, err
		}
	}
	for index, length := range p.lengths {
		if err := l.bytes.spend(length * p.uses[index]); err != nil {
			return nil, err
		}
	}
	// Any number of sheets may name one part, which is then read once for each. Real workbooks have few large sheets.
	const rereadings = 16
	if err := l.bytes.spend(p.sheets * p.largest / rereadings); err != nil {
		return nil, err
	}
	return p, packed.Close()
}

func partName(part *zip.File) string { return strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/")) }

func hasPart(archive *zip.Reader, name string) bool {
	return slices.ContainsFunc(archive.File, func(part *zip.File) bool { return partName(part) == name })
}

// copyPart checks a part, and makes it UTF-8 if it has a byte-order mark. MetaTrader writes every
// part in UTF-16 and declares no encoding, as in mt5_tester_2MAAOS.xlsx, which excelize cannot open.
func (p *workbookParts) copyPart(to *zip.Writer, part *zip.File) error {
	if err := p.reserve(part.UncompressedSize64, MaxUnpackedBytes); err != nil {
		return err
	}
	p.largest = max(p.largest, int(part.UncompressedSize64))
	content, err := unpackMember(part)
	if err != nil {
		return err
	}
	if !hasMark(content) {
		return cmp.Or(p.check(partName(part), bytes.NewReader(content)), to.Copy(part))
	}
	text, err := p.decode(content)
	if err != nil {
		return err
	}
	text = text[len(xmlDeclaration.FindString(text)):]
	if err := p.check(partName(part), strings.NewReader(text)); err != nil {
		return err
	}
	stored, err := to.CreateHeader(&zip.FileHeader{Name: part.Name})
	if err == nil {
		_, err = io.WriteString(stored, text)
	}
	return err
}

func (p *workbookParts) check(name string, content io.Reader) error {
	isSheet, isShared := strings.Contains(name, "sheets/") || strings.HasPrefix(name, "xl/sheet"), name == "xl/sharedstrings.xml"
	// Spending from a copy of the allowance refuses very wide rows early. The real allowance is spent when the rows are added.
	spanned := p.cells
	lastRow, lastCell := 0, ""
	asExcelize := func(decoder *xml.Decoder) { decoder.CharsetReader = charset.NewReaderLabel }
	return p.walkXML(content, asExcelize, func(ended *element, parents []element) error {
		switch ended.name.Local {
		case "t":
			if p.length += len(ended.text); mayBeFraction(string(ended.text)) {
				p.numerals[string(ended.text)] = true
			}
		case "si":
			if isShared && len(parents) == 1 {
				p.lengths, p.length = append(p.lengths, p.length), 0
			}
		case "v":
			if p.noteValue(ended.text, parents); len(parents) > 0 {
				lastCell = parents[len(parents)-1].field("r")
			}
		case "row":
			// Excelize would join a row that is out of order to the one before it.
			if number, err := strconv.Atoi(ended.field("r")); err == nil {
				if number <= lastRow {
					return damaged(errors.New("a sheet's rows are out of order"))
				}
				lastRow = number
			}
			if width, _, err := excelize.CellNameToCoordinates(lastCell); err == nil {
				lastCell = ""
				return spanned.spend(width)
			}
		case "sheet":
			p.sheets++
		case "Relationship":
			p.links++
		}
		if p.sheets+p.links > maxLinks {
			return tooLarge("has more than %d sheets", maxLinks/2)
		}
		// Rows and cells are streamed, but the runs of a cell's own rich text are held.
		const cellDepth = 4
		if isSheet && (len(parents) <= cellDepth || ended.name.Local == "t") {
			return nil
		}
		return p.cells.spend(elementCells)
	})
}

func (p *workbookParts) noteValue(text []byte, parents []element) {
	p.longIntegers = p.longIntegers || isLongInteger(string(text))
	for i := range parents {
		switch {
		case slices.Contains(parents[i].fields, field{"t", "s"}):
			index, _ := strconv.Atoi(string(bytes.TrimSpace(text)))
			p.uses[index]++
		case slices.Contains(parents[i].fields, field{"t", "str"}) && mayBeFraction(string(text)):
			p.numerals[string(text)] = true
		}
	}
}
