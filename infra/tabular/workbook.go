package tabular

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"
)

const workbookPart = "xl/workbook.xml"

// workbook reads XLSX itself, because the libraries fail on the UTF-16 parts that MetaTrader
// writes, and their streaming readers do not say which cells are numbers or dates.
type workbook struct {
	*loader
	archive *zip.Reader

	texts      []string
	dateStyles []bool
	from1904   bool
}

func (l *loader) loadWorkbook(archive *zip.Reader) error {
	var contents struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name string `xml:"name,attr"`
			Link string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var links struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	w := &workbook{loader: l, archive: archive}
	if err := w.decodePart(workbookPart, &contents); err != nil {
		return err
	}
	if err := w.decodePart("xl/_rels/workbook.xml.rels", &links); err != nil {
		return err
	}
	w.from1904 = contents.Properties.From1904
	if err := w.readStyles(); err != nil {
		return err
	}
	if err := w.readTexts(); err != nil {
		return err
	}
	targets := map[string]string{}
	for _, link := range links.All {
		target, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			target = path.Join("xl", target)
		}
		targets[link.ID] = target
	}
	for _, sheet := range contents.Sheets {
		if findPart(archive, targets[sheet.Link]) == nil {
			return damaged(errors.New("a sheet is missing"))
		}
		if err := w.readSheet(sheet.Name, targets[sheet.Link]); err != nil {
			return err
		}
	}
	return nil
}

func findPart(archive *zip.Reader, name string) *zip.File {
	for _, part := range archive.File {
		if strings.EqualFold(strings.ReplaceAll(part.Name, `\`, "/"), name) {
			return part
		}
	}
	return nil
}

// readPart does nothing if the workbook lacks the part.
func (w *workbook) readPart(name string, most uint64, read func(*xml.Decoder) error) error {
	part := findPart(w.archive, name)
	if part == nil {
		return nil
	}
	if err := w.reserve(part.UncompressedSize64, most); err != nil {
		return err
	}
	packed, err := part.Open()
	if err != nil {
		return damaged(err)
	}
	defer packed.Close()
	text := bufio.NewReader(packed)
	start, _ := text.Peek(sniffBytes)
	if wide := utf16Of(start); wide != nil {
		return read(newXMLDecoder(wide.NewDecoder().Reader(text)))
	}
	return read(newXMLDecoder(text))
}

// decodePart reads one of the small parts that describe the rest.
func (w *workbook) decodePart(name string, into any) error {
	const most = 16 << 20
	return w.readPart(name, most, func(decoder *xml.Decoder) error {
		if err := decoder.Decode(into); err != nil {
			return damaged(err)
		}
		return nil
	})
}

// walkPart passes each element's start and end to visit, with the text since the last start.
func (w *workbook) walkPart(name string, visit func(token xml.Token, text []byte) error) error {
	return w.readPart(name, MaxUnpackedBytes, func(decoder *xml.Decoder) error {
		var text []byte
		for {
			token, err := decoder.RawToken()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return damaged(err)
			}
			switch token := token.(type) {
			case xml.CharData:
				text = append(text, token...)
				continue
			case xml.StartElement:
				text = text[:0]
			}
			if err := visit(token, text); err != nil {
				return err
			}
		}
	})
}

// formatLiterals are the parts of a number format that are not codes: quoted text, colours and escapes.
var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

func (w *workbook) readStyles() error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Formats []format `xml:"numFmts>numFmt"`
		Cells   []format `xml:"cellXfs>xf"`
	}
	if err := w.decodePart("xl/styles.xml", &styles); err != nil {
		return err
	}
	custom := map[int]bool{}
	for _, f := range styles.Formats {
		custom[f.ID] = strings.ContainsAny(strings.ToLower(formatLiterals.ReplaceAllString(f.Code, "")), "ymdhs")
	}
	for _, cell := range styles.Cells {
		isDate, isCustom := custom[cell.ID]
		if id := cell.ID; !isCustom {
			// These are the built-in formats of dates and times, with the East Asian ones.
			isDate = id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58
		}
		w.dateStyles = append(w.dateStyles, isDate)
	}
	return nil
}

func (w *workbook) readTexts() error {
	var whole, beforeReading []byte
	return w.walkPart("xl/sharedStrings.xml", func(token xml.Token, text []byte) error {
		// rPh holds a pronunciation, which is not shown.
		if start, is := token.(xml.StartElement); is && start.Name.Local == "rPh" {
			beforeReading = whole
		}
		end, _ := token.(xml.EndElement)
		switch end.Name.Local {
		case "t":
			whole = append(whole, text...)
		case "rPh":
			whole = beforeReading
		case "si":
			if len(w.texts) == MaxCells {
				return tooLarge("has more than %d cells", MaxCells)
			}
			w.texts, whole = append(w.texts, string(whole)), whole[:0]
		}
		return nil
	})
}
