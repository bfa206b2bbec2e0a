package tabular

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// workbook reads the sheets of an XLSX file with excelize, once its parts have been checked.
type workbook struct {
	*loader
	*excelize.File
	parts    *workbookParts
	from1904 bool
}

func (l *loader) loadWorkbook(archive *zip.Reader) (err error) {
	parts, err := l.checkParts(archive)
	if err != nil {
		return err
	}
	// The library trusts some of the indexes in a file.
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged(fmt.Errorf("%v", cause))
		}
	}()
	// When the two limits are equal, excelize writes nothing to temporary files.
	file, err := excelize.OpenReader(&parts.packed, excelize.Options{UnzipSizeLimit: 2 * MaxUnpackedBytes, UnzipXMLSizeLimit: 2 * MaxUnpackedBytes})
	if err != nil {
		return damaged(err)
	}
	defer file.Close()
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return damaged(err)
	}
	w := workbook{loader: l, File: file, parts: parts, from1904: properties.Date1904 != nil && *properties.Date1904}
	if err := w.replaceFormats(); err != nil {
		return damaged(err)
	}
	for _, name := range file.GetSheetList() {
		if err := w.readSheet(name); err != nil {
			return err
		}
	}
	return nil
}

// dateMark ends the value of a cell that is formatted as a date. It is a private-use character.
const dateMark = "\ue000"

// formatLiterals are the parts of a number format that are not codes: quoted text, colours and escapes.
var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

// replaceFormats makes excelize give each number as it is stored, and mark those that are dates.
// The file's own formats would round prices, hide seconds and put the day or the month first.
func (w workbook) replaceFormats() error {
	if w.Styles.CellXfs == nil {
		return nil
	}
	custom := map[int]bool{}
	if w.Styles.NumFmts != nil {
		for _, format := range w.Styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = strings.ContainsAny(strings.ToLower(formatLiterals.ReplaceAllString(format.FormatCode, "")), "ymdhs")
		}
	}
	styles := w.Styles.CellXfs.Xf
	w.Styles = excelize.NewFile().Styles
	marked, err := w.NewStyle(&excelize.Style{CustomNumFmt: new(`0.0000000000"` + dateMark + `"`)})
	if err != nil {
		return err
	}
	date, unformatted := w.Styles.CellXfs.Xf[marked].NumFmtID, new(-1)
	for i := range styles {
		id := *cmp.Or(styles[i].NumFmtID, unformatted)
		isDate, isCustom := custom[id]
		if !isCustom {
			// These are the built-in formats of dates and times, with the East Asian ones.
			isDate = id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58
		}
		if styles[i].NumFmtID = unformatted; isDate {
			styles[i].NumFmtID = date
		}
	}
	w.Styles.CellXfs.Xf = styles
	return nil
}

func (w workbook) readSheet(name string) error {
	table, err := w.newTable(Workbook, name)
	if err != nil {
		return err
	}
	rows, err := w.Rows(name)
	if errors.As(err, new(excelize.ErrSheetNotExist)) {
		return damaged(errors.New("a sheet is missing"))
	} else if err != nil {
		return damaged(err)
	}
	stored, _ := w.Rows(name) // it cannot fail where the same call did not
	for line := 1; rows.Next(); line++ {
		cells, err := rows.Columns()
		if err == nil && w.parts.longIntegers && stored.Next() {
			err = restoreIntegers(cells, stored)
		}
		if err != nil {
			return damaged(err)
		}
		// Rows that the sheet omits are visited too, so each is charged at least one byte.
		size := 1
		for i, cell := range cells {
			cells[i] = w.cellText(cell)
			size += len(cell)
		}
		if err := cmp.Or(w.bytes.spend(size), w.add(table, line, cells)); err != nil {
			return err
		}
	}
	if err := rows.Close(); err != nil {
		return damaged(err)
	}
	return nil
}

// restoreIntegers undoes the rounding of ids and epochs that have more digits than a spreadsheet shows.
func restoreIntegers(cells []string, stored *excelize.Rows) error {
	raw, err := stored.Columns(excelize.Options{RawCellValue: true})
	for i := range min(len(raw), len(cells)) {
		if isLongInteger(raw[i]) {
			cells[i] = raw[i]
		}
	}
	return err
}

func isLongInteger(text string) bool {
	const shownDigits = 15
	return len(text) > shownDigits && allDigits(text)
}

func (w workbook) cellText(cell string) string {
	cell, isDate := strings.CutSuffix(cell, dateMark)
	if !isDate && (!mayBeFraction(cell) || w.parts.numerals[cell]) {
		return cell
	}
	number, err := strconv.ParseFloat(cell, 64)
	switch {
	case err != nil:
		return cell
	case isDate && number >= 0 && number < 1:
		return fromSerial(number).Format("15:04:05.999")
	case isDate && number >= 1 && number < latestSerial:
		if w.from1904 {
			number += daysTo1904
		}
		return fromSerial(number).Format("2006-01-02 15:04:05.999")
	}
	return floatText(number)
}

// mayBeFraction reports whether text has a point, and only the characters of a float.
func mayBeFraction(text string) bool {
	return strings.Contains(text, ".") && strings.Trim(text, "0123456789.E+-") == ""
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
