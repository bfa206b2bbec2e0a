package export

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/domain/tradememory"
)

// recordFile streams trades in one [Format].
type recordFile interface {
	add(trade) error
	finish() error
}

func newRecordFile(format Format, w io.Writer, notes *bundle.Notes) (recordFile, error) {
	if format == CSV {
		table, err := bundle.NewTable(w, notes)
		return csvFile{table}, err
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_, err := io.WriteString(w, `{"records":[`+"\n")
	return &jsonFile{w: w, encoder: encoder, noter: notes.Noter()}, err
}

// csvFile has the columns of a bundle's decisions.csv.
type csvFile struct{ table *bundle.Table }

func (f csvFile) add(t trade) error {
	for _, event := range append([][]byte{t.event}, t.amendments...) {
		if err := f.table.Add(event); err != nil {
			return err
		}
	}
	return nil
}

func (f csvFile) finish() error { return f.table.Flush() }

// jsonFile has the shape of export_audit_trail's result, and a record on each line.
type jsonFile struct {
	w       io.Writer
	encoder *json.Encoder
	noter   *bundle.Noter
	count   int
}

// amendedRecord adds the whole events that corrected or voided the trade, oldest first.
type amendedRecord struct {
	tradememory.Record
	Amendments []json.RawMessage `json:"amendments"`
	Note       bundle.Note       `json:"note"`
}

func (f *jsonFile) add(t trade) error {
	return f.noter.Add(t.event, func(note bundle.Note) error { return f.write(t, note) })
}

func (f *jsonFile) write(t trade, note bundle.Note) error {
	if f.count++; f.count > 1 {
		if _, err := io.WriteString(f.w, ","); err != nil {
			return err
		}
	}
	record := amendedRecord{Record: tradememory.RecordOf(t.record), Amendments: []json.RawMessage{}, Note: note}
	for _, event := range t.amendments {
		record.Amendments = append(record.Amendments, event)
	}
	return f.encoder.Encode(record)
}

func (f *jsonFile) finish() error {
	if err := f.noter.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(f.w, `],"count":%d}`+"\n", f.count)
	return err
}
