package alert

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// DeliverTask names the job that [Service.Deliver] does. It is stored with each job.
const DeliverTask = "deliver_alerts"

const (
	// leaseMargin is how much longer than an attempt's timeout its channel stays claimed, if its replica dies.
	leaseMargin = 5 * time.Second
	// jobPatience is how long a queued job may take to start, before its channel gets another.
	jobPatience = 5 * time.Second
	// A failed attempt is repeated after firstRetry, and then after twice as long each time.
	firstRetry, longestRetry = time.Second, 5 * time.Minute
	// longestRetryAfter covers a service's daily quota.
	longestRetryAfter = 24 * time.Hour
	// A job sleeps through a wait up to shortWait, which is quicker than queueing another. It gives up its worker after jobLength.
	shortWait, jobLength = time.Second, 20 * time.Second
)

var (
	errUnreadable = errors.New("its address was encrypted under a secret that this server does not have")
	errMemberLeft = errors.New("the member who gave it its address has left the team: an admin must give it an address again, or remove it")
)

func (k Kind) timeout() time.Duration {
	if k == Email {
		return 30 * time.Second
	}
	return 10 * time.Second
}

// pace is a channel's rate limit: burst messages at once, and then one in each interval. One message combines at most folds alerts.
type pace struct {
	burst    int
	interval time.Duration
	folds    int
}

func (k Kind) pace() pace {
	switch k {
	case Webhook:
		// A storm lists every alert, and must fit the 100 KB that web frameworks accept by default.
		return pace{20, time.Second, 100}
	case Email:
		return pace{5, time.Minute, 1000}
	default:
		// This is within the rate of each service, and as often as a person can read.
		return pace{5, 15 * time.Second, 1000}
	}
}

// allowance is how many messages the channel may send now, and when it may send one if that is none.
func (c *Channel) allowance(now time.Time) (allowed int, next time.Time) {
	p := c.Kind.pace()
	empty := op.Later(c.RestedAt, now).Add(-time.Duration(p.burst) * p.interval)
	return max(int(now.Sub(empty)/p.interval), 0), empty.Add(p.interval)
}

func (c *Channel) spend(now time.Time) {
	c.RestedAt = op.Later(c.RestedAt, now).Add(c.Kind.pace().interval)
}

// backOff adds up to a quarter at random, so that channels which failed together do not return together.
func backOff(failures int) time.Duration {
	wait := firstRetry
	for ; failures > 1 && wait < longestRetry; failures-- {
		wait *= 2
	}
	wait = min(wait, longestRetry)
	return wait + rand.N(wait/4)
}

// nextMessage chooses the deliveries of a new message. They are folded only if there are more than
// may be sent one by one. A review is never folded, since its text is all that it is sent for.
func nextMessage(waiting []Delivery, allowed int) []Delivery {
	if len(waiting) <= allowed {
		return waiting[:1]
	}
	if review := slices.IndexFunc(waiting, func(d Delivery) bool { return d.Type == ReviewWeekly }); review >= 0 {
		return waiting[:max(review, 1)]
	}
	return waiting
}

// attempt is one claim on a channel. It has no deliveries if nothing may be sent now.
type attempt struct {
	channel    Channel
	deliveries []Delivery
	message    Message
	// wait is how long the channel's pace holds back its next message.
	wait time.Duration
}

