package audit_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/exportstore"
)

func TestOnlySendingAnExportsFormDownloadsAndARefusalStaysOnThePage(t *testing.T) {
	d := consoletest.NewDesk(t)
	export.NewService(auditstore.Chain{}, exportstore.Facts{}, audit.NewKeyring(1, []byte("a secret"))).Register(d.Runner)
	d.Remember("trade_id", "gold-1")
	exports := d.SignIn().Get(d.Home + "/exports/bundle").MustBeOK()

	backwards := exports.Send("/exports/bundle", "start", "2026-03-02", "end", "2026-03-01")
	assert.Contains(t, backwards.ProblemAt("end"), "must not be before the first day")
	empty := exports.Send("/exports/bundle", "end", "2001-01-01")
	assert.Equal(t, http.StatusNotFound, empty.Status)
	assert.Contains(t, empty.Text(), "No event was recorded in those UTC days")
	assert.Zero(t, d.CountEvents(export.BundleDownloaded))

	for range 2 {
		assert.Contains(t, exports.Send("/exports/records", "format", "json").MustBeOK().Text(), `"record_id":"gold-1"`)
	}
	assert.Equal(t, 2, d.CountEvents(export.RecordsDownloaded))
}
