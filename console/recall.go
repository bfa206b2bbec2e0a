package console

import "github.com/ballast-desk/ballast/domain/memory"

// showRecall only fills the form from the address. A recall joins the audit
// chain, so it takes a POST: no link, prefetch or crawler can make one.
func showRecall(v *visit) error { return renderRecall(v, nil) }

// recall answers with the result itself. A reload sends the same form, which gets the first answer and records nothing.
func recall(v *visit) error {
	result, err := submit(v, memory.RecallMemories)
	if err != nil {
		return v.refuse(err, showRecall)
	}
	return renderRecall(v, &result)
}

func renderRecall(v *visit, result *memory.RecallOutput) error {
	return v.render("Recall", recallPage(v, v.formOf(v.url("/recall"), v.request().URL.Query()), result))
}