// Deliver sends what waits in a channel, in order. Any number of calls may run at once, on any replicas, since only the
// holder of the channel's lease sends. A call may stop at any point: [Service.Watch] queues another job while anything waits.
func (s *Service) Deliver(ctx context.Context, teamID, channelID string) error {
	for started := time.Now(); time.Since(started) < jobLength && ctx.Err() == nil; {
		a, err := s.claim(ctx, teamID, channelID)
		switch {
		case err == nil && len(a.deliveries) > 0:
			failure := s.send(ctx, a.channel, a.message)
			if failure != nil && ctx.Err() != nil {
				failure = context.Canceled
			}
			// A replica that is stopping still gives up its lease.
			err = s.settle(context.WithoutCancel(ctx), teamID, a, failure)
		case err == nil && a.wait > 0 && a.wait <= shortWait:
			time.Sleep(a.wait)
		case err == nil:
			return nil
		}
		if op.Is(err, op.NotFound) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// claim takes the channel's lease, and fixes the content of its next message before anything is sent.
func (s *Service) claim(ctx context.Context, teamID, channelID string) (a attempt, err error) {
	err = s.write(ctx, teamID, func(ctx context.Context) (err error) {
		c := &a.channel
		if *c, err = s.Store.Channel(ctx, channelID, true); err != nil {
			return err
		}
		now := s.Clock.Now()
		c.QueuedUntil = time.Time{}
		defer func() { s.Store.SaveChannel(ctx, *c) }()
		if now.Before(op.Later(c.NextAt, c.BusyUntil)) {
			return nil
		}
		waiting, err := s.Store.Waiting(ctx, c.ID, c.Kind.pace().folds)
		if err != nil || len(waiting) == 0 {
			return err
		}
		if begun := waiting[0].MessageID; begun != "" {
			a.deliveries = slices.DeleteFunc(waiting, func(d Delivery) bool { return d.MessageID != begun })
		} else if allowed, next := c.allowance(now); allowed == 0 {
			c.NextAt, a.wait = next, next.Sub(now)
			return nil
		} else {
			a.deliveries = nextMessage(waiting, allowed)
			if a.deliveries[0].MessageID = waiting[0].ID; len(a.deliveries) > 1 {
				a.deliveries[0].MessageID = op.NewID("storm")
			}
			c.spend(now)
		}
		c.BusyUntil = now.Add(c.Kind.timeout() + leaseMargin)
		a.deliveries[0].Attempts++
		s.save(ctx, a.deliveries)
		slug, err := s.Store.TeamSlug(ctx)
		a.message = s.message(slug, *c, a.deliveries)
		return err
	})
	return a, err
}

// save copies the state of a message's first delivery to all of its deliveries.
func (s *Service) save(ctx context.Context, message []Delivery) {
	s.Store.SaveDeliveries(ctx, message[0], message[len(message)-1].Number)
}

func (s *Service) send(ctx context.Context, c Channel, m Message) error {
	if c.MemberLeft {
		return errMemberLeft
	}
	target, _, err := s.open(c)
	if err != nil {
		return errUnreadable
	}
	ctx, cancel := context.WithTimeout(ctx, c.Kind.timeout())
	defer cancel()
	return s.Sender.Send(ctx, c.Kind, target, m)
}

// settle stores the outcome of an attempt. If another attempt has taken over the lease, only a success is stored.
func (s *Service) settle(ctx context.Context, teamID string, a attempt, failure error) error {
	return s.write(ctx, teamID, func(ctx context.Context) error {
		c, err := s.Store.Channel(ctx, a.channel.ID, true)
		holdsLease := c.BusyUntil.Equal(a.channel.BusyUntil)
		if err != nil || !holdsLease && failure != nil {
			return err
		}
		if holdsLease {
			c.BusyUntil = time.Time{}
		}
		now, first := s.Clock.Now(), &a.deliveries[0]
		switch {
		case failure == nil:
			first.Status, first.SentAt, c.LastSentAt = Sent, &now, &now
			c.forgetFailures()
		case !errors.Is(failure, context.Canceled):
			c.Failures++
			wait := backOff(c.Failures)
			if refusal, ok := errors.AsType[*Refusal](failure); ok {
				wait = max(wait, min(refusal.RetryAfter, longestRetryAfter))
			}
			first.Error, c.LastError, c.NextAt = failure.Error(), failure.Error(), now.Add(wait)
		}
		s.save(ctx, a.deliveries)
		s.Store.SaveChannel(ctx, c)
		return nil
	})
}
