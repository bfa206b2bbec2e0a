package alert

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// WatchInterval is how often each replica calls [Service.Watch].
	WatchInterval = 250 * time.Millisecond
	// scanInterval is how often the conditions that change with time alone are looked at.
	scanInterval = 30 * time.Second
	// maxSpan bounds the events of one round.
	maxSpan = 5000
	// teamsAtOnce leaves most of the pool to the calls, and roundTimeout keeps one team from holding up the others.
	teamsAtOnce, roundTimeout = 4, 10 * time.Second
)

// Watch queues the alerts of every team that has something new, and a job for each channel that needs one.
// It is safe to run on several replicas at once.
func (s *Service) Watch(ctx context.Context) error {
	now := s.Clock.Now()
	teamIDs, err := s.Directory.Due(ctx, now, now.Add(-scanInterval))
	if err != nil {
		return err
	}
	var teams errgroup.Group
	teams.SetLimit(teamsAtOnce)
	for _, teamID := range teamIDs {
		teams.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, roundTimeout)
			defer cancel()
			r := round{Service: s, teamID: teamID, now: s.Clock.Now()}
			if err := r.run(ctx); err != nil {
				return fmt.Errorf("team %s: %w", teamID, err)
			}
			return nil
		})
	}
	return teams.Wait()
}

// round is one pass over a team. It reads without locks, and then advances each channel that no other round has advanced meanwhile.
type round struct {
	*Service
	teamID string
	now    time.Time

	channels []Channel
	books    []op.Book
	// last is the last event that it read. scans says that it looks at every condition, not only at the books with new events.
	last  int64
	scans bool

	told     []told
	touched  []string
	holders  []Holder
	overdue  audit.Day
	readings []reading
	// skipped is why something could not be read. That must not hold back the other alerts.
	skipped error
}

// told is the alert that an event gives.
type told struct {
	seq int64
	Alert
}

func (r *round) run(ctx context.Context) error {
	if err := r.read(ctx, r.teamID, r.look); err != nil || len(r.channels) == 0 {
		return err
	}
	if slices.ContainsFunc(r.channels, func(c Channel) bool { return c.wants(LimitNear) }) {
		r.measureLimits(ctx)
	}
	return errors.Join(r.write(ctx, r.teamID, r.queue), r.skipped)
}

func (r *round) look(ctx context.Context) (err error) {
	if r.channels, err = r.Store.Channels(ctx, false); err != nil {
		return err
	}
	head, err := r.Chain.Head(ctx)
	if err != nil {
		return err
	}
	after := head.Seq
	for _, c := range r.channels {
		after, r.scans = min(after, c.Cursor), r.scans || r.now.Sub(c.ScannedAt) >= scanInterval
	}
	r.last = min(head.Seq, after+maxSpan)
	if r.books, err = r.Books.AllBooks(ctx); err != nil {
		return err
	}
	if err := r.readEvents(ctx, after); err != nil {
		return err
	}
	if !r.scans {
		r.touched, err = r.Store.BooksTouched(ctx, after, r.last)
		return err
	}
	if r.holders, err = r.Store.Holders(ctx); err != nil {
		return err
	}
	r.overdue, err = r.OverdueDay(ctx, r.now)
	return err
}

func (r *round) queue(ctx context.Context) error {
	channels, err := r.Store.Channels(ctx, true)
	if err != nil {
		return err
	}
	for i := range channels {
		c := &channels[i]
		unmoved := func(seen Channel) bool {
			return seen.ID == c.ID && seen.Cursor == c.Cursor && seen.ScannedAt.Equal(c.ScannedAt)
		}
		if slices.ContainsFunc(r.channels, unmoved) {
			for _, a := range r.advance(c) {
				r.Store.AddDelivery(ctx, c.add(a))
			}
		}
	}
	waiting, err := r.Store.CountWaiting(ctx)
	if err != nil {
		return err
	}
	for _, c := range channels {
		if waiting[c.ID] > 0 && !r.now.Before(op.Later(c.NextAt, op.Later(c.BusyUntil, c.QueuedUntil))) {
			c.QueuedUntil = r.now.Add(jobPatience)
			if err := r.Queue.Enqueue(ctx, DeliverTask, r.teamID, c.ID); err != nil {
				return err
			}
		}
		r.Store.SaveChannel(ctx, c)
	}
	return nil
}

// advance moves a channel past all that the round has read, and returns the alerts that it is owed.
func (r *round) advance(c *Channel) (alerts []Alert) {
	for _, t := range r.told {
		if t.seq > c.Cursor && c.wants(t.Type) {
			alerts = append(alerts, t.Alert)
		}
	}
	c.Cursor = max(c.Cursor, r.last)
	readings := slices.Clip(r.readings)
	if r.scans {
		c.ScannedAt = r.now
		readings = append(readings, r.silence(time.Duration(c.SilentMinutes)*time.Minute), r.lateSeal())
	}
	for _, reading := range readings {
		alerts = append(alerts, c.hear(reading)...)
	}
	return alerts
}
