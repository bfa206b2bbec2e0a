package trail

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
)

// This file reads what events say about trades. [audit.History] finds those events, and
// [EventStore.UnvouchedTrade] finds trades that have none.

// claim is what one event says that a trade is.
type claim struct {
	TradeKey
	Seq   int64
	Value ledger.TradeValue
	// Replaces is the seq of the claim before, or 0 for the trade's first.
	Replaces int64
}

// claimIn reads an event's value, or a record of its batch.
func claimIn(link audit.Link, value []byte) (claim, error) {
	var said struct {
		Trade    ledger.TradeValue `json:"trade"`
		Replaces int64             `json:"replaces"`
	}
	if json.Unmarshal(value, &said) != nil {
		return claim{}, broken(link.Seq, BrokenBytes, "event %d does not hold a trade", link.Seq)
	}
	key := TradeKey{link.BookID, link.SubjectID}
	if audit.HasBatch(link.Type) {
		key.TradeID = said.Trade.TradeID
	}
	return claim{TradeKey: key, Seq: link.Seq, Value: said.Trade, Replaces: said.Replaces}, nil
}

// eachClaim visits what a checked event says of trades. Most events say nothing.
func (s *Service) eachClaim(ctx context.Context, link audit.Link, event audit.Event, visit func(claim) error) error {
	switch {
	case audit.HasBatch(event.Type):
		return s.eachBatchedClaim(ctx, link, event, visit)
	case !strings.HasPrefix(event.Type, "trade."):
		return nil
	}
	said, err := claimIn(link, event.Value)
	if err != nil {
		return err
	}
	return visit(said)
}

// eachBatchedClaim visits the claims in a batch. It also checks the records against the
// event's commitment, and against the indexes used to find them.
func (s *Service) eachBatchedClaim(ctx context.Context, link audit.Link, event audit.Event, visit func(claim) error) error {
	var batch audit.Batch
	read := func(from, limit int) ([]audit.Page, error) { return s.Store.PagesOf(ctx, link.Seq, from, limit) }
	err := audit.EachPage(read, func(page audit.Page) error {
		stored := page.Root
		if page.Seal(); page.Root != stored || page.Number*audit.PageSize != batch.Commitment().Count {
			return uncommitted(link.Seq)
		}
		batch.Add(page)
		var tradeIDs []string
		for _, record := range page.Records() {
			said, err := claimIn(link, record)
			if err == nil {
				err = visit(said)
			}
			if err != nil {
				return err
			}
			tradeIDs = append(tradeIDs, said.TradeID)
		}
		if !slices.Equal(tradeIDs, page.TradeIDs) {
			return misfiled(link.Seq)
		}
		return nil
	})
	if err == nil && batch.Commitment() != commitmentOf(event) {
		return uncommitted(link.Seq)
	}
	return err
}

func commitmentOf(event audit.Event) audit.Commitment {
	commitment := audit.Commitment{Count: -1}
	_ = json.Unmarshal(event.Value, &commitment) // what is unreadable matches no batch
	return commitment
}

func uncommitted(seq int64) *Break {
	return broken(seq, BrokenBytes, "the stored records of event %d do not give its records_root", seq)
}

func misfiled(seq int64) *Break {
	return broken(seq, BrokenIndex, "the records of event %d are filed under other trades than their bytes give", seq)
}

// RecordProof ties one trade's record to the event that stands for many.
type RecordProof struct {
	Seq           int64    `json:"seq" doc:"The event."`
	Record        string   `json:"record" doc:"The record's exact bytes."`
	Index         int      `json:"index" doc:"Its place among the event's records, from 0."`
	Count         int      `json:"records_count"`
	Root          string   `json:"records_root"`
	InclusionPath []string `json:"inclusion_path" doc:"The RFC 6962 audit path from the record to the root."`
}

// claimOf reads what a checked voucher says of its trade. The proof is nil unless that is in a batch.
func (s *Service) claimOf(ctx context.Context, voucher audit.Voucher, event audit.Event) (claim, *RecordProof, error) {
	if voucher.Page == nil {
		said, err := claimIn(voucher.Link, event.Value)
		return said, nil, err
	}
	roots, err := s.Store.PageRoots(ctx, voucher.SubjectID)
	if err != nil {
		return claim{}, nil, err
	}
	commitment := commitmentOf(event)
	path, err := voucher.Prove(commitment, roots)
	if err != nil {
		return claim{}, nil, uncommitted(voucher.Seq)
	}
	said, err := claimIn(voucher.Link, voucher.Record())
	return said, &RecordProof{
		Seq: voucher.Seq, Record: string(voucher.Record()), Index: voucher.Index(), Count: commitment.Count, Root: commitment.Root, InclusionPath: path,
	}, err
}
