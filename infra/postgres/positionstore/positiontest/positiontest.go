// Package positiontest wires the ledger's positions for the tests of what is built on them.
package positiontest

import (
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/positionstore"
	"github.com/ballast-desk/ballast/infra/postgres/riskstore"
	"github.com/ballast-desk/ballast/infra/postgres/sourcestore"
)

// NewService returns the service on its real stores. Its operations are not attached.
func NewService(trades *ledger.Service) *position.Service {
	return position.NewService(position.Ports{
		Store: positionstore.Store{}, Sources: source.NewService(sourcestore.Store{}, auditstore.Chain{}, trades), Ledger: trades,
		Decisions: ledgerstore.Store{}, AssumedStop: risk.Policies{Store: riskstore.Policies{}}.AssumedStop,
	})
}
