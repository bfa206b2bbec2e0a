package tradememory

import (
	"time"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/ledger"
)

// Export is the reply of export_audit_trail.
type Export struct {
	Records []Record `json:"records" doc:"The latest trade first."`
	Count   int      `json:"count" doc:"The records on this page."`
	trail.Export
}

func export(_ trail.ExportInput, out trail.Export) Export {
	records := make([]Record, len(out.Records))
	for i, record := range out.Records {
		records[i] = RecordOf(record)
	}
	return Export{records, len(records), out}
}

// TradeVerdict is the reply of verify_audit_hash. It repeats parts of the trade's first event.
type TradeVerdict struct {
	trail.TradeVerdict
	StoredHash string      `json:"stored_hash" doc:"The content_hash stored with the event that recorded the trade."`
	ChainEntry *ChainEntry `json:"chain_entry" doc:"That event's place in the chain."`
}

// ChainEntry is an event's link.
type ChainEntry struct {
	SequenceNum int64     `json:"sequence_num"`
	PrevHash    string    `json:"prev_hash"`
	DataHash    string    `json:"data_hash"`
	ChainedAt   time.Time `json:"chained_at"`
}

func tradeVerdict(_ ledger.TradeRef, out trail.TradeVerdict) TradeVerdict {
	if len(out.Events) == 0 {
		return TradeVerdict{TradeVerdict: out}
	}
	first := out.Events[0]
	return TradeVerdict{out, first.ContentHash, &ChainEntry{first.Seq, first.PrevHash, first.DataHash, first.RecordedAt}}
}

// DailyRoot is the reply of get_daily_root. It repeats parts of the checkpoint, if that can be trusted.
type DailyRoot struct {
	trail.DailyRoot
	HasTSAToken   bool       `json:"has_tsa_token" doc:"checkpoint.timestamp.status says whether it is verified."`
	PeriodStart   time.Time  `json:"period_start"`
	PeriodEnd     time.Time  `json:"period_end" doc:"Exclusive."`
	RootHash      string     `json:"root_hash,omitempty" doc:"The same as stored_root."`
	PrevRootHash  string     `json:"prev_root_hash,omitempty"`
	GeneratedAt   *time.Time `json:"generated_at,omitempty"`
	FirstSequence *int64     `json:"first_sequence"`
	LastSequence  *int64     `json:"last_sequence"`
}

func dailyRoot(_ trail.DailyRootInput, out trail.DailyRoot) DailyRoot {
	reply := DailyRoot{DailyRoot: out, HasTSAToken: out.HasToken(), PeriodStart: out.Date.Start(), PeriodEnd: out.Date.End()}
	if c := out.Checkpoint; out.StoredRoot != nil {
		reply.RootHash, reply.PrevRootHash, reply.GeneratedAt = c.Root, c.PrevRoot, &c.SignedAt
		reply.FirstSequence, reply.LastSequence = &c.FirstSeq, &c.LastSeq
	}
	return reply
}
