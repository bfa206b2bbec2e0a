// Package gatetest wires the checks for tests of other packages.
package gatetest

import (
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/infra/postgres/haltstore"
	"github.com/ballast-desk/ballast/infra/postgres/positionstore"
	"github.com/ballast-desk/ballast/infra/postgres/riskstore"
)

// NewService is [gate.NewService] with the halts, limits and positions read from the real stores.
func NewService(ports gate.Ports) *gate.Service {
	policies := risk.Policies{Store: riskstore.Policies{}}
	halts := halt.NewService(halt.Ports{Store: haltstore.Store{}})
	ports.Positions = position.NewService(position.Ports{Store: positionstore.Store{}, AssumedStop: policies.AssumedStop})
	ports.Limits = &order.Service{Live: order.Live{Halts: halts, Ledger: ports.Ledger, Positions: ports.Positions}, Store: riskstore.Orders{}, Policies: policies}
	return gate.NewService(ports)
}
