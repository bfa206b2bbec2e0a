package tabular

import (
	"encoding/xml"
	"errors"
	"strconv"
	"time"
)

// sheetCell is the cell being read.
type sheetCell struct {
	column, style int
	kind, value   string
}

func (w *workbook) readSheet(name, part string) error {
	table, err := w.newTable(Workbook, name)
	if err != nil {
		return err
	}
	var cells []string
	var cell sheetCell
	line, complete := 0, false
	err = w.walkPart(part, func(token xml.Token, text []byte) error {
		if start, is := token.(xml.StartElement); is {
			switch start.Name.Local {
			case "row":
				number, _ := strconv.Atoi(attribute(start, "r"))
				w.gap = w.gap || number > line+1
				line, cells, cell = max(number, line+1), cells[:0], sheetCell{column: -1}
			case "c":
				cell = sheetCell{column: columnOf(attribute(start, "r"), cell.column+1), kind: attribute(start, "t")}
				cell.style, _ = strconv.Atoi(attribute(start, "s"))
			}
			return nil
		}
		switch end, _ := token.(xml.EndElement); end.Name.Local {
		case "v", "t":
			cell.value += string(text)
		case "c":
			if cell.value == "" || cell.column < 0 {
				return nil
			}
			if cell.column >= MaxColumns {
				return tooWide()
			}
			for len(cells) <= cell.column {
				cells = append(cells, "")
			}
			cells[cell.column] = w.cellText(cell)
		case "row":
			return w.add(table, line, cells)
		case "worksheet", "chartsheet":
			complete = true
		}
		return nil
	})
	if err == nil && !complete {
		return damaged(errors.New("a sheet has no end"))
	}
	return err
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// columnOf reads the letters of a reference such as AB12. A cell with none is the next one.
func columnOf(reference string, next int) int {
	column := 0
	for i := 0; i < len(reference) && reference[i] >= 'A' && reference[i] <= 'Z' && column <= MaxColumns; i++ {
		column = column*26 + int(reference[i]-'A') + 1
	}
	if column == 0 {
		return next
	}
	return column - 1
}

func (w *workbook) cellText(cell sheetCell) string {
	switch cell.kind {
	case "s":
		if index, err := strconv.Atoi(cell.value); err == nil && index >= 0 && index < len(w.texts) {
			return w.texts[index]
		}
		return "#REF!"
	case "b":
		return strconv.FormatBool(cell.value == "1")
	case "", "n":
	default:
		return cell.value
	}
	number, err := strconv.ParseFloat(cell.value, 64)
	isDate := cell.style >= 0 && cell.style < len(w.dateStyles) && w.dateStyles[cell.style]
	switch {
	case err != nil:
		return cell.value
	case isDate && number >= 0 && number < 1:
		return fromSerial(number).Format("15:04:05.999")
	case isDate && number >= 1 && number < latestSerial:
		if w.from1904 {
			number += daysTo1904
		}
		return fromSerial(number).Format("2006-01-02 15:04:05.999")
	case allDigits(cell.value):
		// It may be an id, with more digits than a float keeps.
		return cell.value
	}
	return floatText(number)
}

// A spreadsheet's date is a count of days. These bound the years 1954 to 2119.
const (
	earliestSerial, latestSerial = 20_000, 80_000
	daysTo1904                   = 1462
)

// fromSerial rounds to the millisecond, which is all that a spreadsheet keeps.
func fromSerial(days float64) time.Time {
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	return epoch.Add(time.Duration(days * float64(24*time.Hour))).Round(time.Millisecond)
}
