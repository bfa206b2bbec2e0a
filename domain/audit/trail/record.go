package trail

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
)

// Record is the event that first recorded a trade, with its value decoded. It never changes.
type Record struct {
	audit.Event
	Value ledger.DecisionRecord `json:"value"`
	// ContentHash is that of the event as it was chained.
	ContentHash string `json:"-"`
}

// ReadRecord decodes a trade.recorded event, or an import [audit.Link.With] one of its records.
func ReadRecord(body []byte, contentHash string) (Record, error) {
	record := Record{ContentHash: contentHash}
	if err := json.Unmarshal(body, &record); err != nil {
		return Record{}, fmt.Errorf("decode a decision record: %w", err)
	}
	if !ledger.RecordsTrades(record.Type) || record.BookID == nil {
		return Record{}, fmt.Errorf("event %d is not a book's %s", record.Seq, ledger.TradeRecorded)
	}
	return record, nil
}

// TradeID names the trade.
func (r Record) TradeID() string { return r.Value.Trade.TradeID }

// Timestamp is the trade's own time: the timestamp that was sent, else when it closed.
func (r Record) Timestamp() time.Time {
	return cmp.Or(r.Value.Trade.Timestamp, &r.Value.Trade.ClosedAt).Time
}
