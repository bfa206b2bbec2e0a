package halt

import (
	"context"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// Stopping returns the messages of the halts that apply to the caller whatever it trades, or "" if there is none.
func (s Standing) Stopping(call *op.Call) string {
	var reasons []string
	for _, h := range s.Binding(call.Book, Subject{TokenID: call.Actor.TokenID}) {
		reasons = append(reasons, h.Message())
	}
	return strings.Join(reasons, " ")
}

// Stopping is [Standing.Stopping] for the call's book.
func (s *Service) Stopping(ctx context.Context, call *op.Call) (string, error) {
	standing, err := s.Standing(ctx, call)
	return standing.Stopping(call), err
}
