package app

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/alert"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/review"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/domain/vault"
	"github.com/ballast-desk/ballast/infra/jobs"
	"github.com/ballast-desk/ballast/infra/notify"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/alertstore"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

// alertWorkers only wait for answers, and hold no connection meanwhile. There are enough for many teams' channels to hang at once.
const alertWorkers = 500

// storedChannels returns a partial alert service, which can only read and encrypt channels.
func storedChannels(db *postgres.DB, current secret, retired []secret) (*alert.Service, error) {
	keys, err := vault.New(current.key(channelKeys), keysOf(retired, channelKeys)...)
	return &alert.Service{Transactor: db, Store: alertstore.Store{}, Directory: alertstore.Directory{DB: db}, Vault: keys}, err
}

func (r *Replica) attachAlerts(orders *order.Service, reviews *review.Service, queue *jobs.Dispatcher) error {
	alerts, err := storedChannels(r.DB, r.secret(), r.outside.retired)
	if err != nil {
		return err
	}
	alerts.Clock, alerts.PublicURL, alerts.Queue = r.Clock, r.settings.PublicURL, queue
	alerts.Chain, alerts.Books, alerts.Room, alerts.OverdueDay = auditstore.Chain{}, teamstore.Books{}, orders.Room, r.trail.OverdueDay
	alerts.Sender = notify.Sender{
		Hosts: r.settings.AlertHosts, Offline: r.settings.Offline, Mailer: r.outside.mailer,
		Strangers: r.settings.openSignup() && r.settings.behindProxy(),
	}
	alerts.Review = func(ctx context.Context, call *op.Call, monday time.Time) (*alert.Review, error) {
		week, err := reviews.Of(ctx, call, monday)
		if err != nil || week.Quiet() {
			return nil, err
		}
		return &alert.Review{Lines: week.Summary, Path: "/review?week=" + week.Week, Data: week}, nil
	}
	alerts.Register(r.Runner)
	r.Alerts = alerts

	r.Sweeps = append(r.Sweeps, jobs.Sweep{Name: "watch_alerts", Every: alert.WatchInterval, OnEveryReplica: true, Run: alerts.Watch})
	r.Tasks = append(r.Tasks, jobs.Task{Name: alert.DeliverTask, Workers: alertWorkers, Run: func(ctx context.Context, teamID, channelID string) (time.Duration, error) {
		return 0, alerts.Deliver(ctx, teamID, channelID)
	}})
	r.every(alert.ReviewInterval, "send_reviews", alerts.SendReviews)
	r.every(time.Hour, "drop_old_deliveries", alerts.DropOldDeliveries)
	r.every(time.Hour, "rekey_channels", func(ctx context.Context) error {
		counts, err := alerts.Rekey(ctx)
		r.logRekey(ctx, "alert channels", counts.Moved, counts.Unreadable)
		return err
	})
	return nil
}
