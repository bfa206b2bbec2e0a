package alert

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// maxChannels bounds the workers that one team's dead channels can occupy.
	maxChannels = 20
	// DefaultSilentMinutes lets an agent that works on 15-minute bars miss one.
	DefaultSilentMinutes = 30
	// failingAfter is how many failed attempts in a row mark a channel as failing, so that one lost request does not.
	failingAfter = 3
	// secretBytes is within the 24 to 64 that Standard Webhooks allows.
	secretBytes = 32
)

// channelValue is hashed into the chain, so its JSON is a released format. The address and secret stay out.
type channelValue struct {
	Kind           Kind   `json:"kind"`
	Name           string `json:"name"`
	Events         []Type `json:"events"`
	SilentMinutes  int    `json:"silent_minutes"`
	AddressChanged bool   `json:"address_changed,omitzero"`
}

func (c *Channel) event(eventType string, addressChanged bool) op.Event {
	return op.Event{Type: eventType, SubjectID: c.ID, Value: channelValue{c.Kind, c.Name, c.Types, c.SilentMinutes, addressChanged}}
}

func (c *Channel) apply(in Settings) {
	c.Name, c.SilentMinutes = cmp.Or(oneLine(in.Name), c.Name), cmp.Or(in.SilentMinutes, c.SilentMinutes)
	if len(in.Events) > 0 {
		c.Types = slices.DeleteFunc(Types(), func(t Type) bool { return !slices.Contains(in.Events, t) })
	}
}

// checkedAddress validates the address in either url or address. An error names the argument that was used.
func (s *Service) checkedAddress(kind Kind, in Settings) (string, error) {
	field, address := "url", in.URL
	if in.URL == "" && (in.Address != "" || kind == Email) {
		field, address = "address", in.Address
	}
	if in.URL != "" && in.Address != "" {
		return "", op.Invalid("address", "must be left out when url is given")
	}
	if address = strings.TrimSpace(address); address == "" {
		return "", op.Invalid(field, "is required")
	}
	if err := s.Sender.Check(kind, address); err != nil {
		return "", op.Invalid(field, "%s", err)
	}
	return address, nil
}

func (s *Service) create(ctx context.Context, call *op.Call, in CreateInput) (NewChannel, error) {
	address, err := s.checkedAddress(in.Kind, in.Settings)
	if err != nil {
		return NewChannel{}, err
	}
	if others, err := s.Store.Channels(ctx, true); err != nil {
		return NewChannel{}, err
	} else if len(others) >= maxChannels {
		return NewChannel{}, op.Errorf(op.Conflict, "the team has %d channels, which is the most: remove one first", maxChannels)
	}
	// Starting at the head keeps the team's history from being sent.
	head, err := s.Chain.Head(ctx)
	if err != nil {
		return NewChannel{}, err
	}
	c := Channel{
		ID: op.NewID("channel"), Name: string(in.Kind), Kind: in.Kind, MemberID: call.Actor.MemberID, Types: Types(),
		SilentMinutes: DefaultSilentMinutes, CreatedAt: call.Now, Cursor: head.Seq, Told: map[string]string{},
	}
	c.apply(in.Settings)
	target := Target{Address: address}
	if in.Kind == Webhook {
		key := make([]byte, secretBytes)
		rand.Read(key)
		target.Secret = "whsec_" + base64.StdEncoding.EncodeToString(key)
	}
	s.seal(&c, target)
	s.Store.SaveChannel(ctx, c)
	call.Record(c.event("channel.created", false))
	return NewChannel{View: s.view(call, c, 0), Secret: target.Secret}, nil
}

func (s *Service) update(ctx context.Context, call *op.Call, in UpdateInput) (View, error) {
	c, err := s.Store.Channel(ctx, in.ChannelID, true)
	if err != nil {
		return View{}, err
	}
	c.apply(in.Settings)
	moves := in.URL != "" || in.Address != ""
	if moves {
		target, _, err := s.open(c)
		if err != nil && c.Kind == Webhook {
			return View{}, op.Errorf(op.Conflict, "this webhook's signing secret cannot be decrypted: remove the channel, and add it again")
		}
		if target.Address, err = s.checkedAddress(c.Kind, in.Settings); err != nil {
			return View{}, err
		}
		s.seal(&c, target)
		c.MemberID, c.MemberLeft = call.Actor.MemberID, false
		c.forgetFailures()
	}
	s.Store.SaveChannel(ctx, c)
	call.Record(c.event("channel.updated", moves))
	waiting, err := s.Store.CountWaiting(ctx)
	return s.view(call, c, waiting[c.ID]), err
}

