package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/domain/audit/period"
	"github.com/ballast-desk/ballast/domain/op"
)

const zipType = "application/zip"

// BundleInput chooses whole days, since checkpoints cover whole days.
type BundleInput struct {
	Start audit.Day `json:"start,omitempty" doc:"The first UTC day, such as 2026-03-01, by when events were recorded. Defaults to the chain's beginning."`
	End   audit.Day `json:"end,omitempty" doc:"The last UTC day, included. Defaults to the latest event."`
}

// Bundle downloads a range of the chain, with all that is needed to verify it.
var Bundle = op.Define[BundleInput, op.Download](op.Definition{
	Name: "download_audit_bundle", Title: "Download an audit bundle",
	Description: "A zip of the team's events in every book, with their checkpoints, timestamps, keys and each book's statement, for ballast verify to check offline. " +
		"The download is itself an event, the first after those that existed.",
	Scope: op.ScopeTeam, Effect: op.Records, Heavy: true,
	Method: http.MethodGet, Path: "/audit/bundle", Produces: []string{zipType},
})

func (s *Service) bundle(ctx context.Context, call *op.Call, in BundleInput) (op.Download, error) {
	if err := in.validate(); err != nil {
		return op.Download{}, err
	}
	// The seals come first: one made between the two reads could cover events beyond the range.
	first, last := cmp.Or(in.Start, audit.FirstDay), min(cmp.Or(in.End, audit.LastDay), audit.LastDay)
	seals, err := s.log.Seals(ctx, first, last)
	if err != nil {
		return op.Download{}, err
	}
	if len(seals) > bundle.MaxCheckpoints {
		return op.Download{}, op.Errorf(op.TooLarge, "those days have %d checkpoints, and a bundle holds %d: choose fewer days", len(seals), bundle.MaxCheckpoints)
	}
	span, err := s.rangeOf(ctx, in, first, last)
	switch {
	case err != nil:
		return op.Download{}, err
	case span.FirstSeq == 0 && len(seals) > 0:
		return op.Download{}, op.Errorf(op.Conflict, "%s has a checkpoint but its events are gone: the chain is broken", seals[0].Day)
	case span.FirstSeq == 0:
		return op.Download{}, op.Errorf(op.NotFound, "no event was recorded in those UTC days: choose others, or none for the whole chain")
	}
	keys, err := s.keysOf(ctx, seals)
	if err != nil {
		return op.Download{}, err
	}

	call.Record(op.Event{Type: BundleDownloaded, SubjectID: op.NewID("download"), Value: bundleValue{
		Start: span.Start, End: span.End, FirstSeq: span.FirstSeq, LastSeq: span.LastSeq,
	}})
	write := func(ctx context.Context, w io.Writer) error {
		notes, err := s.notes(ctx, call)
		if err != nil {
			return err
		}
		return bundle.Write(w, bundle.Contents{
			Notes: notes, Statements: func() ([]period.Statement, error) {
				return s.statements(ctx, call, in.scope(call, span.LastSeq), seals)
			},
			TeamID: call.Actor.TeamID, Range: span, CreatedAt: call.Now, Seals: seals, Keys: keys,
			EachLink: func(visit func(audit.Link) error) error {
				return s.eachLink(ctx, call, span.FirstSeq, span.LastSeq, visit)
			},
			EachImported: func(seq int64, visit func([]byte) error) error { return s.eachRecord(ctx, call, seq, visit) },
		}, s.keys)
	}
	name := fmt.Sprintf("%s-audit-%s-to-%s.zip", call.Actor.TeamSlug, cmp.Or(in.Start, "start"), min(last, audit.DayOf(call.Now)))
	return op.Download{Name: name, ContentType: zipType, Write: write}, nil
}

// scope is that of the bundle's statements.
func (in BundleInput) scope(call *op.Call, lastSeq int64) period.Scope {
	var from, before *time.Time
	if in.Start != "" {
		from = new(in.Start.Start())
	}
	if in.End != "" {
		before = new(in.End.End())
	}
	return scopeOf(call, from, before, lastSeq)
}

func (in BundleInput) validate() error {
	const form = "must be a UTC day, such as 2026-03-01; got %.40q"
	switch {
	case in.Start != "" && !in.Start.Valid():
		return op.Invalid("start", form, in.Start)
	case in.End != "" && !in.End.Valid():
		return op.Invalid("end", form, in.End)
	case in.End != "" && in.End < in.Start:
		return op.Invalid("end", "must not be before the first day (%s); got %s", in.Start, in.End)
	}
	return nil
}

// rangeOf finds the events of the days. An open end is taken from what the chain should hold, not
// from what is stored, so that events deleted there show as missing.
func (s *Service) rangeOf(ctx context.Context, in BundleInput, first, last audit.Day) (span bundle.Range, err error) {
	if span.FirstSeq, span.LastSeq, err = s.log.SeqsOfDays(ctx, first, last); err != nil || span.FirstSeq == 0 {
		return span, err
	}
	if in.Start == "" {
		span.FirstSeq = 1
	} else {
		span.Start = &in.Start
	}
	if in.End != "" {
		span.End = &in.End
		return span, nil
	}
	head, err := s.log.Head(ctx)
	span.LastSeq = max(span.LastSeq, head.Seq)
	return span, err
}

// keysOf returns the keys that the seals name. One whose secret is gone comes from the database: the verifier decides whom to trust.
func (s *Service) keysOf(ctx context.Context, seals []audit.Seal) ([]audit.PublicKey, error) {
	stored, err := s.log.PublicKeys(ctx)
	if err != nil {
		return nil, err
	}
	var keys []audit.PublicKey
	for _, seal := range seals {
		checkpoint, unreadable := audit.ParseCheckpoint(seal.Body)
		named := func(key audit.PublicKey) bool { return key.ID == checkpoint.KeyID }
		if unreadable != nil || slices.ContainsFunc(keys, named) {
			continue
		}
		if key, ok := s.keys.Key(checkpoint.KeyID); ok {
			keys = append(keys, key)
		} else if i := slices.IndexFunc(stored, named); i >= 0 {
			keys = append(keys, stored[i])
		}
	}
	return keys, nil
}
