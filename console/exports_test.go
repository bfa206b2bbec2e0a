package console_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/infra/postgres"
)

func TestOnlySendingAnExportsFormDownloadsAndARefusalStaysOnThePage(t *testing.T) {
	d := newDesk(t)
	export.NewService(postgres.Chain{}, audit.NewKeyring(1, []byte("a secret"))).Register(d.Runner)
	d.remember("trade_id", "gold-1")
	exports := d.owner().get(d.home + "/exports/bundle").mustBeOK()

	backwards := exports.send("/exports/bundle", "start", "2026-03-02", "end", "2026-03-01")
	assert.Contains(t, backwards.problemAt("end"), "must not be before start")
	empty := exports.send("/exports/bundle", "end", "2001-01-01")
	assert.Equal(t, http.StatusNotFound, empty.status)
	assert.Contains(t, empty.text(), "No event was recorded in those UTC days")
	assert.Zero(t, d.events(export.BundleDownloaded))

	for range 2 {
		assert.Contains(t, exports.send("/exports/records", "format", "json").mustBeOK().text(), `"record_id":"gold-1"`)
	}
	assert.Equal(t, 2, d.events(export.RecordsDownloaded))
}
