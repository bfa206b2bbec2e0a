package journal

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/e2e"
)

func TestADroppedFileIsQuestionedPreviewedAndImported(t *testing.T) {
	b := e2e.NewTab(t)
	b.SignIn(e2e.NewTeam(t, e2e.Shared))
	e2e.InTab(b, chromedp.EmulateViewport(1440, 900))
	b.Press("Import a file")
	b.Inspect("import")

	b.Drop("journal.csv", ambiguousTable+"07/08/2025,ABC,long,soon\n")
	b.Inspect("import-question")
	e2e.InTab(b, chromedp.SetValue(`//select[@name="_answer.date_order."]`, "dmy"))
	b.Press("Preview")
	b.Inspect("import-unreadable")
	e2e.InTab(b, chromedp.SetValue(`//select[@name="_answer.unreadable."]`, "skip"))
	b.Press("Preview")
	assert.Contains(t, b.Text("//main//tbody"), "3 Apr 2025")
	b.Inspect("import-preview")

	b.Press("Import 2 trades")
	assert.Contains(t, b.Text("//main//tbody"), "+10.50")
	b.Inspect("import-done")
}
