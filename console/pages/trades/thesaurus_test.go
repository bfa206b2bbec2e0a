package trades_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/recall"
)

func TestATraderExtendsTheThesaurus(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	page := b.Get(d.Home + "/thesaurus")
	assert.Contains(t, page.Text(), "nonfarm payrolls")
	assert.Contains(t, page.Send("/thesaurus", "terms", "NFP").ProblemAt("terms"), "two or more")
	b.Get(d.Home+"/thesaurus").Send("/thesaurus", "terms", "<b>circus</b>, NFP")
	page = b.Get(d.Home + "/thesaurus")
	assert.Contains(t, page.Text(), "<b>circus</b>, NFP")
	page.Send("/thesaurus/remove")
	assert.Contains(t, b.Get(d.Home+"/thesaurus").Text(), "No synonyms of your own yet")
	assert.Equal(t, []int{1, 1}, []int{d.CountEvents(recall.SynonymsAdded), d.CountEvents(recall.SynonymsRemoved)})
}
