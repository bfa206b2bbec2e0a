package export

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/domain/audit/trail"
)

// recordFile streams trades in one [Format].
type recordFile interface {
	add(trade) error
	finish() error
}

func newRecordFile(format Format, w io.Writer) (recordFile, error) {
	if format == CSV {
		table, err := bundle.NewTable(w)
		return csvFile{table}, err
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_, err := io.WriteString(w, `{"records":[`+"\n")
	return &jsonFile{w: w, encoder: encoder}, err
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

func (csvFile) finish() error { return nil }

// jsonFile has the shape of export_audit_trail's result, and a record on each line.
type jsonFile struct {
	w       io.Writer
	encoder *json.Encoder
	count   int
}

// amendedRecord adds the whole events that corrected or voided the trade, oldest first.
type amendedRecord struct {
	trail.Record
	Amendments []json.RawMessage `json:"amendments"`
}

func (f *jsonFile) add(t trade) error {
	if f.count++; f.count > 1 {
		if _, err := io.WriteString(f.w, ","); err != nil {
			return err
		}
	}
	record := amendedRecord{Record: t.record, Amendments: []json.RawMessage{}}
	for _, event := range t.amendments {
		record.Amendments = append(record.Amendments, event)
	}
	return f.encoder.Encode(record)
}

func (f *jsonFile) finish() error {
	_, err := fmt.Fprintf(f.w, `],"count":%d}`+"\n", f.count)
	return err
}
