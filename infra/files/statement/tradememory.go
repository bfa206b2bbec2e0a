package statement

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// tradeMemory reads a tradememory-protocol database. A trade may be in either of two tables, or
// in both under one id. Beliefs and state are left behind, since they follow from the trades.
type tradeMemory struct{}

const (
	recordsTable  = "trade_records"
	episodesTable = "episodic_memory"
	plansTable    = "prospective_memory"
)

func (tradeMemory) name() string { return "tradememory" }

// recognises takes the first of the database's tables to stand for them all.
func (tradeMemory) recognises(r *reading, table *tabular.Table) bool {
	first := slices.IndexFunc(r.file.Tables, func(t *tabular.Table) bool {
		return t.Kind == tabular.SQLite && t.Member == table.Member && (t.Name == recordsTable || t.Name == episodesTable)
	})
	return first >= 0 && r.file.Tables[first] == table
}

// storedRow is a row whose cells are found by name, since later versions add columns.
type storedRow struct {
	tabular.Row
	columns map[string]int
}

func (s storedRow) get(name string) string {
	if column, has := s.columns[name]; has {
		return s.Cell(column)
	}
	return ""
}

func storedRows(table *tabular.Table) []storedRow {
	if table == nil {
		return nil
	}
	columns := map[string]int{}
	for i, name := range table.Rows[0].Cells {
		columns[name] = i
	}
	var rows []storedRow
	for _, row := range table.Rows[1:] {
		rows = append(rows, storedRow{row, columns})
	}
	return rows
}

// tradeFields are the columns of the table that the two are joined into.
var tradeFields = []string{
	"id", "timestamp", "exit_timestamp", "symbol", "direction", "strategy", "entry_price", "exit_price", "lot_size", "pnl", "pnl_r",
	"confidence", "atr_d1", "max_adverse_excursion", "regime", "description", "reflection", "tags",
	"entry_time", "hold_duration_seconds", "hold_duration", "fees",
}

// joinTrade takes each field from wherever it is kept. Either row may be empty.
func joinTrade(record, episode storedRow) tabular.Row {
	market, context := gjson.Parse(record.get("market_context")), gjson.Parse(episode.get("context_json"))
	inContext := func(name string) string { return cmp.Or(market.Get(name).String(), context.Get(name).String()) }
	derived := map[string]string{
		"symbol":      context.Get("symbol").String(),
		"entry_price": cmp.Or(inContext("entry_price"), inContext("price")),
		"atr_d1":      cmp.Or(episode.get("context_atr_d1"), inContext("atr_d1")),
		"regime":      cmp.Or(episode.get("context_regime"), inContext("regime")),
		"entry_time":  inContext("entry_time"),
		"fees":        inContext("fees"),
		"description": cmp.Or(record.get("reasoning"), inContext("description")),
		"reflection":  cmp.Or(record.get("lessons"), record.get("exit_reasoning")),
	}
	joined := tabular.Row{Line: cmp.Or(record.Line, episode.Line)}
	for _, name := range tradeFields {
		own := record.get(name)
		if own == "[]" || name == "lot_size" && own == "0" {
			own = ""
		}
		joined.Cells = append(joined.Cells, cmp.Or(own, episode.get(name), tabular.Clean(derived[name])))
	}
	return joined
}

func (f tradeMemory) read(r *reading) error {
	episodes := map[string]storedRow{}
	for _, episode := range storedRows(r.sibling(episodesTable)) {
		episodes[episode.get("id")] = episode
	}
	joined := &tabular.Table{Kind: tabular.SQLite}
	for _, record := range storedRows(r.sibling(recordsTable)) {
		joined.Rows = append(joined.Rows, joinTrade(record, episodes[record.get("id")]))
		delete(episodes, record.get("id"))
	}
	for _, episode := range slices.SortedFunc(maps.Values(episodes), func(a, b storedRow) int { return a.Line - b.Line }) {
		joined.Rows = append(joined.Rows, joinTrade(storedRow{}, episode))
	}
	for _, row := range r.table.Rows {
		r.accounted.add(row.Line)
	}

	section := tabular.Section{Header: tabular.NewHeader(tabular.Row{Cells: tradeFields}), Table: joined, Rows: joined.Rows}
	err := r.each(section, spelling{}, func(row *row) {
		if f.readTrade(r, row); !row.ok() {
			row.reason = "trade " + tabular.Quote(row.Cell(0)) + ": " + row.reason
		}
	})
	if err != nil {
		return err
	}
	return f.readPlans(r)
}

