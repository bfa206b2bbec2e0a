package pause

import (
	"context"

	"github.com/ballast-desk/ballast/domain/op"
)

func (s *Service) listIntents(ctx context.Context, call *op.Call, in ListIntentsInput) (IntentList, error) {
	before, err := op.ReadCursor[string](in.Cursor)
	if err != nil {
		return IntentList{}, err
	}
	intents, err := s.Store.Intents(ctx, Filter{BookID: call.Book.ID, Status: in.Status, Now: call.Now, Before: before, Limit: in.Limit + 1})
	var list IntentList
	intents, list.Page = op.CutPage(intents, in.Limit, func(i Intent) string { return i.ID })
	for _, intent := range intents {
		list.Intents = append(list.Intents, intent.view(call.Now, 0))
	}
	return list, err
}

func (s *Service) getIntent(ctx context.Context, call *op.Call, in IntentRef) (IntentDetail, error) {
	return withTimer(ctx, s, call, in.IntentID, rejectionValue{}, func(ctx context.Context, t *step) (IntentDetail, error) { return t.detail(ctx) })
}

func (t *step) detail(ctx context.Context) (detail IntentDetail, err error) {
	book, intent := t.call.Book, t.intent
	detail.IntentView = intent.view(t.call.Now, t.timer)
	if detail.Events, _, err = t.history(ctx, book, intent.ID); err != nil || intent.PreflightID == "" {
		return detail, err
	}
	preflight, err := t.Store.Preflight(ctx, book.ID, intent.PreflightID)
	if err != nil {
		return detail, err
	}
	detail.Preflight = preflight.view()
	if intent.Stage == StatusFilled {
		filled, err := t.Store.FillOf(ctx, book.ID, intent.ID)
		detail.Fill = new(filled.view())
		return detail, err
	}
	current, err := t.Policies.Current(ctx, book)
	detail.PolicyChanged = t.refusal(pass) == "" && current.Version != preflight.PolicyVersion
	return detail, err
}
