package bundle

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
)

// noteColumns follow [columns] from [notedVersion] on. The events do not hold them, so they are the server's own word.
var noteColumns = []string{"verdict", "size_asked", "size_allowed", "conduct", "agent_name", "member_name", "book_name"}

// Notes are what the server adds to decision records.
type Notes struct {
	// Names has those of members, tokens and books, by id.
	Names map[string]string
	// Judged reads the conduct of those of a book's trades that have any, by their ids.
	Judged func(bookID string, tradeIDs []string) (map[string]Judgement, error)
}

// Judgement is how a trade's position stands to its decision. A size that is unknown is empty.
type Judgement struct{ TokenID, Verdict, Asked, Allowed, Class string }

// Note is the [noteColumns] of one record.
type Note struct {
	Verdict     string `json:"verdict"`
	SizeAsked   string `json:"size_asked"`
	SizeAllowed string `json:"size_allowed"`
	Conduct     string `json:"conduct"`
	AgentName   string `json:"agent_name"`
	MemberName  string `json:"member_name"`
	BookName    string `json:"book_name"`
}

var (
	bookAt, tradeIDAt        = memberAt("book_id"), memberAt("value.trade.trade_id")
	memberIDAt, tokenIDAt    = memberAt("actor.member_id"), memberAt("actor.token_id")
	verdictAt, proposedLotAt = memberAt("value.decision.shown.check.verdict"), memberAt("value.decision.shown.check.proposed_lot_size")
)

// notedAtOnce is how many records wait for one reading of their conduct.
const notedAtOnce = 1000

// Noter finds the notes of records a batch at a time, so that its memory does not grow with the book.
type Noter struct {
	notes   *Notes
	fields  *fields
	waiting []unnoted
}

// unnoted is a record that waits for its note. If the trade was never judged, note is used as it is, with the
// verdict of the check that the record cites.
type unnoted struct {
	bookID, tradeID string
	note            Note
	write           func(Note) error
}

// Noter starts with no record waiting.
func (n *Notes) Noter() *Noter { return &Noter{notes: n, fields: newFields()} }

// Add has write called with the note of a trade's event. The calls come in order, and by [Noter.Flush] at the latest.
func (n *Noter) Add(event []byte, write func(Note) error) error {
	if err := n.fields.readEvent(event); err != nil {
		return err
	}
	return n.add(n.fields, write)
}

func (n *Noter) add(f *fields, write func(Note) error) error {
	names, bookID := n.notes.Names, string(f.text(bookAt))
	n.waiting = append(n.waiting, unnoted{bookID, string(f.text(tradeIDAt)), Note{
		Verdict: string(f.text(verdictAt)), SizeAsked: string(f.text(proposedLotAt)),
		AgentName: names[string(f.text(tokenIDAt))], MemberName: names[string(f.text(memberIDAt))], BookName: names[bookID],
	}, write})
	if len(n.waiting) < notedAtOnce {
		return nil
	}
	return n.Flush()
}

// Flush writes the records that are waiting.
func (n *Noter) Flush() (err error) {
	tradeIDs, judged := map[string][]string{}, map[string]map[string]Judgement{}
	for _, record := range n.waiting {
		tradeIDs[record.bookID] = append(tradeIDs[record.bookID], record.tradeID)
	}
	for bookID, ids := range tradeIDs {
		if judged[bookID], err = n.notes.Judged(bookID, ids); err != nil {
			return err
		}
	}
	for _, record := range n.waiting {
		note := record.note
		if j, found := judged[record.bookID][record.tradeID]; found {
			note.Verdict, note.SizeAsked, note.SizeAllowed, note.Conduct, note.AgentName = j.Verdict, j.Asked, j.Allowed, j.Class, n.notes.Names[j.TokenID]
		}
		if err := record.write(note); err != nil {
			return err
		}
	}
	n.waiting = n.waiting[:0]
	return nil
}

// appendTo adds the note's cells to a row. They hold no separator but a comma, so that a row's note is the rest of its last line.
func (n Note) appendTo(row []byte) []byte {
	for _, cell := range [...]string{n.Verdict, n.SizeAsked, n.SizeAllowed, n.Conduct, n.AgentName, n.MemberName, n.BookName} {
		text := []byte(cell)
		for i, c := range text {
			if strings.IndexByte(otherSeparators, c) >= 0 {
				text[i] = ' '
			}
		}
		row = appendCell(append(row, ','), text, needsQuotes(text))
	}
	return row
}

// isNote reports whether the rest of a row, up to its line feed, is a note that no spreadsheet would run.
func isNote(rest []byte) bool {
	rest, ended := bytes.CutSuffix(rest, []byte{'\r'})
	if !ended || !bytes.HasPrefix(rest, []byte{','}) || bytes.ContainsAny(rest, otherSeparators) {
		return false
	}
	cells := strings.Split(string(rest[1:]), ",")
	if bytes.IndexByte(rest, '"') >= 0 {
		cells, _ = csv.NewReader(bytes.NewReader(rest[1:])).Read() // a failure leaves too few
	}
	return len(cells) == len(noteColumns) && !slices.ContainsFunc(cells, func(cell string) bool {
		return !strings.HasPrefix(cell, "'") && couldBeFormula([]byte(cell))
	})
}
