package bundle

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/ballast-desk/ballast/domain/memory"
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
}

// NewTable writes the header.
func NewTable(w io.Writer) (*Table, error) {
	_, err := w.Write(header())
	return &Table{w: w, fields: newFields()}, err
}

// Add writes the row of a trade's event: its record, a correction or a void.
func (t *Table) Add(event []byte) error {
	if err := t.fields.readEvent(event); err != nil {
		return fmt.Errorf("read a trade's event: %w", err)
	}
	return t.writeRow()
}

func (t *Table) writeRow() error {
	t.row = t.fields.appendRow(t.row[:0])
	_, err := t.w.Write(t.row)
	return err
}

func hasRow(eventType string) bool {
	return eventType == memory.TradeRecorded || eventType == memory.TradeCorrected || eventType == memory.TradeVoided
}

func header() []byte {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.name
	}
	return []byte(strings.Join(names, ",") + "\r\n")
}

func (f *fields) appendRow(row []byte) []byte {
	for i, column := range columns {
		if i > 0 {
			row = append(row, ',')
		}
		row = appendCell(row, f.text(column.from))
	}
	return append(row, '\r', '\n')
}

// appendCell is not encoding/csv, whose choice of what to quote is not a promise, and which drops carriage returns.
func appendCell(row, text []byte) []byte {
	quoted := needsQuotes(text)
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

// couldBeFormula includes the white space that a spreadsheet may skip, and the
// apostrophe itself, so that taking one off always gives the text back.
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
