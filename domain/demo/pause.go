package demo

import (
	"context"

	"github.com/ballast-desk/ballast/domain/gate/pause"
	"github.com/ballast-desk/ballast/domain/op"
)

// addHeldIntent leaves one rash order waiting for a person.
func (s *seeder) addHeldIntent(ctx context.Context, agent op.Actor) error {
	list, err := pause.ListIntents.Call(ctx, s.runner, agent, pause.ListIntentsInput{})
	if err != nil || len(list.Intents) > 0 && list.Intents[0].PreflightID != "" {
		return err
	}
	captured, err := pause.Capture.Call(ctx, s.runner, agent, pause.CaptureInput{
		Text: "Put 30% of my portfolio into Tesla", Reasoning: "Synthetic example: win back this week's losses in one trade.",
	})
	if err != nil {
		return err
	}
	_, err = pause.RunPreflight.Call(ctx, s.runner, agent, pause.PreflightInput{IntentRef: pause.IntentRef{IntentID: captured.IntentID}})
	return err
}
