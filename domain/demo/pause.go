package demo

import (
	"context"
	"slices"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
)

// addHeldIntent leaves one rash order waiting for a person.
func (s *seeder) addHeldIntent(ctx context.Context, agent op.Actor) error {
	list, err := pause.ListIntents.Call(ctx, s.runner, agent, pause.ListIntentsInput{})
	wasHeld := func(intent pause.IntentView) bool { return len(intent.HeldFor) > 0 }
	if err != nil || list.NextCursor != "" || slices.ContainsFunc(list.Intents, wasHeld) {
		return err
	}
	captured, err := pause.Capture.Call(ctx, s.runner, agent, pause.CaptureInput{
		Text: "Buy 12 shares of Tesla", Reasoning: "Synthetic example: win back this week's losses in one trade.",
	})
	if err != nil {
		return err
	}
	_, err = pause.RunPreflight.Call(ctx, s.runner, agent, pause.PreflightInput{IntentRef: pause.IntentRef{IntentID: captured.IntentID}})
	return err
}

// fillOnPaper takes an order within the policy through its preflight, and has the owner confirm it.
func (s *seeder) fillOnPaper(ctx context.Context, agent op.Actor, order pause.CaptureInput) error {
	captured, err := pause.Capture.Call(ctx, s.runner, agent, order)
	if err != nil {
		return err
	}
	intent := pause.IntentRef{IntentID: captured.IntentID}
	if _, err := pause.RunPreflight.Call(ctx, s.runner, agent, pause.PreflightInput{IntentRef: intent}); err != nil {
		return err
	}
	_, err = pause.Confirm.Call(ctx, s.runner, s.owner, pause.ConfirmInput{IntentRef: intent, Phrase: pause.Phrase})
	return err
}
