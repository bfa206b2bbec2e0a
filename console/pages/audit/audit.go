package audit

import (
	"bytes"
	"encoding/json"

	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/op"
)

// daysPerPage is a month, which keeps the keys below the table within reach.
const daysPerPage = 31

var eventFilters = []string{"type", "subject_id", "start", "end"}

func showAudit(v *web.Visit) error { return renderAudit(v, nil) }

// renderAudit has a verdict only when one was asked for, since that reads the whole chain.
func renderAudit(v *web.Visit, verdict *trail.ChainVerdict) error {
	status, err := web.Call(v, trail.GetAuditStatus, op.None{})
	if err != nil {
		return err
	}
	days, err := web.Call(v, trail.ListAuditDays, op.Paging{Limit: daysPerPage, Cursor: v.Query("cursor")})
	if err != nil {
		return err
	}
	keys, err := web.Call(v, trail.ListSigningKeys, op.None{})
	if err != nil {
		return err
	}
	return v.Render("Chain", auditPage(v, status, verdict, days, keys.Keys))
}

func verifyChain(v *web.Visit) error {
	verdict, err := web.Call(v, trail.VerifyAuditChain, trail.ChainRange{})
	if err != nil {
		return err
	}
	return renderAudit(v, &verdict)
}

func showAuditDay(v *web.Visit) error {
	root, err := web.Call(v, trail.GetDailyRoot, trail.DailyRootInput{Date: v.Query("date")})
	if err != nil {
		return err
	}
	return v.Render(parts.DayTitle(root.Date), auditDayPage(v, root))
}

func checkpointDay(v *web.Visit) error {
	root, err := web.Call(v, trail.GetDailyRoot, trail.DailyRootInput{Date: v.Query("date"), Rebuild: true})
	switch {
	case err != nil:
		return v.Refuse(err, showAuditDay)
	case !root.Rebuilt:
		return v.Refuse(op.Errorf(op.Conflict, "%s", *root.Reason), showAuditDay)
	case root.TSAError != "":
		return v.Done(v.DayURL(root.Date), "The checkpoint is signed.", "it has no verified timestamp yet: "+root.TSAError)
	}
	return v.Done(v.DayURL(root.Date), "The checkpoint is signed.")
}

func showEvents(v *web.Visit) error {
	actors, err := parts.LoadActors(v)
	if err != nil {
		return err
	}
	page := func(list *trail.EventList) web.Handler {
		return func(v *web.Visit) error { return v.Render("Events", eventsPage(v, list, v.Filter(), actors)) }
	}
	list, err := web.Submit(v, trail.ListAuditEvents)
	switch {
	case op.Is(err, op.InvalidArgument):
		return v.Refuse(err, page(nil))
	case err != nil:
		return err
	}
	return page(&list)(v)
}

func showEvent(v *web.Visit) error {
	proof, err := web.Submit(v, trail.GetEventProof)
	if err != nil {
		return err
	}
	actors, err := parts.LoadActors(v)
	if err != nil {
		return err
	}
	return v.Render(eventTitle(proof.Seq), eventPage(v, proof, actors))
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

// bookName falls back on the id, for a book that is gone.
func bookName(v *web.Visit, id string) string {
	for _, book := range v.Books {
		if book.ID == id {
			return book.Name
		}
	}
	return id
}
