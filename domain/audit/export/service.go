// Package export hands a team's audit trail out as files: a bundle that can be
// verified offline, a period statement, and decision records as CSV or JSON. Each download is an event.
package export

import (
	"context"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/op"
)

// Service runs the downloads.
type Service struct {
	log   trail.Store
	facts Facts
	keys  *audit.Keyring
}

// NewService signs manifests with the ring's current key.
func NewService(log trail.Store, facts Facts, keys *audit.Keyring) *Service {
	return &Service{log: log, facts: facts, keys: keys}
}

// Register attaches the operations.
func (s *Service) Register(runner *op.Runner) {
	op.Handle(runner, Bundle, s.bundle)
	op.Handle(runner, Records, s.records)
	op.Handle(runner, Statement, s.statement)
}

// batchSize is about a megabyte of usual events.
const batchSize = 500

// eachLink reads each batch in a transaction of its own and visits it afterwards,
// so that a slow client holds no connection. Events never change, so no snapshot is needed.
func (s *Service) eachLink(ctx context.Context, call *op.Call, first, last int64, visit func(audit.Link) error) error {
	batch := make([]audit.Link, 0, batchSize)
	for ; first <= last; first += batchSize {
		batch = batch[:0]
		err := call.Read(ctx, func(ctx context.Context) error {
			return s.log.EachLink(ctx, first, min(last, first+batchSize-1), func(link audit.Link) error {
				batch = append(batch, link)
				return nil
			})
		})
		if err != nil {
			return err
		}
		for _, link := range batch {
			if err := visit(link); err != nil {
				return err
			}
		}
	}
	return nil
}

// pages reads an event's batch as eachLink does the chain.
func (s *Service) pages(ctx context.Context, call *op.Call, seq int64) func(from, limit int) ([]audit.Page, error) {
	return func(from, limit int) (pages []audit.Page, err error) {
		err = call.Read(ctx, func(ctx context.Context) error {
			pages, err = s.log.PagesOf(ctx, seq, from, limit)
			return err
		})
		return pages, err
	}
}

func (s *Service) eachRecord(ctx context.Context, call *op.Call, seq int64, visit func(record []byte) error) error {
	return audit.EachPage(s.pages(ctx, call, seq), func(page audit.Page) error {
		for _, record := range page.Records() {
			if err := visit(record); err != nil {
				return err
			}
		}
		return nil
	})
}
