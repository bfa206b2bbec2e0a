package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/period"
)

const instantLayout = "2006-01-02T15:04:05.000000Z"

// scan is the one pass over a bundle's long files, which it reads side by side.
type scan struct {
	*verifier
	events, chain, imports *stream
	// decisions becomes nil after its first row that does not match the events.
	decisions *stream
	fields    *fields
	// record is nil unless there are statements, and all the events that they rest on.
	record *period.Record
	// checkpointsDue and marksDue are those that the history has yet to reach.
	checkpointsDue []checkpoint
	marksDue       []placedMark
	expected       []byte
}

// checkEvents stops at the first break in the chain, after which nothing can be judged. It
// returns an error only if the bundle cannot be verified at all.
func (v *verifier) checkEvents() error {
	if v.files[eventsFile] == nil || v.files[chainFile] == nil {
		return nil // checkFileList has said so
	}
	s := &scan{
		verifier: v, events: v.stream(eventsFile), chain: v.stream(chainFile), imports: v.stream(importsFile), decisions: v.stream(decisionsFile),
		fields: newFields(), checkpointsDue: v.checkpoints, marksDue: v.marks,
	}
	v.history = history{seq: v.manifest.FirstSeq - 1, dataHash: v.manifest.PrevHash}
	if v.manifest.FirstSeq == 1 && slices.ContainsFunc(v.names, statementName.MatchString) {
		s.record = period.NewRecord()
	}
	s.expectRow(header(v.manifest.Version >= notedVersion), 0)
	s.compareDue()
	for v.history.seq < v.manifest.LastSeq {
		err := s.next()
		if broken, ok := errors.AsType[*chainBreak](err); ok {
			// The break matters most, so it is listed first, even if the list of findings is already full.
			v.findings = append([]Finding{broken.Finding}, v.findings...)
			return nil
		} else if err != nil {
			return err
		}
		s.compareDue()
	}
	s.finish()
	v.checkStatements(s.record)
	return nil
}

// chainBreak is a finding that ends the scan.
type chainBreak struct{ Finding }

func (b *chainBreak) Error() string { return b.Message }

func broken(code Code, file string, seq int64, format string, args ...any) error {
	return &chainBreak{newFinding(code, file, seq, format, args...)}
}

func (s *scan) next() error {
	seq := s.history.seq + 1
	body, err := lineFor(s.events, seq)
	if err != nil {
		return err
	}
	if err := s.fields.readEvent(body); err != nil {
		return broken(BadEvent, eventsFile, seq, "event %d is not sound JSON: %.200s", seq, err.Error())
	}
	at, err := s.checkEnvelope(seq)
	if err != nil {
		return err
	}

	dataHash := audit.DataHash(s.history.dataHash, audit.ContentHash(body))
	link, err := lineFor(s.chain, seq)
	if err != nil {
		return err
	}
	if s.expected = appendLink(s.expected[:0], seq, dataHash); !bytes.Equal(link, s.expected) {
		return broken(BadLink, eventsFile, seq, "event %d does not give the hash that %s has for it", seq, chainFile)
	}

	day := audit.DayOf(at)
	switch {
	case s.manifest.startsAfter(day) || s.manifest.endsBefore(day):
		return broken(BadEvent, eventsFile, seq, "event %d is of %s, outside the manifest's days", seq, day)
	case day == s.history.day && s.history.sealedBy != "":
		return broken(BadCheckpoint, s.history.sealedBy, seq, "event %d was added to %s after that day was sealed", seq, day)
	}
	s.history.add(day, at, dataHash)

	eventType := string(s.fields.text(typeAt))
	if s.record != nil && period.Reads(eventType) {
		s.record.AddEvent(string(s.fields.text(bookAt)), body)
	}
	if audit.HasBatch(eventType) {
		return s.checkImport(seq)
	} else if hasRow(eventType) {
		s.expectTradeRow(seq)
	}
	return nil
}

// lineFor reads a line that event seq needs.
func lineFor(from *stream, seq int64) ([]byte, error) {
	line, err := from.line()
	switch {
	case err == nil || errors.Is(err, errLongLine):
		return line, err
	case errors.Is(err, io.EOF):
		return nil, broken(MissingEvents, from.name, seq, "it ends early, before event %d", seq)
	default:
		return nil, broken(BadFile, from.name, seq, "at event %d, %v", seq, err)
	}
}