func (tradeMemory) readTrade(r *reading, row *row) {
	column := func(name string) int { return slices.Index(tradeFields, name) }
	text := func(name string) string { return row.Cell(column(name)) }
	float := func(name string, least, most float64) *float64 {
		if number := row.extra(column(name)); number != nil && number.InexactFloat64() >= least && number.InexactFloat64() <= most {
			return new(number.InexactFloat64())
		}
		return nil
	}
	direction := row.side(column("direction")).direction
	if text("pnl") == "" {
		r.addOpen(row, text("symbol"), direction, row.sum(column("lot_size")))
		return
	}
	// The bounds are those of a trade that is sent over the API.
	trade := imports.Trade{Ref: text("id"), Facts: ledger.Facts{
		Symbol: text("symbol"), Direction: direction, Strategy: text("strategy"), Timestamp: new(row.time(at(column("timestamp")))),
		EntryPrice: row.sum(column("entry_price")), ExitPrice: row.sum(column("exit_price")), PnL: row.number(column("pnl")),
		PnLR: float("pnl_r", -1e4, 1e4), ATRD1: float("atr_d1", 0, 1e15), MaxAdverseExcursion: row.extra(column("max_adverse_excursion")),
		Regime: ledger.NormalRegime(op.Truncate(text("regime"), maxTag)), MarketContext: text("description"), Reflection: text("reflection"),
		Fees: row.extra(column("fees")),
	}}
	if size := row.extra(column("lot_size")); size != nil && size.IsPositive() {
		trade.LotSize = size
	}
	for _, tag := range gjson.Parse(text("tags")).Array() {
		trade.Tags = append(trade.Tags, tabular.Clean(tag.String()))
	}
	trade.Tags = tags(trade.Tags...)
	readStoredTimes(row, &trade)
	if r.addTrade(row, trade); !row.ok() {
		return
	}
	if confidence := float("confidence", 0, 1); confidence != nil {
		r.out.Trades[len(r.out.Trades)-1].Confidence = *confidence
	} else if text("confidence") != "" {
		r.warn("A confidence that is not from 0 to 1 is stored as %v.", ledger.UnstatedConfidence)
	}
}

// readStoredTimes finds a trade's entry and exit. The timestamp is the entry of a record that has an exit
// of its own. Otherwise it is when the trade was remembered, which stands for its exit.
func readStoredTimes(row *row, trade *imports.Trade) {
	column := func(name string) int { return slices.Index(tradeFields, name) }
	// A longer hold than a century is nonsense, and would overflow.
	const longest = 100 * 365 * 24 * time.Hour
	var hold *time.Duration
	for _, stated := range []struct {
		name string
		unit time.Duration
	}{{"hold_duration", time.Minute}, {"hold_duration_seconds", time.Second}} {
		if count := row.extra(column(stated.name)); count != nil && !count.IsNegative() && count.LessThan(decimal.NewFromInt(int64(longest/stated.unit))) {
			hold = new(time.Duration(count.IntPart()) * stated.unit)
		}
	}
	if !row.blank(column("exit_timestamp")) {
		trade.ExitAt = new(row.time(at(column("exit_timestamp"))))
	}
	exit := cmp.Or(trade.ExitAt, trade.Timestamp)
	entry, err := row.dates.Read(row.Row, column("entry_time"), none)
	switch stated := err == nil && !entry.After(*exit); {
	case stated && hold != nil && trade.ExitAt == nil:
		trade.EntryAt, trade.ExitAt = &entry, new(entry.Add(*hold))
	case stated:
		trade.EntryAt, trade.ExitAt = &entry, exit
	case trade.ExitAt != nil && (exit.After(*trade.Timestamp) || hold == nil && exit.Equal(*trade.Timestamp)):
		trade.EntryAt = trade.Timestamp
	case hold != nil:
		trade.EntryAt, trade.ExitAt = new(exit.Add(-*hold)), exit
	}
}

func (tradeMemory) readPlans(r *reading) error {
	table := r.sibling(plansTable)
	if table == nil {
		return nil
	}
	s := tabular.Section{Header: tabular.NewHeader(table.Rows[0]), Table: table, Rows: table.Rows[1:]}
	return r.each(s, spelling{}, func(row *row) {
		text := func(name string) string { return row.Cell(s.Column(name)) }
		optionalTime := func(name string) *time.Time {
			if text(name) == "" {
				return nil
			}
			return new(row.time(at(s.Column(name))))
		}
		plan := imports.Plan{
			Ref: text("id"), Line: row.Line, TriggerType: op.Truncate(text("trigger_type"), maxTag), Condition: text("trigger_condition"),
			Action: text("planned_action"), Reasoning: op.Truncate(text("reasoning"), maxContext), Status: strings.ToLower(text("status")),
			Priority:  decimal.Min(decimal.Max(*cmp.Or(row.extra(s.Column("priority")), new(decimal.New(5, -1))), decimal.Zero), one),
			CreatedAt: row.time(at(s.Column("created_at"))), ExpiresAt: optionalTime("expiry"), TriggeredAt: optionalTime("triggered_at"),
		}
		switch {
		case !isJSONObject(plan.Condition) || !isJSONObject(plan.Action):
			row.skip("its trigger or action is not a JSON object")
		case !slices.Contains([]string{"active", "triggered", "expired", "cancelled"}, plan.Status):
			row.skip("its status, %s, is unknown", tabular.Quote(plan.Status))
		}
		if row.ok() {
			r.out.Plans = append(r.out.Plans, plan)
		} else {
			row.reason = "plan " + tabular.Quote(plan.Ref) + ": " + row.reason
		}
	})
}

func isJSONObject(text string) bool { return strings.HasPrefix(text, "{") && json.Valid([]byte(text)) }
