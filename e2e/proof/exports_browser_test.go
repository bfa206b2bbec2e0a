package proof

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestAnAuditorDownloadsFromTheConsole(t *testing.T) {
	b, owner, account := e2e.NewTab(t), e2e.NewTeam(t, e2e.Shared), harness.NewAccount()
	e2e.FillDesk(t, owner)
	b.Open(e2e.REST[team.NewInvitation](t, owner.Client, http.MethodPost, "invitations", team.CreateInvitationInput{Role: op.Auditor}).URL)
	b.Fill("email", account.Email, "password", account.Password)
	b.Load(chromedp.Click(`//main//button[@type="submit"]`))
	e2e.InTab(b, chromedp.EmulateViewport(1440, 900))
	b.Go("Audit/Exports")
	b.Inspect("exports")

	sh := e2e.Shell{T: t, Folder: t.TempDir()}
	assert.Contains(t, sh.Exits(0, "verify", b.Download("Download bundle", "*.zip")), "INTACT")
	b.Download("Download records", owner.Team+"-main-decisions-*.csv")
}
