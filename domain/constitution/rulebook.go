package constitution

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/golang-lru/v2/expirable"

	"github.com/ballast-desk/ballast/domain/constitution/scan"
	"github.com/ballast-desk/ballast/domain/lru"
)

// maxRulebooks is how many teams' bans a replica keeps ready. Another team's next scan builds them again.
const maxRulebooks = 64

// rulebook is a team's bans in force at one revision, ready to scan with. It never changes.
type rulebook struct {
	revision int64
	// banIDs are in the order of the matcher's bans.
	banIDs  []string
	matcher *scan.Matcher
}

// rulebooks are keyed by team id.
type rulebooks = expirable.LRU[string, *rulebook]

func newRulebooks() *rulebooks {
	return expirable.NewLRU[string, *rulebook](maxRulebooks, nil, lru.IdleLifetime)
}

// rulebook needs a transaction with one snapshot. It asks Postgres for the
// revision every time, so a ban added on any replica binds the next scan on all.
func (s *Service) rulebook(ctx context.Context, teamID string) (*rulebook, error) {
	revision, err := s.store.BanRevision(ctx)
	if err != nil {
		return nil, err
	}
	if kept, ok := s.rulebooks.Get(teamID); ok && kept.revision == revision {
		return kept, nil
	}
	bans, err := s.store.Bans(ctx, BanFilter{Status: InForce})
	if err != nil {
		return nil, err
	}
	book := &rulebook{revision: revision}
	var patterns []string
	for _, ban := range slices.Backward(bans) {
		book.banIDs, patterns = append(book.banIDs, ban.ID), append(patterns, ban.Pattern)
	}
	if book.matcher, err = scan.NewMatcher(patterns); err != nil {
		return nil, fmt.Errorf("prepare the stored bans: %w", err)
	}
	s.rulebooks.Add(teamID, book)
	return book, nil
}
