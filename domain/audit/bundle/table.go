package bundle

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// columns are those of decisions.csv. Each cell is copied from its event, with
// no arithmetic, so that any verifier can write the same bytes. They are a released format.
var columns = []struct {
	name string
	from *member
}{
	{"seq", seqAt},
	{"event", typeAt},
	{"recorded_at", recordedAt},
	{"book_id", memberAt("book_id")},
	{"trade_id", memberAt("value.trade.trade_id")},
	{"symbol", memberAt("value.trade.symbol")},
	{"direction", memberAt("value.trade.direction")},
	{"strategy_name", memberAt("value.trade.strategy_name")},
	{"provenance", memberAt("value.trade.provenance")},
	{"timestamp", memberAt("value.trade.timestamp")},
	{"entry_timestamp", memberAt("value.trade.entry_timestamp")},
	{"exit_timestamp", memberAt("value.trade.exit_timestamp")},
	{"closed_at", memberAt("value.trade.closed_at")},
	{"entry_price", memberAt("value.trade.entry_price")},
	{"exit_price", memberAt("value.trade.exit_price")},
	{"lot_size", memberAt("value.trade.lot_size")},
	{"pnl", memberAt("value.trade.pnl")},
	{"pnl_r", memberAt("value.trade.pnl_r")},
	{"fees", memberAt("value.trade.fees")},
	{"currency", memberAt("value.currency")},
	{"max_adverse_excursion", memberAt("value.trade.max_adverse_excursion")},
	{"confidence", memberAt("value.trade.confidence")},
	{"market_context", memberAt("value.trade.market_context")},
	{"context_regime", memberAt("value.trade.context_regime")},
	{"context_atr_d1", memberAt("value.trade.context_atr_d1")},
	{"reflection", memberAt("value.trade.reflection")},
	{"tags", memberAt("value.trade.tags")},
	{"state_action", memberAt("value.state.action")},
	{"state_equity", memberAt("value.state.equity")},
	{"state_drawdown", memberAt("value.state.drawdown")},
	{"state_consecutive_losses", memberAt("value.state.consecutive_losses")},
	{"belief_proposition", memberAt("value.belief.proposition")},
	{"belief_alpha", memberAt("value.belief.alpha")},
	{"belief_beta", memberAt("value.belief.beta")},
	{"belief_sample_size", memberAt("value.belief.sample_size")},
	{"decision_id", memberAt("value.decision.decision_id")},
	{"decision_kind", memberAt("value.decision.kind")},
	{"decision_inferred", memberAt("value.decision.inferred")},
	{"actor_kind", memberAt("actor.kind")},
	{"actor_member_id", memberAt("actor.member_id")},
	{"actor_token_id", memberAt("actor.token_id")},
	{"actor_client", memberAt("actor.client")},
	{"channel", memberAt("channel")},
	{"replaces", memberAt("value.replaces")},
	{"reason", memberAt("value.reason")},
}

// Table writes decision records as CSV.
type Table struct {
	w      io.Writer
	fields *fields
	row    []byte
	// noter is nil if the table has no notes.
	noter *Noter
	// version is the lowest version of the format that gives the rows so far.
	version int
}

var rowEnd = []byte("\r\n")

// NewTable writes the header. With no notes, it leaves out their columns.
func NewTable(w io.Writer, notes *Notes) (*Table, error) {
	t := &Table{w: w, fields: newFields(), version: firstVersion}
	if notes != nil {
		t.noter = notes.Noter()
	}
	return t, t.write(header(notes != nil))
}

// Add writes the row of a trade's event: its record, a correction or a void.
func (t *Table) Add(event []byte) error {
	if err := t.fields.readEvent(event); err != nil {
		return fmt.Errorf("read a trade's event: %w", err)
	}
	return t.writeRow()
}

func (t *Table) writeRow() error {
	var guarded bool
	if t.row, guarded = t.fields.appendRow(t.row[:0], guardedVersion); guarded {
		t.version = guardedVersion
	}
	if t.noter == nil {
		return t.write(t.row)
	}
	row := bytes.Clone(t.row)
	return t.noter.add(t.fields, func(note Note) error { return t.write(note.appendTo(row)) })
}

func (t *Table) write(row []byte) error {
	_, err := t.w.Write(append(row, rowEnd...))
	return err
}

// Flush writes the rows that wait for their notes. Call it after the last.
func (t *Table) Flush() error {
	if t.noter == nil {
		return nil
	}
	return t.noter.Flush()
}

func hasRow(eventType string) bool {
	return eventType == ledger.TradeRecorded || eventType == ledger.TradeCorrected || eventType == ledger.TradeVoided
}

func header(noted bool) []byte {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.name
	}
	if noted {
		names = append(names, noteColumns...)
	}
	return []byte(strings.Join(names, ","))
}

// appendRow adds the cells of [columns]. It also reports whether they differ from those of [firstVersion].
func (f *fields) appendRow(row []byte, version int) (_ []byte, guarded bool) {
	for i, column := range columns {
		if i > 0 {
			row = append(row, ',')
		}
		text := f.text(column.from)
		hidesFormula := version >= guardedVersion && bytes.ContainsAny(text, otherSeparators) && innerFormula.Match(text)
		if hidesFormula {
			text, guarded = innerFormula.ReplaceAll(text, []byte("$1'$2")), true
		}
		row = appendCell(row, text, hidesFormula || needsQuotes(text))
	}
	return row, guarded
}

// otherSeparators end a cell in a spreadsheet that does not split at commas. Quotes do not stop
// them, since such a spreadsheet does not see the opening quote at the start of a cell.
const otherSeparators = ";\t\r\n"

// innerFormula matches a character that starts a formula, or an apostrophe, after one of [otherSeparators]. See [couldBeFormula].
var innerFormula = regexp.MustCompile(`([` + otherSeparators + `][\x00-\x20"]*)([-=+@＝＋－＠'])`)

// appendCell writes one CSV cell. It avoids encoding/csv, because that package may change what it quotes and it
// drops carriage returns.
func appendCell(row, text []byte, quoted bool) []byte {
	if quoted {
		row = append(row, '"')
	}
	if couldBeFormula(text) {
		row = append(row, '\'')
	}
	if !quoted {
		return append(row, text...)
	}
	for _, c := range text {
		if c == '"' {
			row = append(row, '"')
		}
		row = append(row, c)
	}
	return append(row, '"')
}

func needsQuotes(text []byte) bool {
	for _, c := range text {
		if c == ',' || c == '"' || c == '\r' || c == '\n' {
			return true
		}
	}
	return false
}

// couldBeFormula reports whether a cell needs a leading apostrophe. That includes one that starts with white space, which a
// spreadsheet may skip, or with an apostrophe, so that removing one always gives the original text.
func couldBeFormula(text []byte) bool {
	switch first, _ := utf8.DecodeRune(text); first {
	case '=', '+', '@', '＝', '＋', '－', '＠', '\'':
		return true
	case '-':
		whole, fraction, hasPoint := bytes.Cut(text[1:], []byte("."))
		return !isDigits(whole) || hasPoint && !isDigits(fraction)
	default:
		return first <= ' '
	}
}

func isDigits(text []byte) bool {
	return len(text) > 0 && !bytes.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}
