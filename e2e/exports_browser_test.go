package e2e

import (
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestAnAuditorDownloadsFromTheConsole(t *testing.T) {
	b, owner, account := newTab(t), newTeam(t, shared), harness.NewAccount()
	fillDesk(t, owner)
	b.open(rest[team.NewInvitation](t, owner.Client, http.MethodPost, "invitations", team.CreateInvitationInput{Role: op.Auditor}).URL)
	b.fill("email", account.Email, "password", account.Password)
	b.load(chromedp.Click(`//main//button[@type="submit"]`))
	inTab(b, chromedp.EmulateViewport(1440, 900))
	b.press("Exports")
	b.inspect("exports")

	sh := shell{t: t, folder: t.TempDir()}
	_, err := chromedp.Call(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: sh.folder})
	require.NoError(t, err)
	save := func(button, pattern string) (path string) {
		inTab(b, chromedp.Click(`//button[normalize-space()="`+button+`"]`))
		require.Eventually(t, func() bool {
			found, _ := filepath.Glob(filepath.Join(sh.folder, pattern)) // the pattern is sound
			if len(found) > 0 {
				path = found[0]
			}
			return path != ""
		}, time.Minute, 50*time.Millisecond)
		return path
	}
	assert.Contains(t, sh.exits(0, "verify", save("Download bundle", "*.zip")), "INTACT")
	save("Download records", owner.Team+"-main-decisions-*.csv")
}
