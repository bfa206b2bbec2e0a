package trades

import (
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/recall"
)

// showRecall only fills the form from the address. A recall joins the audit
// chain, so it takes a POST: no link, prefetch or crawler can make one.
func showRecall(v *web.Visit) error { return renderRecall(v, nil) }

// recallMemories answers with the result itself. A reload sends the same form, which gets the first answer and records nothing.
func recallMemories(v *web.Visit) error {
	result, err := web.Submit(v, recall.RecallMemories)
	if err != nil {
		return v.Refuse(err, showRecall)
	}
	return renderRecall(v, &result)
}

func renderRecall(v *web.Visit, result *recall.RecallOutput) error {
	return v.Render("Recall", recallPage(v, v.FormOf(v.URL("/recall"), v.Request().URL.Query()), result))
}
