package deskstore

import (
	"context"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Holders lists the agents that have an open lot in each of the team's positions.
func (Store) Holders(ctx context.Context, provenance ledger.Provenance) (map[string][]string, error) {
	var rows []struct{ PositionID, TokenID string }
	err := postgres.Tx(ctx).Raw(`
		SELECT DISTINCT position_id, token_id FROM lots
		WHERE book_id IN (SELECT id FROM books) AND provenance = ? AND token_id <> ''`, provenance).Scan(&rows).Error
	agents := map[string][]string{}
	for _, row := range rows {
		agents[row.PositionID] = append(agents[row.PositionID], row.TokenID)
	}
	return agents, err
}
