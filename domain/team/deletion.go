package team

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// DeletionNotice gives every member time to export, or to object. The schema holds the application to it.
const DeletionNotice = 30 * 24 * time.Hour

// DeleteTeamInput shows that it is the owner, and that they mean this team.
type DeleteTeamInput struct {
	Confirm string `json:"confirm" doc:"The team's name."`
	Proof
}

// WithoutSecrets keeps the password out of what is stored for an idempotency key.
func (in DeleteTeamInput) WithoutSecrets() any { return DeleteTeamInput{Confirm: in.Confirm} }

// Deletion is a team's scheduled deletion, which can still be cancelled.
type Deletion struct {
	DeleteAfter time.Time `json:"delete_after"`
}

// DeleteTeam gives notice of the team's deletion. Asking again keeps the first date.
var DeleteTeam = op.Define[DeleteTeamInput, Deletion](op.Definition{
	Name: "delete_team", Title: "Delete the team",
	Description: "In 30 days, remove the team with all of its data and its audit chain. Until then it works as before, and any owner can cancel.",
	Effect:      op.Writes, PersonOnly: true, Role: op.Owner, Staged: true,
	Method: http.MethodPost, Path: "/deletion", Status: http.StatusAccepted,
})

func (s *Service) deleteTeam(ctx context.Context, call *op.Call, in DeleteTeamInput) (Deletion, error) {
	if !strings.EqualFold(strings.TrimSpace(in.Confirm), call.Actor.TeamSlug) {
		return Deletion{}, op.Invalid("confirm", "must be this team's name, %s", call.Actor.TeamSlug)
	}
	call.OpenDirectory()
	owner, err := s.examineCaller(ctx, call, in.Proof)
	if err != nil {
		return Deletion{}, err
	}
	return op.Answer(ctx, call, func(ctx context.Context) (Deletion, error) {
		// The roster's lock comes before the account's, as it does in joining.
		if _, err := s.lockRosterAs(ctx, call.Actor); err != nil {
			return Deletion{}, err
		}
		if err := s.settle(ctx, call, owner); err != nil {
			return Deletion{}, err
		}
		return s.scheduleDeletion(ctx, call)
	})
}

func (s *Service) scheduleDeletion(ctx context.Context, call *op.Call) (Deletion, error) {
	date, err := s.Members.DeletionDate(ctx)
	if err != nil {
		return Deletion{}, err
	}
	if date != nil {
		return Deletion{DeleteAfter: *date}, nil
	}
	deleteAfter := call.Now.Add(DeletionNotice)
	call.Record(deletionEvent("team.deletion_scheduled", call.Actor.TeamID, &deleteAfter))
	return Deletion{DeleteAfter: deleteAfter}, s.Members.ScheduleDeletion(ctx, deleteAfter)
}

// CancelTeamDeletion keeps the team.
var CancelTeamDeletion = op.Define[op.None, op.None](op.Definition{
	Name: "cancel_team_deletion", Title: "Cancel the team's deletion", Description: "Keep the team after all.",
	Effect: op.Writes, PersonOnly: true, Role: op.Owner,
	Method: http.MethodDelete, Path: "/deletion", Status: http.StatusNoContent,
})

func (s *Service) cancelTeamDeletion(ctx context.Context, call *op.Call, _ op.None) (op.None, error) {
	if err := s.Members.LockRoster(ctx); err != nil {
		return op.None{}, err
	}
	if date, err := s.Members.DeletionDate(ctx); err != nil || date == nil {
		return op.None{}, err
	}
	call.Record(deletionEvent("team.deletion_cancelled", call.Actor.TeamID, nil))
	return op.None{}, s.Members.CancelDeletion(ctx)
}

// PurgeStore removes teams, with rights that no operation has.
type PurgeStore interface {
	TeamsDue(ctx context.Context, now time.Time) ([]string, error)
	// PurgeTeam removes all of a team's rows at once, and the accounts that no other team
	// knows. It reports false, and removes nothing, unless the team is due.
	PurgeTeam(ctx context.Context, teamID string, now time.Time) (bool, error)
}

// Forgetter drops what is kept about a team outside Postgres. That is harmless to a team that stays.
type Forgetter interface {
	ForgetTeam(ctx context.Context, teamID string) error
}

// Purge removes the teams whose notice has run out, and returns their ids. It is the only way that events are removed.
func Purge(ctx context.Context, store PurgeStore, cache Forgetter, now time.Time) (purged []string, err error) {
	due, err := store.TeamsDue(ctx, now)
	if err != nil {
		return nil, fmt.Errorf("list the teams to delete: %w", err)
	}
	var failures []error
	for _, teamID := range due {
		// Clear the cache first: once the team's rows are gone, a later purge would not know to clear its keys.
		if err := cache.ForgetTeam(ctx, teamID); err != nil {
			failures = append(failures, fmt.Errorf("delete %s: %w", teamID, err))
			continue
		}
		gone, err := store.PurgeTeam(ctx, teamID, now)
		if gone {
			purged = append(purged, teamID)
			err = cache.ForgetTeam(ctx, teamID) // its agents may have been calling all the while
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("delete %s: %w", teamID, err))
		}
	}
	return purged, errors.Join(failures...)
}
