package e2e

import (
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
)

// drop lets a file go over the page, and waits for the next.
func (b tab) drop(name, content string) {
	b.t.Helper()
	b.load(chromedp.Evaluate[chromedp.Void](`{
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([` + strconv.Quote(content) + `], ` + strconv.Quote(name) + `));
		void document.querySelector("main").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
	}`))
}

func TestADroppedFileIsQuestionedPreviewedAndImported(t *testing.T) {
	b := newTab(t)
	b.signIn(newTeam(t, shared))
	inTab(b, chromedp.EmulateViewport(1440, 900))
	b.press("Import a file")
	b.inspect("import")

	b.drop("journal.csv", ambiguousTable+"07/08/2025,ABC,long,soon\n")
	b.inspect("import-question")
	inTab(b, chromedp.SetValue(`//select[@name="_answer.date_order."]`, "dmy"))
	b.press("Preview")
	assert.Contains(t, b.text("//main//tbody"), "3 Apr 2025")
	b.inspect("import-preview")

	b.press("Import 2 trades")
	assert.Contains(t, b.text("//main//tbody"), "+10.50")
	b.inspect("import-done")
}
