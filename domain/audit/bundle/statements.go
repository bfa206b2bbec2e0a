package bundle

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/period"
	"github.com/ballast-desk/ballast/domain/ledger"
)

// statementName matches the two files of a book's statement: its figures and its page.
var statementName = regexp.MustCompile(`^(statements/[\w-]{1,64})\.(json|html)$`)

var (
	provenanceAt, closedAt = memberAt("value.trade.provenance"), memberAt("value.trade.closed_at")
	pnlAt, voidedAt        = memberAt("value.trade.pnl"), memberAt("value.trade.voided")
)

// addTrade gives a record the trade that was read last.
func (f *fields) addTrade(to *period.Record) {
	to.AddTrade(period.Trade{
		Amends: !ledger.RecordsTrades(string(f.text(typeAt))),
		BookID: string(f.text(bookAt)), ID: string(f.text(tradeIDAt)), Provenance: string(f.text(provenanceAt)),
		ClosedAt: string(f.text(closedAt)), PnL: string(f.text(pnlAt)), Voided: string(f.text(voidedAt)) == "true",
	})
}

// Follower reads a chain into a [period.Record], as a verifier does.
type Follower struct {
	*period.Record
	fields *fields
}

// NewFollower starts before the first event.
func NewFollower() Follower { return Follower{period.NewRecord(), newFields()} }

// Follow takes in the next event. eachRecord visits the records of its batch, if it has one.
func (f Follower) Follow(link audit.Link, eachRecord func(seq int64, visit func([]byte) error) error) error {
	if period.Reads(link.Type) {
		f.AddEvent(link.BookID, link.Body)
	}
	if !hasRow(link.Type) && !audit.HasBatch(link.Type) {
		return nil
	}
	add := func(err error) {
		if err == nil {
			f.fields.addTrade(f.Record)
		} else {
			f.AddEvent(link.BookID, nil) // which marks the book as unreadable
		}
	}
	if err := f.fields.readEvent(link.Body); err != nil || hasRow(link.Type) {
		add(err)
		return nil
	}
	if string(f.fields.raw(importCountAt)) == "0" {
		return nil
	}
	return eachRecord(link.Seq, func(record []byte) error {
		add(f.fields.readRecord(record))
		return nil
	})
}

// addStatements leaves out any statement that a verifier would refuse, since that would make the whole bundle fail.
func (b *writer) addStatements() {
	if b.Statements == nil || b.err != nil {
		return
	}
	var statements []period.Statement
	statements, b.err = b.Statements()
	for _, s := range statements {
		stem := "statements/" + s.Figures.Book
		figures, err := audit.Canonical(s)
		page, pageErr := s.Page()
		if err == nil && pageErr == nil && max(len(figures), len(page)) <= maxManifest && statementName.MatchString(stem+".json") {
			b.add(stem+".json", figures)
			b.add(stem+".html", page)
		}
	}
}

// checkStatements draws each statement's page again and, if the events start at the first, works out its figures again.
func (v *verifier) checkStatements(record *period.Record) {
	checkpoints := make([]audit.Checkpoint, len(v.checkpoints))
	for i, c := range v.checkpoints {
		checkpoints[i] = c.Checkpoint
	}
	for _, file := range v.manifest.Files {
		switch match := statementName.FindStringSubmatch(file.Name); {
		case match == nil:
		case match[2] == "json":
			v.checkStatement(match[1], record, checkpoints)
		case !v.lists(match[1] + ".json"):
			v.find(BadStatement, file.Name, 0, "its figures are missing")
		}
	}
}

func (v *verifier) checkStatement(stem string, record *period.Record, checkpoints []audit.Checkpoint) {
	name := stem + ".json"
	body, ok := v.content(name)
	page, hasPage := v.content(stem + ".html")
	if !ok || !hasPage {
		return
	}
	var stated period.Statement
	if json.Unmarshal(body, &stated) != nil || stated.Layout != period.Layout || stated.LastSeq != v.manifest.LastSeq || stem != "statements/"+stated.Figures.Book {
		v.find(BadStatement, name, 0, "it is not a statement of that book from this bundle's events")
		return
	}
	if drawn, err := stated.Page(); err != nil || !bytes.Equal(drawn, page) {
		v.find(BadStatement, stem+".html", 0, "it does not show the figures of %s", name)
	}
	v.statements = append(v.statements, stated.Figures.Book)
	if record == nil {
		return
	}
	worked, err := record.Statement(stated.Scope, stated.Withheld, checkpoints)
	if err != nil {
		v.find(BadStatement, name, 0, "the events give no statement: %.200s", err.Error())
		return
	}
	worked.Attested = stated.Attested
	if expected, err := audit.Canonical(worked); err != nil || !bytes.Equal(expected, body) {
		total := worked.Figures.Total
		v.find(BadStatement, name, 0, "it is not what the events give, by which the period's P&L is %s and its closing equity %s", total.PnL, total.Closing)
	}
}

func (v *verifier) explainStatements(verdict *Verdict) {
	if v.manifest.Version >= notedVersion {
		verdict.lacks("notes", "The last %d columns of %s, from %s on: they are the server's word.", len(noteColumns), decisionsFile, noteColumns[0])
	}
	switch books := strings.Join(v.statements, ", "); {
	case books == "":
	case verdict.FirstSeq == 1:
		verdict.proves("statements", "Each statement (%.200s) has the returns, drawdown, limits, halts, approvals, overrides, defied orders and checkpoints that the events give.", books)
		verdict.lacks("statements", "The statements' names, their share of P&L that a broker confirmed, which gains they leave out as unconfirmed, and their tables of conduct: the events do not hold those.")
	default:
		verdict.lacks("statements", "Any figure of the statements (%.200s): they rest on earlier events. Ask for a bundle with no first day.", books)
	}
}
