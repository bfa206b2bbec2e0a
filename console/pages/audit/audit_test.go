package audit_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/tsa"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

func TestATimestampIsShownAsVerifiedOnlyUnderAKnownRoot(t *testing.T) {
	d := consoletest.NewDesk(t)
	authority := tsatest.Start(t)
	d.Trail.Authority = tsa.Client{URL: authority.URL}
	dayPage, b := d.StopTomorrow(), d.SignIn()
	d.Remember("trade_id", "gold")
	trade := func() string { return b.Get(d.Home + "/trades/view?trade_id=gold").MustBeOK().Text() }
	assert.Contains(t, trade(), "Not sealed yet")

	authority.Down.Store(true)
	assert.Contains(t, b.Get(dayPage).Send("/audit/checkpoint").MustBeOK().Text(), "no verified timestamp yet: the authority answered with HTTP status 503")
	assert.Contains(t, trade(), "Unanchored")
	assert.Contains(t, b.Get(d.Home+"/audit").Text(), "No timestamp yet for 1 sealed day")

	authority.Down.Store(false)
	d.Remember()
	assert.Contains(t, b.Get(dayPage).Send("/audit/checkpoint").MustBeOK().Text(), "is the one that was signed")
	assert.Contains(t, trade(), "Unknown root")
	assert.NotContains(t, trade(), "Verified")

	d.Trail.Checker = tsa.Checker{Roots: authority.Roots()}
	assert.Regexp(t, "Matches its events.*Interim.*Verified.*CN=Test Authority", trade())
}

func TestAnAuditorVerifiesAndIsLedToAnEditedTrade(t *testing.T) {
	d := consoletest.NewDesk(t)
	dayPage := d.StopTomorrow()
	d.Remember("trade_id", "gold")
	auditor := d.Guest(op.Auditor)
	assert.Contains(t, auditor.Get(d.Home+"/audit").Send("/audit/verify").MustBeOK().Text(), "The chain is intact")
	assert.NotContains(t, auditor.Get(dayPage).MustBeOK().Text(), "Checkpoint now")

	d.Tamper(`UPDATE trades SET pnl = 9000 WHERE team_id = $1`)
	verdict := auditor.Get(d.Home + "/audit").Send("/audit/verify")
	assert.Regexp(t, `does not verify. The stored trade differs from event \d+ in P&L.*The trade is gold, in the book main`, verdict.Text())
	assert.Contains(t, auditor.Get(d.Home+"/trades/view?trade_id=gold").Text(), "This trade does not verify")

	d.Tamper(`DELETE FROM events WHERE team_id = $1 AND subject_id = 'gold'`)
	lost := auditor.Get(d.Home + "/trades/view?trade_id=gold")
	assert.Equal(t, http.StatusConflict, lost.Status)
	assert.Contains(t, lost.Text(), "has no event")
}

func TestEventsAreFilteredAndTheirBytesStayText(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.Remember("trade_id", "gold", "reflection", `=HYPERLINK("x") <a href="//x">y</a>`)
	d.Remember("trade_id", "other")
	b := d.SignIn()
	list := b.Get(d.Home + "/audit/events?type=trade&subject_id=gold").MustBeOK()
	assert.Len(t, consoletest.Find(consoletest.Find(list.Root, "tbody")[0], "tr"), 1)

	event := list.Follow("trade.recorded").MustBeOK()
	links := d.Chain()
	assert.Equal(t, string(links[len(links)-2].Body), consoletest.RawText(consoletest.Find(event.Root, "pre")[0]))
	assert.Contains(t, b.Get(d.Home+"/trades/view?trade_id=gold").Text(), `=HYPERLINK("x") <a href="//x">y</a>`)
	assert.Contains(t, b.Get(d.Home+"/audit/events?start=soon").ProblemAt("start"), "must be a UTC day")
}
