package console

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/op"
)

// daysPerPage is a month, which keeps the keys below the table within reach.
const daysPerPage = 31

var eventFilters = []string{"type", "subject_id", "start", "end"}

func showAudit(v *visit) error { return renderAudit(v, nil) }

// renderAudit has a verdict only when one was asked for, since that reads the whole chain.
func renderAudit(v *visit, verdict *trail.ChainVerdict) error {
	status, err := call(v, trail.GetAuditStatus, op.None{})
	if err != nil {
		return err
	}
	days, err := call(v, trail.ListAuditDays, op.Paging{Limit: daysPerPage, Cursor: v.query("cursor")})
	if err != nil {
		return err
	}
	keys, err := call(v, trail.ListSigningKeys, op.None{})
	if err != nil {
		return err
	}
	return v.render("Audit", auditPage(v, status, verdict, days, keys.Keys))
}

func verifyChain(v *visit) error {
	verdict, err := call(v, trail.VerifyAuditChain, trail.ChainRange{})
	if err != nil {
		return err
	}
	return renderAudit(v, &verdict)
}

func showAuditDay(v *visit) error {
	root, err := call(v, trail.GetDailyRoot, trail.DailyRootInput{Date: v.query("date")})
	if err != nil {
		return err
	}
	return v.render(dayTitle(root.Date), auditDayPage(v, root))
}

func checkpointDay(v *visit) error {
	root, err := call(v, trail.GetDailyRoot, trail.DailyRootInput{Date: v.query("date"), Rebuild: true})
	switch {
	case err != nil:
		return v.refuse(err, showAuditDay)
	case !root.Rebuilt:
		return v.refuse(op.Errorf(op.Conflict, "%s", *root.Reason), showAuditDay)
	case root.TSAError != "":
		return v.done(v.dayURL(root.Date), "The checkpoint is signed.", sentence("it has no verified timestamp yet: "+root.TSAError))
	}
	return v.done(v.dayURL(root.Date), "The checkpoint is signed.")
}

func showEvents(v *visit) error {
	members, err := v.roster()
	if err != nil {
		return err
	}
	page := func(list *trail.EventList) handler {
		return func(v *visit) error { return v.render("Events", eventsPage(v, list, v.filter(), members)) }
	}
	list, err := submit(v, trail.ListAuditEvents)
	switch {
	case op.Is(err, op.InvalidArgument):
		return v.refuse(err, page(nil))
	case err != nil:
		return err
	}
	return page(&list)(v)
}

func showEvent(v *visit) error {
	proof, err := submit(v, trail.GetEventProof)
	if err != nil {
		return err
	}
	members, err := v.roster()
	if err != nil {
		return err
	}
	return v.render(eventTitle(proof.Seq), eventPage(v, proof, members))
}

// readableValue indents an event's value, or gives the bytes of a spoiled event as they are.
func readableValue(body string) string {
	var indented bytes.Buffer
	event, err := audit.Link{Body: []byte(body)}.Event()
	if err != nil || json.Indent(&indented, event.Value, "", "  ") != nil {
		return body
	}
	return indented.String()
}

func (v *visit) dayURL(day audit.Day) string { return v.url("/audit/day", "date", string(day)) }

func (v *visit) eventURL(seq int64) string {
	return v.url("/audit/event", "seq", strconv.FormatInt(seq, 10))
}

func (v *visit) auditTabs(onEvents bool) []ui.Link {
	return []ui.Link{{Title: "Days", URL: v.url("/audit"), Current: !onEvents}, {Title: "Events", URL: v.url("/audit/events"), Current: onEvents}}
}

// bookName falls back on the id, for a book that is gone.
func (v *visit) bookName(id string) string {
	for _, book := range v.books {
		if book.ID == id {
			return book.Name
		}
	}
	return id
}
