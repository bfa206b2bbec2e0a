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
	assert.Contains(t, sh.exits(0, "verify", b.download("Download bundle", "*.zip")), "INTACT")
	b.download("Download records", owner.Team+"-main-decisions-*.csv")
}

// download presses a button, and returns the path of the file that it saves.
func (b tab) download(button, pattern string) (path string) {
	b.t.Helper()
	folder := b.t.TempDir()
	_, err := chromedp.Call(b.step(), browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	require.NoError(b.t, err)
	inTab(b, chromedp.Click(`//button[normalize-space()="`+button+`"]`))
	require.Eventually(b.t, func() bool {
		found, _ := filepath.Glob(filepath.Join(folder, pattern)) // the pattern is sound
		if len(found) > 0 {
			path = found[0]
		}
		return path != ""
	}, time.Minute, 50*time.Millisecond)
	return path
}
