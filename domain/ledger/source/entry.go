package source

import (
	"cmp"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// entry is the reports that share a key, and what a plan makes of them.
type entry struct {
	key string
	// reports are in the order of their sources, which for imports is their age. Withdrawn ones are among them.
	reports []*heldReport
	ruling  Ruling
	// tradeID is the entry's row. recordedAt dates a report that states no time.
	tradeID    string
	recordedAt time.Time
	// touched means that the change is about the entry. stood and wasConfirmed are from before the change.
	touched, stood, wasConfirmed bool

	// merge sets these. Both facts are nil if no report stands.
	reported, corrected *ledger.Facts
	rank                Rank
	confirmed, claimed  bool
	ref, account, token string

	// hearsay means that only an agent tells of the entry, in a book that has a feed. counted means that its stored trade
	// stands and is not hearsay. Both are set for matching.
	hearsay, counted bool

	// matches are the followers of a leader, one for each rank that has any.
	matches []*match
	follows bool
	// doubted means that a doubt about the entry is left for later.
	doubted bool
	// group leads to the first of the entries that were matched together.
	group *entry
}

// heldReport is a report with what is needed to tell whether it must be stored again.
type heldReport struct {
	Stored
	// was is nil for a report that the store lacks, or has with other facts.
	was *Stored
	// inStore means that the store has a row for it.
	inStore bool
}

func (e *entry) stands() bool { return e.reported != nil }

// void reports whether a person has taken the entry out of the book.
func (e *entry) void() bool { return e.ruling.Voided || e.ruling.Rejected && !e.confirmed }

// unproven reports whether the entry is an agent's, and neither confirmed nor kept by a person.
func (e *entry) unproven() bool { return e.token != "" && !e.confirmed && !e.ruling.Accepted }

func (e *entry) put(report *Report) {
	at, found := slices.BinarySearchFunc(e.reports, report.Source, func(r *heldReport, source string) int { return cmp.Compare(r.Source, source) })
	if !found {
		e.reports = slices.Insert(e.reports, at, &heldReport{})
	} else if old := e.reports[at]; old.Ref != report.Ref || old.Account != report.Account || old.Confirmed != report.Confirmed ||
		old.Claimed != report.Claimed || old.TokenID != report.TokenID || !sameFacts(&old.Facts, &report.Facts) {
		old.was = nil
	}
	e.reports[at].Report, e.reports[at].Withdrawn, e.touched = report, false, true
}

// merge combines the reports that are not withdrawn. The first report of the best rank gives the trade. If it is
// confirmed, the last of that rank to state fees gives the P&L and fees, since a platform may add fees later. A claim's
// strategy and notes override a statement's.
func (e *entry) merge() (err error) {
	var standing []*Report
	for _, r := range e.reports {
		if !r.Withdrawn {
			standing = append(standing, r.Report)
		}
	}
	if e.reported, e.corrected = nil, nil; len(standing) == 0 {
		return nil
	}
	slices.SortStableFunc(standing, func(a, b *Report) int { return cmp.Compare(a.rank(), b.rank()) })
	first := standing[0]
	e.reported, e.rank, e.confirmed = &first.Facts, first.rank(), first.Confirmed
	e.claimed, e.ref, e.account, e.token = first.Claimed, first.Ref, first.Account, first.TokenID
	if len(standing) > 1 {
		e.reported = new(first.Facts)
	}
	for _, later := range standing[1:] {
		e.claimed, e.ref, e.account, e.token = e.claimed || later.Claimed, cmp.Or(e.ref, later.Ref), cmp.Or(e.account, later.Account), cmp.Or(e.token, later.TokenID)
		if later.rank() != e.rank {
			takeWords(e.reported, &later.Facts)
			continue
		}
		known := *e.reported
		takeWords(e.reported, &later.Facts)
		takeWords(e.reported, &known)
		// An agent must not be able to rewrite a result by sending its file again.
		if e.confirmed && (hasFees(&later.Facts) || !hasFees(&known)) {
			takeMoney(e.reported, &later.Facts)
		}
	}
	e.corrected, err = e.ruling.correct(e.reported)
	return err
}

func (e *entry) closedAt(facts *ledger.Facts) time.Time {
	return *cmp.Or(facts.ExitAt, facts.Timestamp, &e.recordedAt)
}

func (e *entry) root() *entry {
	for e.group != nil && e.group != e {
		e = e.group
	}
	return e
}
