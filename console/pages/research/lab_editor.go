package research

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/lab/feature"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
	"github.com/ballast-desk/ballast/domain/op"
)

// The pattern editor's fields are the console's own, and together make one argument.
// Each is named by its key in the pattern, after an underscore.
const (
	patternArgument  = "pattern_dict"
	patternJSONField = "_json"
	// leastConditionRows are shown even when blank, and there is always one to spare.
	leastConditionRows = 3
)

var (
	exitKeys     = []string{"stop_loss_atr", "take_profit_atr", "trailing_stop_atr", "max_holding_bars"}
	validityKeys = []string{"regime", "volatility_regime", "session", "min_atr_d1", "max_atr_d1", "min_trend_12h_pct", "max_trend_12h_pct"}

	opOptions = []ui.Option{
		{Value: string(pattern.Above), Label: "above"}, {Value: string(pattern.AtLeast), Label: "at least"},
		{Value: string(pattern.Below), Label: "below"}, {Value: string(pattern.AtMost), Label: "at most"},
		{Value: string(pattern.Equal), Label: "is"}, {Value: string(pattern.NotEqual), Label: "is not"},
		{Value: string(pattern.Between), Label: "between"}, {Value: string(pattern.In), Label: "one of"},
	}
)

func conditionField(key string, row int) string { return "_" + key + strconv.Itoa(row) }

// usedRows are the editor's conditions that name a field or a value.
func usedRows(form url.Values) (rows []int) {
	for row := range pattern.MaxConditions {
		if form.Get(conditionField("field", row)) != "" || strings.TrimSpace(form.Get(conditionField("value", row))) != "" {
			rows = append(rows, row)
		}
	}
	return rows
}

func conditionRows(form url.Values) int {
	rows := usedRows(form)
	if len(rows) == 0 {
		return leastConditionRows
	}
	return min(max(rows[len(rows)-1]+2, leastConditionRows), pattern.MaxConditions)
}

// patternOf is the editor's pattern as JSON. Its numbers stay text, for the pattern's own parser to judge.
func patternOf(form url.Values) string {
	if pasted := strings.TrimSpace(form.Get(patternJSONField)); pasted != "" {
		return pasted
	}
	members := func(keys []string) map[string]string {
		object := map[string]string{}
		for _, key := range keys {
			object[key] = ungrouped(form.Get("_" + key))
		}
		return object
	}
	draft := struct {
		Name     string            `json:"name"`
		Entry    pattern.Entry     `json:"entry_condition"`
		Exit     map[string]string `json:"exit_condition"`
		Validity map[string]string `json:"validity_conditions"`
	}{form.Get("_name"), pattern.Entry{Direction: pattern.Direction(form.Get("_direction"))}, members(exitKeys), members(validityKeys)}
	for _, row := range usedRows(form) {
		text := strings.TrimSpace(form.Get(conditionField("value", row)))
		condition := pattern.Condition{Field: form.Get(conditionField("field", row)), Op: pattern.Op(form.Get(conditionField("op", row))), Value: ungrouped(text)}
		if condition.Op == pattern.Between || condition.Op == pattern.In {
			condition.Value = listed(text)
		}
		draft.Entry.Conditions = append(draft.Entry.Conditions, condition)
	}
	document, _ := json.Marshal(draft) // strings always encode
	return string(document)
}

var (
	groupedNumber = regexp.MustCompile(`^\s*-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?\s*$`)
	// roundThousand matches a group such as ",000". Its leading zero shows that the comma groups digits, and does not separate items.
	roundThousand = regexp.MustCompile(`,0\d\d\b`)
	listItem      = regexp.MustCompile(`-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?\b|[^,]+`)
)

// ungrouped takes the commas out of a number that is written as the console writes it: 60,000.
func ungrouped(text string) string {
	if groupedNumber.MatchString(text) {
		return strings.ReplaceAll(text, ",", "")
	}
	return text
}

// listed splits a list at its commas, except those that group digits. A comma can group digits only if the text also
// has a comma followed by a space, or a group such as ",000". So "100,200" is two numbers.
func listed(text string) (items []string) {
	if !strings.Contains(text, ", ") && !roundThousand.MatchString(text) {
		return strings.Split(text, ",")
	}
	for part := range strings.SplitSeq(text, ", ") {
		for _, item := range listItem.FindAllString(strings.TrimSpace(part), -1) {
			items = append(items, ungrouped(item))
		}
	}
	return items
}

// fillEditor is the inverse of [patternOf].
func fillEditor(form url.Values, p pattern.Pattern) {
	form.Set("_name", p.Name)
	form.Set("_direction", string(p.Entry.Direction))
	for row, condition := range p.Entry.Conditions {
		form.Set(conditionField("field", row), condition.Field)
		form.Set(conditionField("op", row), string(condition.Op))
		form.Set(conditionField("value", row), editorText(condition.Value))
	}
	for _, part := range []any{p.Exit, p.Validity} {
		var members map[string]json.RawMessage
		document, _ := json.Marshal(part)      // a checked pattern encodes,
		_ = json.Unmarshal(document, &members) // as an object
		for key, value := range members {
			if string(value) != "null" {
				form.Set("_"+key, editorText(value))
			}
		}
	}
}

var withoutJSONMarks = strings.NewReplacer(`"`, "", "[", "", "]", "", ",", ", ")

func editorText(value any) string {
	document, _ := json.Marshal(value) // a checked pattern encodes
	return withoutJSONMarks.Replace(string(document))
}

// atEditorField moves a pattern's fault to the field in which it was typed.
func atEditorField(err error, form url.Values) error {
	failure := *op.AsError(err)
	path, inPattern := strings.CutPrefix(failure.Field, patternArgument)
	if !inPattern {
		return err
	}
	if strings.TrimSpace(form.Get(patternJSONField)) != "" {
		failure.Field = patternJSONField
		return &failure
	}
	key := path[strings.LastIndex(path, ".")+1:]
	field := "_" + key
	for i, row := range usedRows(form) {
		if condition := fmt.Sprintf(".entry_condition.conditions[%d]", i); path == condition {
			field = conditionField("field", row)
		} else if path == condition+"."+key {
			field = conditionField(key, row)
		}
	}
	failure.Field, failure.Message = field, field+strings.TrimPrefix(failure.Message, failure.Field)
	return &failure
}

func fieldChoices(field string) []ui.Option {
	return ui.OrAny("Any", ui.Options(feature.Lookup(field).Choices...))
}