func (s *Service) remove(ctx context.Context, call *op.Call, in Ref) (op.None, error) {
	c, err := s.Store.Channel(ctx, in.ChannelID, true)
	if err != nil {
		return op.None{}, err
	}
	s.Store.RemoveChannel(ctx, c.ID)
	call.Record(c.event("channel.removed", false))
	return op.None{}, nil
}

// test sends outside any transaction. It counts against the channel's pace, so that the button cannot flood anyone.
func (s *Service) test(ctx context.Context, call *op.Call, in Ref) (TestResult, error) {
	var c Channel
	err := call.Transact(ctx, func(ctx context.Context) (err error) {
		if c, err = s.Store.Channel(ctx, in.ChannelID, true); err != nil {
			return err
		}
		if allowed, next := c.allowance(call.Now); allowed == 0 {
			return &op.Error{Code: op.RateLimited, RetryAfter: next.Sub(call.Now), Message: "this channel has just sent several messages: test it again in a minute"}
		}
		c.spend(call.Now)
		s.Store.SaveChannel(ctx, c)
		return nil
	})
	if err != nil {
		return TestResult{}, err
	}
	a := Alert{ID: op.NewID("alert"), Type: Test, At: call.Now, Text: "This is a test of the channel " + c.Name + ".", Path: c.logPath(), Figures: figures(in)}
	failure := s.send(ctx, c, s.single(call.Actor.TeamSlug, a))

	return op.Answer(ctx, call, func(ctx context.Context) (TestResult, error) {
		c, err := s.Store.Channel(ctx, in.ChannelID, true)
		if err != nil {
			return TestResult{}, err
		}
		d := c.add(a)
		if d.MessageID, d.Attempts = a.ID, 1; failure != nil {
			d.Status, d.Error = Failed, failure.Error()
		} else {
			d.Status, d.SentAt, c.LastSentAt = Sent, &call.Now, &call.Now
			c.forgetFailures()
		}
		s.Store.SaveChannel(ctx, c)
		s.Store.AddDelivery(ctx, d)
		return TestResult{Delivered: failure == nil, Error: d.Error}, nil
	})
}

func (c *Channel) forgetFailures() { c.Failures, c.LastError, c.NextAt = 0, "", time.Time{} }

func (c *Channel) logPath() string { return "/alerts/view?channel_id=" + c.ID }

func (s *Service) list(ctx context.Context, call *op.Call, _ op.None) (out Listing, err error) {
	channels, err := s.Store.Channels(ctx, false)
	if err != nil || len(channels) == 0 {
		return out, err
	}
	waiting, err := s.Store.CountWaiting(ctx)
	for _, c := range channels {
		out.Channels = append(out.Channels, s.view(call, c, waiting[c.ID]))
	}
	return out, err
}

func (s *Service) listDeliveries(ctx context.Context, call *op.Call, in LogInput) (out Log, err error) {
	before, err := op.ReadCursor[int64](in.Cursor)
	if err != nil {
		return out, err
	}
	c, err := s.Store.Channel(ctx, in.ChannelID, false)
	if err != nil {
		return out, err
	}
	deliveries, err := s.Store.Deliveries(ctx, c.ID, before, in.Limit+1)
	if err != nil {
		return out, err
	}
	deliveries, out.Page = op.CutPage(deliveries, in.Limit, func(d Delivery) int64 { return d.Number })
	for _, d := range deliveries {
		out.Deliveries = append(out.Deliveries, DeliveryView{
			AlertID: d.ID, MessageID: d.MessageID, Type: d.Type, At: d.At, Text: d.Text, Path: d.Path,
			Status: d.Status, Attempts: d.Attempts, Error: d.Error, SentAt: d.SentAt,
		})
	}
	waiting, err := s.Store.CountWaiting(ctx)
	out.Channel = s.view(call, c, waiting[c.ID])
	return out, err
}

func (s *Service) view(call *op.Call, c Channel, waiting int) View {
	v := View{
		ID: c.ID, Kind: c.Kind, Name: c.Name, Events: c.Types, SilentMinutes: c.SilentMinutes, CreatedAt: c.CreatedAt,
		Waiting: waiting, LastSentAt: c.LastSentAt, Failing: c.Failures >= failingAfter, LastError: c.LastError,
	}
	if c.Failures > 0 && waiting > 0 {
		v.RetryAt = &c.NextAt
	}
	if c.MemberLeft {
		v.Failing, v.LastError = true, errMemberLeft.Error()
	}
	switch target, _, err := s.open(c); {
	case err != nil:
		v.Failing, v.LastError = true, errUnreadable.Error()
	case !call.Actor.Role.AtLeast(op.Admin):
	case c.Kind == Email:
		v.Host = target.Address[strings.LastIndex(target.Address, "@")+1:]
	default:
		if address, err := url.Parse(target.Address); err == nil {
			v.Host = address.Hostname()
		}
	}
	return v
}
