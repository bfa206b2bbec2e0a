package alert

import (
	"context"
	"time"
)

// logLifetime is how long a delivery is kept. It also bounds the queue of a channel that never answers.
const logLifetime = 30 * 24 * time.Hour

// DropOldDeliveries trims every channel's log.
func (s *Service) DropOldDeliveries(ctx context.Context) error {
	return s.eachTeam(ctx, func(teamID string) error {
		return s.write(ctx, teamID, func(ctx context.Context) error {
			_, err := s.Store.Channels(ctx, true)
			s.Store.DropDeliveries(ctx, s.Clock.Now().Add(-logLifetime))
			return err
		})
	})
}

// Rekeyed counts channels by the key that they were found under.
type Rekeyed struct {
	Current int `json:"current"`
	// Moved were under a retired key, and are now under the current one.
	Moved int `json:"moved"`
	// Unreadable are under none of the keys, and send nothing.
	Unreadable int `json:"unreadable"`
}

// Rekey moves channels' addresses and secrets to the current key, so that a retired secret can be dropped.
// It needs only the Transactor, Store, Directory and Vault.
func (s *Service) Rekey(ctx context.Context) (counts Rekeyed, err error) {
	err = s.eachTeam(ctx, func(teamID string) error {
		return s.write(ctx, teamID, func(ctx context.Context) error {
			channels, err := s.Store.Channels(ctx, true)
			for _, c := range channels {
				switch target, retired, unreadable := s.open(c); {
				case unreadable != nil:
					counts.Unreadable++
				case retired:
					s.seal(&c, target)
					s.Store.SaveChannel(ctx, c)
					counts.Moved++
				default:
					counts.Current++
				}
			}
			return err
		})
	})
	return counts, err
}