// checkEnvelope checks the members that place an event, and returns its recorded_at.
func (s *scan) checkEnvelope(seq int64) (time.Time, error) {
	f := s.fields
	at, err := time.Parse(time.RFC3339, string(f.text(recordedAt)))
	switch {
	case string(f.raw(seqAt)) != strconv.FormatInt(seq, 10):
		return at, broken(MissingEvents, eventsFile, seq, "event %d is missing or out of order: the seq in its place is %.20s", seq, f.raw(seqAt))
	case string(f.raw(versionAt)) != strconv.Itoa(audit.FormatVersion):
		return at, broken(BadEvent, eventsFile, seq, "event %d is not of format version %d", seq, audit.FormatVersion)
	case string(f.text(teamAt)) != s.manifest.TeamID:
		return at, broken(BadEvent, eventsFile, seq, "event %d is of another team", seq)
	case err != nil || len(f.text(recordedAt)) != len(instantLayout) || !bytes.HasSuffix(f.text(recordedAt), []byte("Z")):
		return at, broken(BadEvent, eventsFile, seq, "event %d has no recorded_at in UTC with six decimals", seq)
	case at.Before(s.history.lastTime):
		return at, broken(BadEvent, eventsFile, seq, "event %d was recorded before the one that it follows", seq)
	}
	return at, nil
}

// checkImport reads the records that the present event commits to.
func (s *scan) checkImport(seq int64) error {
	count, err := strconv.ParseUint(string(s.fields.raw(importCountAt)), 10, 63)
	if err != nil {
		return broken(BadEvent, eventsFile, seq, "event %d is an import with no records_count", seq)
	}
	root := string(s.fields.text(importRootAt))
	adds := string(s.fields.text(typeAt)) == audit.TradesImported
	var tree audit.Tree
	for range count {
		record, err := lineFor(s.imports, seq)
		if err != nil {
			return err
		}
		if err := s.fields.readRecord(record); err != nil {
			return broken(BadImport, importsFile, seq, "a record of event %d is not sound JSON: %.200s", seq, err.Error())
		}
		tree.Add(record)
		if adds {
			s.history.imported++
		}
		s.expectTradeRow(seq)
	}
	if tree.Root() != root {
		return broken(BadImport, importsFile, seq, "the records of event %d do not give its records_root", seq)
	}
	return nil
}

// expectTradeRow expects the row of the event or record that was read last.
func (s *scan) expectTradeRow(seq int64) {
	if s.record != nil {
		s.fields.addTrade(s.record)
	}
	row, _ := s.fields.appendRow(s.expected[:0], s.manifest.Version)
	s.expectRow(row, seq)
}

// expectRow checks that row comes next in decisions.csv. A seq of 0 means the header.
func (s *scan) expectRow(row []byte, seq int64) {
	s.expected = row
	if s.decisions == nil || s.decisions.continuesWith(row) && s.rowEnds(seq) {
		return
	}
	s.decisions = nil
	what := "its header is not the format's"
	if seq > 0 {
		what = fmt.Sprintf("the row for event %d is missing, or does not say what the event does", seq)
	}
	s.find(BadReadable, decisionsFile, seq, "%s", what)
}

// rowEnds reads the rest of a row, after the cells that come from the event. It reports whether that is the line's end or, in a
// version with notes, a valid note.
func (s *scan) rowEnds(seq int64) bool {
	if seq == 0 || s.manifest.Version < notedVersion {
		return s.decisions.continuesWith(rowEnd)
	}
	rest, err := s.decisions.line()
	return err == nil && isNote(rest)
}

func (s *scan) compareDue() {
	for ; len(s.checkpointsDue) > 0 && s.checkpointsDue[0].LastSeq == s.history.seq; s.checkpointsDue = s.checkpointsDue[1:] {
		s.compareCheckpoint(s.checkpointsDue[0])
	}
	for ; len(s.marksDue) > 0 && s.marksDue[0].lastSeq == s.history.seq; s.marksDue = s.marksDue[1:] {
		s.compareMark(s.marksDue[0])
	}
}

func (s *scan) finish() {
	if s.history.dataHash != s.manifest.LastDataHash {
		s.find(BadManifest, manifestFile, s.history.seq, "its last_data_hash is not the one that the events give")
	}
	for _, file := range []*stream{s.events, s.chain, s.imports, s.decisions} {
		if file == nil || s.files[file.name] == nil {
			continue
		}
		if hash, err := file.finish(); err != nil {
			s.find(BadFile, file.name, 0, "%v", err)
		} else {
			s.checkHash(file.name, hash)
		}
	}
}
