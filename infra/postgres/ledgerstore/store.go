// Package ledgerstore stores trades, cash entries and all that is derived from them.
package ledgerstore

import "github.com/ballast-desk/ballast/infra/postgres/teamstore"

// Store holds trades and what is derived from them. It is a [ledger.Store].
// It scans rows itself: GORM's reflection would cost more than the queries do.
type Store struct{ teamstore.Books }
