package period

import (
	"bytes"
	"cmp"
	_ "embed"
	"html/template"
	"strings"
	"sync"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

//go:embed page.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{"number": number, "signed": signed, "percent": percent}).Parse(pageSource))
})

// Page draws the statement as one HTML file that loads nothing and runs nothing.
func (s Statement) Page() ([]byte, error) {
	zone, err := time.LoadLocation(s.Figures.Timezone)
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = pageTemplate().Execute(&page, drawing{s, zone})
	return page.Bytes(), err
}

// drawing is a statement as its template reads it.
type drawing struct {
	Statement
	zone *time.Location
}

// list is one table of steps.
type list struct {
	Title, None string
	Steps
}

func (d drawing) Lists() []list {
	f := d.Figures
	return []list{
		{"Changes of limits", "No limit was changed.", f.Changes},
		{"Halts", "Nothing was halted.", f.Halts},
		{"Approvals", "No order was approved or rejected.", f.Approvals},
		{"Overrides", "No rule was overridden, no trade, fill or cash entry was corrected or voided, and the peak was not reset.", f.Overrides},
		{"Verdicts defied or exceeded, as first reported", "None was reported.", f.Breaches},
	}
}

func (d drawing) Moment(at op.Instant) string { return at.In(d.zone).Format("2 Jan 2006, 15:04") }

// Period gives whole days where it can.
func (d drawing) Period() string {
	bound := func(at op.Instant, back time.Duration) string {
		if local := at.In(d.zone); local.Format("15:04:05.000000") == "00:00:00.000000" {
			return local.Add(-back).Format("2 Jan 2006")
		}
		return d.Moment(at)
	}
	if d.From == nil {
		return "From the beginning to " + bound(d.Before, time.Second)
	}
	return bound(*d.From, 0) + " to " + bound(d.Before, time.Second)
}

func (d drawing) Name(id string) string { return cmp.Or(d.Attested.Names[id], id, "A limit") }

// Sealed is the last event that a listed checkpoint covers.
func (d drawing) Sealed() int64 {
	if len(d.Checkpoints) == 0 {
		return 0
	}
	return d.Checkpoints[len(d.Checkpoints)-1].LastSeq
}

// number groups the thousands of a decimal string.
func number(text string) string {
	digits, negative := strings.CutPrefix(text, "-")
	whole, fraction, hasPoint := strings.Cut(digits, ".")
	var out strings.Builder
	if negative {
		out.WriteString("−")
	}
	for i, digit := range whole {
		if i > 0 && (len(whole)-i)%3 == 0 {
			out.WriteByte(',')
		}
		out.WriteRune(digit)
	}
	if hasPoint {
		out.WriteString("." + fraction)
	}
	return out.String()
}

func signed(text string) string {
	if strings.HasPrefix(text, "-") || strings.Trim(text, "0.") == "" {
		return number(text)
	}
	return "+" + number(text)
}

func percent(text string) string {
	if text == "" {
		return "n/a"
	}
	return text + "%"
}
