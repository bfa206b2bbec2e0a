package limit

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// Megabyte is the unit in which storage is set and spoken of.
const Megabyte = 1_000_000

// A measurement of a team's storage is cached for roomyReading if it is under half of the limit, and otherwise for tightReading.
const roomyReading, tightReading = time.Minute, 2 * time.Second

// Storage is what a team has stored, in bytes, before compression and without indexes or what is derived from it.
type Storage struct {
	Events  int64 `json:"events" doc:"The audit chain, which holds every trade, check and lesson that came in a call."`
	Imports int64 `json:"imports" doc:"The records of imported trades, their fills, and files that await an import."`
	Lab     int64 `json:"lab" doc:"Uploaded bars, and the trials of evolution."`
}

func (s Storage) total() int64 { return s.Events + s.Imports + s.Lab }

// Store measures the open transaction's team.
type Store interface {
	Storage(ctx context.Context) (Storage, error)
}

// readings caches each team's measured storage, so that most writes need no query for it.
type readings struct {
	byTeam sync.Map // team id -> reading
}

type reading struct {
	bytes int64
	until time.Time
}

func (r *readings) forget(teamID string) { r.byTeam.Delete(teamID) }

// checkStorage refuses most writes once the team's storage is full. Operations with UsesMargin go on up to twice the margin. Exempt
// ones, such as the brakes and audit downloads, are never refused, only rate-limited.
func (s *Service) checkStorage(ctx context.Context, actor op.Actor, definition *op.Definition) error {
	if s.limits.StorageBytes == 0 || definition.Effect == op.Reads {
		return nil
	}
	stored, err := s.stored(ctx, actor.TeamID)
	if err != nil || stored < s.limits.StorageBytes {
		return err
	}
	if definition.UsesMargin && stored < s.limits.StorageBytes+2*s.margin() {
		return nil
	}
	exempt := definition.AllowedWhenFull || definition.Effect == op.Records || definition.PersonOnly && !definition.Heavy
	if !exempt {
		return op.Errorf(op.StorageFull, "this team has stored %d MB and may store %d MB, so nothing of this call was stored, and no check will know of it: "+
			"retry once uploaded bars are deleted, or the server's operator has raised --storage-limit", stored/Megabyte, s.limits.StorageBytes/Megabyte)
	}
	if rate := s.limits.FullRate; rate > 0 {
		// Like the other rates, this one lets calls through when the limiter is down.
		if wait, err := s.ports.Limiter.Allow(ctx, "full:"+side(actor.TeamID, actor.Kind), rate, rate, time.Minute); err == nil && wait > 0 {
			return op.Throttle(ctx, wait, fmt.Sprintf("this team's storage is full, so it may make %d calls a minute that leave an event", rate))
		}
	}
	return nil
}

// margin is how far past the storage limit new risk is still allowed. Fills and trades are accepted up to twice the margin, so that
// the closing of positions that are still open can be recorded.
func (s *Service) margin() int64 { return max(s.limits.StorageBytes/10, Megabyte) }

// Spent reports whether the team has used up its storage limit and the margin. It uses the cached measurement,
// which was checked when the call was admitted.
func (s *Service) Spent(teamID string) bool {
	last, ok := s.readings.byTeam.Load(teamID)
	return ok && s.limits.StorageBytes > 0 && last.(reading).bytes >= s.limits.StorageBytes+s.margin()
}

func (s *Service) stored(ctx context.Context, teamID string) (int64, error) {
	if last, ok := s.readings.byTeam.Load(teamID); ok && s.ports.Clock.Now().Before(last.(reading).until) {
		return last.(reading).bytes, nil
	}
	leave, err := s.Queue(ctx, teamID, "")
	if err != nil {
		return 0, err
	}
	defer leave()
	var storage Storage
	err = s.ports.Transactor.Transact(ctx, op.Access{TeamID: teamID, ReadOnly: true}, func(ctx context.Context) (err error) {
		storage, err = s.measure(ctx, teamID)
		return err
	})
	return storage.total(), err
}

func (s *Service) measure(ctx context.Context, teamID string) (Storage, error) {
	storage, err := s.ports.Store.Storage(ctx)
	if err != nil {
		return Storage{}, fmt.Errorf("measure the team's storage: %w", err)
	}
	trusted := tightReading
	if storage.total() < s.limits.StorageBytes/2 {
		trusted = roomyReading
	}
	s.readings.byTeam.Store(teamID, reading{bytes: storage.total(), until: s.ports.Clock.Now().Add(trusted)})
	return storage, nil
}
