package constitution_test

import (
	"testing"

	"github.com/ballast-desk/ballast/domain/constitution"
)

func TestTheBytesOfEachEventArePinned(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.remember("t1", "main")
	before := len(d.Chain())

	in := lesson("Weights ignore the stop.", constitution.High)
	in.Evidence, in.NewBan, in.TradeID = "Lost 3R.", "SetHoldings", "t1"
	added := must(d, constitution.AddLesson, in)
	failure := attempt(constitution.Failed, "0.55")
	failure.CodeSHA256 = d.scan("SetHoldings(1)").CodeSHA256
	must(d, constitution.RecordIteration, failure)
	must(d, constitution.Supersede, supersession(added.LessonID, "The stop was too wide."))
	d.lift(added.BanID)
	d.importLessons(lessonsJSON)
	d.importBans(`["martingale"]`)
	d.ban("martingale", "It doubles into ruin.")
	d.AssertGolden(t, d.Chain()[before:], "events.jsonl")
}
