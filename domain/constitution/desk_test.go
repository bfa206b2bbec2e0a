package constitution_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/constitution/scan"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/constitutionstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type desk struct {
	*pgtest.Desk
	t       testing.TB
	service *constitution.Service
}

func newReplica(t testing.TB) (*pgtest.Replica, *constitution.Service) {
	ledgers := ledger.NewService(ledgerstore.Store{}, auditstore.Chain{})
	replica := pgtest.NewReplica(t, func(_ *team.Config, ports *team.Ports) { ports.Ledger = ledgers })
	replica.SetTime(time.Date(2026, 3, 10, 14, 30, 0, 0, time.UTC))
	ledgers.Register(replica.Runner)
	service := constitution.NewService(constitutionstore.Store{})
	service.Register(replica.Runner)
	return replica, service
}

func newDesk(t testing.TB) desk {
	replica, service := newReplica(t)
	return desk{replica.NewDesk(t), t, service}
}

func try[In, Out any](d desk, operation *op.Operation[In, Out], in In) (Out, error) {
	return operation.Call(d.t.Context(), d.Runner, d.Owner, in)
}

func must[In, Out any](d desk, operation *op.Operation[In, Out], in In) Out {
	d.t.Helper()
	out, err := try(d, operation, in)
	require.NoError(d.t, err)
	return out
}

func lesson(description string, severity constitution.Severity) constitution.AddLessonInput {
	return constitution.AddLessonInput{StrategyName: "Momentum", Category: "position_sizing", Description: description, Severity: severity}
}

func (d desk) add(description string, severity constitution.Severity) constitution.AddedLesson {
	d.t.Helper()
	return must(d, constitution.AddLesson, lesson(description, severity))
}

func (d desk) ban(pattern, why string) constitution.AddedLesson {
	d.t.Helper()
	in := lesson(why, constitution.High)
	in.NewBan = pattern
	return must(d, constitution.AddLesson, in)
}

func (d desk) lift(banID string) constitution.BanView {
	d.t.Helper()
	return must(d, constitution.LiftBan, constitution.LiftBanInput{BanID: banID, Reason: "The broker now sizes by risk."})
}

func supersession(lessonID, description string) constitution.SupersedeInput {
	return constitution.SupersedeInput{LessonRef: constitution.LessonRef{LessonID: lessonID}, Reason: "The data had a gap.", Description: description}
}

func (d desk) scan(code string) constitution.Scanned {
	d.t.Helper()
	return must(d, constitution.ScanCode, constitution.ScanInput{Code: code, Language: scan.Python})
}

func (d desk) briefing() string {
	d.t.Helper()
	return must(d, constitution.GetContext, constitution.ContextInput{}).Context
}

func (d desk) descriptions(in constitution.ListLessonsInput) (found []string) {
	d.t.Helper()
	for _, view := range must(d, constitution.ListLessons, in).Lessons {
		found = append(found, view.Description)
	}
	return found
}

func (d desk) events(eventType string) (n int) {
	for _, link := range d.Chain() {
		if link.Type == eventType {
			n++
		}
	}
	return n
}

func (d desk) remember(tradeID, book string) {
	d.t.Helper()
	args, err := op.ParseArgs([]byte(`{"symbol": "XAUUSD", "direction": "long", "entry_price": 2, "exit_price": 1, "pnl": -1,
		"strategy_name": "Momentum", "market_context": "Thin book"}`))
	require.NoError(d.t, err)
	args.SetText("trade_id", tradeID)
	args.SetText("book", book)
	_, err = d.Runner.Invoke(d.t.Context(), d.Owner, ledger.RememberTrade.Name, args)
	require.NoError(d.t, err)
}

func (d desk) critical(strategy string) (found []string) {
	d.t.Helper()
	require.NoError(d.t, d.InTeam(func(ctx context.Context) error {
		listing, err := d.service.CriticalLessons(ctx, strategy, 10)
		for _, lesson := range listing.Lessons {
			found = append(found, lesson.Description)
		}
		return err
	}))
	return found
}
