package console_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/tsa"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

// newTrail has no authority and trusts no root.
func newTrail(replica *pgtest.Replica) *trail.Service {
	service := trail.NewService(trail.Ports{
		Transactor: pgtest.DB(), Clock: replica.Clock, Store: postgres.Chain{}, Trades: postgres.Memory{}, Books: postgres.Books{},
		Keys: audit.NewKeyring(1, []byte("a secret")), Checker: tsa.Checker{},
	})
	service.Register(replica.Runner)
	return service
}

// stopTomorrow keeps a test's events within one day, and returns that day's page.
func (d *desk) stopTomorrow() string {
	day := audit.DayOf(time.Now().AddDate(0, 0, 1))
	d.SetTime(day.Start())
	return d.home + "/audit/day?date=" + string(day)
}

func (d *desk) tamper(statement string) {
	_, err := pgtest.DB().Pool().ExecContext(d.t.Context(), statement, d.Owner.TeamID)
	require.NoError(d.t, err)
}

func TestATimestampIsShownAsVerifiedOnlyUnderAKnownRoot(t *testing.T) {
	d := newDesk(t)
	authority := tsatest.Start(t)
	d.trail.Authority = tsa.Client{URL: authority.URL}
	dayPage, b := d.stopTomorrow(), d.owner()
	d.remember("trade_id", "gold")
	trade := func() string { return b.get(d.home + "/trades/view?trade_id=gold").mustBeOK().text() }
	assert.Contains(t, trade(), "Not sealed yet")

	authority.Down.Store(true)
	assert.Contains(t, b.get(dayPage).send("/audit/checkpoint").mustBeOK().text(), "no verified timestamp yet: the authority answered with HTTP status 503")
	assert.Contains(t, trade(), "Unanchored")
	assert.Contains(t, b.get(d.home+"/audit").text(), "No timestamp yet for 1 sealed day")

	authority.Down.Store(false)
	d.remember()
	assert.Contains(t, b.get(dayPage).send("/audit/checkpoint").mustBeOK().text(), "is the one that was signed")
	assert.Contains(t, trade(), "Unknown root")
	assert.NotContains(t, trade(), "Verified")

	d.trail.Checker = tsa.Checker{Roots: authority.Roots()}
	assert.Regexp(t, "Matches its events.*Interim.*Verified.*CN=Test Authority", trade())
}

func TestAnAuditorVerifiesAndIsLedToAnEditedTrade(t *testing.T) {
	d := newDesk(t)
	dayPage := d.stopTomorrow()
	d.remember("trade_id", "gold")
	auditor := d.guest(op.Auditor)
	assert.Contains(t, auditor.get(d.home+"/audit").send("/audit/verify").mustBeOK().text(), "The chain is intact")
	assert.NotContains(t, auditor.get(dayPage).mustBeOK().text(), "Checkpoint now")

	d.tamper(`UPDATE trades SET pnl = 9000 WHERE team_id = $1`)
	verdict := auditor.get(d.home + "/audit").send("/audit/verify")
	assert.Regexp(t, `does not verify. The stored trade differs from event \d+ in pnl.*The trade is gold, in the book main`, verdict.text())
	assert.Contains(t, auditor.get(d.home+"/trades/view?trade_id=gold").text(), "This trade does not verify")

	d.tamper(`DELETE FROM events WHERE team_id = $1 AND subject_id = 'gold'`)
	lost := auditor.get(d.home + "/trades/view?trade_id=gold")
	assert.Equal(t, http.StatusConflict, lost.status)
	assert.Contains(t, lost.text(), "has no event")
}

func TestEventsAreFilteredAndTheirBytesStayText(t *testing.T) {
	d := newDesk(t)
	d.remember("trade_id", "gold", "reflection", `=HYPERLINK("x") <a href="//x">y</a>`)
	d.remember("trade_id", "other")
	b := d.owner()
	list := b.get(d.home + "/audit/events?type=trade&subject_id=gold").mustBeOK()
	assert.Len(t, find(find(list.root, "tbody")[0], "tr"), 1)

	event := list.follow("trade.recorded").mustBeOK()
	links := d.Chain()
	assert.Equal(t, string(links[len(links)-2].Body), rawText(find(event.root, "pre")[0]))
	assert.Contains(t, b.get(d.home+"/trades/view?trade_id=gold").text(), `=HYPERLINK("x") <a href="//x">y</a>`)
	assert.Contains(t, b.get(d.home+"/audit/events?start=soon").problemAt("start"), "must be a UTC day")
}
