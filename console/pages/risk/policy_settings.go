package risk

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/risk"
)

// setting is one field of the Policy form. With options, it is a choice.
type setting struct {
	ui.Field
	options []ui.Option
}

func required(name, label, hint string) setting {
	return setting{Field: ui.Field{Name: name, Label: label, Hint: hint, Required: true}}
}

// optional is a setting that may be left blank. The text in blank says what that means, and is shown as the placeholder.
func optional(name, label, blank, hint string) setting {
	return setting{Field: ui.Field{Name: name, Label: label, Placeholder: blank, Hint: hint}}
}

func choice(name, label string, options ...ui.Option) setting {
	return setting{Field: ui.Field{Name: name, Label: label}, options: options}
}

// describe puts one of the setting's values in the form's words.
func (s setting) describe(value string) string {
	for _, option := range s.options {
		if option.Value == value {
			return option.Label
		}
	}
	return cmp.Or(value, s.Placeholder, "None")
}

var settingGroups = []struct {
	title    string
	settings []setting
}{
	{"Losses that halt the book", []setting{
		optional("max_daily_loss", "Daily loss", "None", "An amount. Open losses count."),
		required("day_starts_at", "The day starts at", "Such as 17:00."),
		optional("day_timezone", "The day's zone", "The book's", "Such as America/Chicago."),
		optional("max_loss", "Maximum loss", "None", "An amount, in all."),
		choice("max_loss_basis", "Measured from",
			ui.Option{Value: string(risk.Static), Label: "The start"}, ui.Option{Value: string(risk.TrailingDayEnd), Label: "The best day's end"},
			ui.Option{Value: string(risk.Trailing), Label: "The best equity"}),
		choice("floor_stops_at_start", "A trailing floor", ui.Option{Value: "false", Label: "Keeps rising"}, ui.Option{Value: "true", Label: "Stops at the start"}),
	}},
	{"Risk to the stop", []setting{
		required("max_trade_risk_pct", "Risk of one order, %", "Half for an unproven strategy."),
		required("max_open_risk_pct", "Open risk, %", "Positions and reserved orders."),
		choice("require_stop", "Stop", ui.Option{Value: "true", Label: "Required"}, ui.Option{Value: "false", Label: "Optional"}),
		required("assumed_stop_pct", "Assumed stop, %", "Of the price, where there is none."),
	}},
	{"Value", []setting{
		required("max_position_pct", "One order, %", ""),
		required("max_symbol_pct", "One symbol, %", ""),
		required("max_exposure_pct", "All positions, %", "Long plus short."),
		optional("max_order_value", "Largest order", "None", "An amount."),
		optional("approval_value", "Ask a person above", "Never", "The order waits in the Inbox."),
	}},
	{"What, and how often", []setting{
		optional("allowed_symbols", "Allowed symbols", "Any", "With commas between."),
		optional("allowed_strategies", "Allowed strategies", "Any", "With commas between."),
		optional("cooling_list", "Cooling list", "Empty", "Symbols that may only be closed."),
		required("price_band_pct", "Price band, %", "From a fresh mark."),
		required("max_orders_per_day", "Orders a day", ""),
		required("max_orders_per_minute", "Orders a minute", "For each agent."),
		optional("blocked_hours", "Blocked hours", "None", "From 0 to 23, such as 15, 16."),
		optional("halt_after_defied", "Halt an agent after", "Never", "This many defied orders."),
	}},
	{"After losses in a row", []setting{
		optional("_pause_after_losses_losses", "Pause after", "Never", "This many losses."),
		optional("_pause_after_losses_minutes", "For, minutes", "", ""),
		optional("_max_size_after_losses_losses", "Cut the risk after", "Never", "This many losses."),
		optional("_max_size_after_losses_risk_pct", "To, %", "", "Of equity, for one order."),
	}},
}

var (
	listSettings     = []string{"cooling_list", "allowed_symbols", "allowed_strategies", "blocked_hours"}
	optionalSettings = []string{"max_daily_loss", "day_timezone", "max_loss", "max_order_value", "approval_value", "pause_after_losses", "max_size_after_losses", "halt_after_defied"}
	// pairedSettings are objects of a count of losses and one other member. The form has a field of its own for each member.
	pairedSettings = map[string]string{"pause_after_losses": "minutes", "max_size_after_losses": "risk_pct"}
)

func settingNamed(name string) setting {
	for _, group := range settingGroups {
		for _, s := range group.settings {
			if s.Name == name {
				return s
			}
		}
	}
	return setting{}
}

func memberField(setting, member string) string { return "_" + setting + "_" + member }

// joinPairs gives each paired setting the value of its two fields, so that a change to either sends both.
func joinPairs(values url.Values) {
	for name, member := range pairedSettings {
		losses, other := strings.TrimSpace(values.Get(memberField(name, "losses"))), strings.TrimSpace(values.Get(memberField(name, member)))
		switch {
		case losses+other != "":
			object, _ := json.Marshal(map[string]string{"losses": losses, member: other}) // strings always encode
			values.Set(name, string(object))
		case values.Has(memberField(name, "losses")):
			values.Set(name, "")
		}
	}
}

// settingValues are a policy's settings, or a preset's, as the form's fields hold them. Both go by their JSON, so no setting is named twice.
func settingValues[S risk.Settings | risk.LimitChanges](settings S) url.Values {
	document, _ := json.Marshal(settings) // neither holds anything that cannot be encoded, or decoded again
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	var members map[string]any
	_ = decoder.Decode(&members)

	values := url.Values{}
	for name, value := range members {
		switch value := value.(type) {
		case nil:
		case []any:
			values.Set(name, listText(value))
		case map[string]any:
			for member, part := range value {
				values.Set(memberField(name, member), fmt.Sprint(part))
			}
		default:
			values.Set(name, fmt.Sprint(value))
		}
	}
	joinPairs(values)
	return values
}

// listText puts commas between the items, unless that would read back as other items.
func listText(items []any) string {
	texts := make([]string, len(items))
	for i, item := range items {
		if texts[i] = fmt.Sprint(item); strings.ContainsAny(texts[i], ",[") {
			array, _ := json.Marshal(items) // it was JSON a moment ago
			return string(array)
		}
	}
	return strings.Join(texts, ", ")
}
