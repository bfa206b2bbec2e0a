package audit

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/transparency-dev/merkle/proof"
	"github.com/transparency-dev/merkle/rfc6962"
)

// These events each stand for many trades, so that the chain's head is locked as briefly for a
// million trades as for one. Each value has a [Commitment] to a batch of records, which have the
// shape of the value of trade.recorded if the event adds trades, and otherwise that of trade.corrected or trade.voided.
const (
	TradesImported = "trades.imported"
	TradesVoided   = "trades.voided"
	// FillsRecorded adds the trades that its fills close, and TradesAdded those that follow from any other change of sources.
	FillsRecorded = "fills.recorded"
	TradesAdded   = "trades.added"
	// TradesRevised gives trades the values that their sources now support.
	TradesRevised = "trades.revised"
)

// AddsTrades reports whether events of the type commit to a batch of new trades.
func AddsTrades(eventType string) bool {
	return eventType == TradesImported || eventType == FillsRecorded || eventType == TradesAdded
}

// HasBatch reports whether events of the type commit to a batch. Its id is their subject.
func HasBatch(eventType string) bool {
	return AddsTrades(eventType) || eventType == TradesRevised || eventType == TradesVoided
}

// Commitment is the [Tree] of a batch's records, as their exact bytes.
type Commitment struct {
	Count int    `json:"records_count"`
	Root  string `json:"records_root"`
}

// PageSize is a power of two, so that each page is a subtree of its batch's tree. One record can then be proven from
// its own page and the roots of the others. Stored pages depend on it, so it must not change.
const PageSize = 64

// Page is a run of a batch's records. All but the last are full.
type Page struct {
	Number int
	// Content has a line feed after each record.
	Content []byte
	Root    string
	// TradeIDs are what the records are filed under, in order.
	TradeIDs []string
}

// Records splits the content.
func (p Page) Records() [][]byte {
	return bytes.Split(bytes.TrimSuffix(p.Content, []byte{'\n'}), []byte{'\n'})
}

// Seal sets the root from the content.
func (p *Page) Seal() {
	var tree Tree
	for _, record := range p.Records() {
		tree.Add(record)
	}
	p.Root = tree.Root()
}

// Batch computes a commitment from sealed pages. The zero value has no records.
type Batch struct {
	count int
	pages Tree
}

// Add takes the next page.
func (b *Batch) Add(page Page) {
	root, _ := hex.DecodeString(page.Root) // Seal wrote it
	b.pages.addNode(root)
	b.count += bytes.Count(page.Content, []byte{'\n'})
}

// Commitment covers the pages so far.
func (b *Batch) Commitment() Commitment { return Commitment{Count: b.count, Root: b.pages.Root()} }

// Pages reads the batches of the open transaction's team, as they are stored.
type Pages interface {
	// PagesOf returns in order up to limit pages of the event's batch, from one number on.
	PagesOf(ctx context.Context, seq int64, from, limit int) ([]Page, error)
}

// pagesAtOnce is about a megabyte of usual records.
const pagesAtOnce = 16

// EachPage visits every page that read gives, a few at a time.
func EachPage(read func(from, limit int) ([]Page, error), visit func(Page) error) error {
	for from := 0; ; {
		pages, err := read(from, pagesAtOnce)
		if err != nil {
			return err
		}
		for _, page := range pages {
			if err := visit(page); err != nil {
				return err
			}
			from = page.Number + 1
		}
		if len(pages) < pagesAtOnce {
			return nil
		}
	}
}

// With returns the event's bytes with one of its records in place of its
// value, so that the record can be read like an event.
func (l Link) With(record []byte) []byte {
	// In canonical order the value comes last but for the version, and no string can hold these unescaped quotes.
	const valueName, versionName = `,"value":`, `,"version":`
	start, end := bytes.Index(l.Body, []byte(valueName)), bytes.LastIndex(l.Body, []byte(versionName))
	if start < 0 || end < start {
		return nil
	}
	return slices.Concat(l.Body[:start+len(valueName)], record, l.Body[end:])
}

// Voucher is an event that recorded, corrected or voided a trade. The trade is in its value, or in one record of its batch.
type Voucher struct {
	Link
	// Page is nil unless the event has a batch. Line is the record's place in it.
	Page *Page
	Line int
}

// Record is nil if the event has no batch, or the page no such line.
func (v Voucher) Record() []byte {
	if v.Page == nil {
		return nil
	}
	if records := v.Page.Records(); v.Line >= 0 && v.Line < len(records) {
		return records[v.Line]
	}
	return nil
}

// Document is the event as it would be if it were about this trade alone.
func (v Voucher) Document() []byte {
	if v.Page == nil {
		return v.Body
	}
	return v.With(v.Record())
}

// Index is the record's place in its batch, from 0.
func (v Voucher) Index() int { return v.Page.Number*PageSize + v.Line }

// Prove returns the RFC 6962 audit path from the voucher's record to the commitment's root, if there is one.
func (v Voucher) Prove(commitment Commitment, pageRoots []string) ([]string, error) {
	record := v.Record()
	if record == nil || v.Page.Number < 0 {
		return nil, errors.New("the record is missing")
	}
	var leaves, pages [][]byte
	for _, each := range v.Page.Records() {
		leaves = append(leaves, rfc6962.DefaultHasher.HashLeaf(each))
	}
	for _, root := range pageRoots {
		raw, err := HashBytes(root)
		if err != nil {
			return nil, err
		}
		pages = append(pages, raw)
	}
	inPage, lowerErr := pathAmong(v.Line, leaves)
	amongPages, upperErr := pathAmong(v.Page.Number, pages)
	root, rootErr := HashBytes(commitment.Root)
	if err := errors.Join(lowerErr, upperErr, rootErr); err != nil {
		return nil, err
	}
	path := slices.Concat(inPage, amongPages)
	if err := proof.VerifyInclusion(rfc6962.DefaultHasher, uint64(v.Index()), uint64(commitment.Count), leaves[v.Line], path, root); err != nil {
		return nil, fmt.Errorf("record %d: %w", v.Index(), err)
	}
	return inHex(path), nil
}
