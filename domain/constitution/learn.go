package constitution

import (
	"context"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// Draft is a lesson that has yet to be stored. Its text has passed an operation's validation.
type Draft struct {
	Strategy, Category, Description, Evidence string
	Severity                                  Severity
	Origin                                    Origin

	// replaces is the lesson that this one is about to supersede.
	replaces string
}

// Learnt is the lesson that stands for a draft.
type Learnt struct {
	Lesson
	// Duplicate means that the team had it already, and nothing was stored.
	Duplicate bool
}

// Learn stores a lesson and records its event, in the caller's open
// transaction, unless the team has it already. Every lesson but an
// imported file's is added by it.
func (s *Service) Learn(ctx context.Context, call *op.Call, draft Draft) (Learnt, error) {
	all, err := s.learnAll(ctx, call, []Draft{draft})
	if err != nil {
		return Learnt{}, err
	}
	if !all[0].Duplicate {
		call.Record(lessonAdded(all[0].Lesson))
	}
	return all[0], nil
}

// learnAll answers each draft in order, and leaves the events to its caller.
func (s *Service) learnAll(ctx context.Context, call *op.Call, drafts []Draft) ([]Learnt, error) {
	all := make([]Learnt, len(drafts))
	fingerprints := make([]string, len(drafts))
	for i, draft := range drafts {
		all[i].Lesson = draft.lesson(call)
		fingerprints[i] = all[i].Fingerprint()
	}
	if err := s.store.Lock(ctx); err != nil {
		return nil, err
	}
	stored, err := s.store.Lessons(ctx, LessonFilter{Fingerprints: fingerprints})
	if err != nil {
		return nil, err
	}
	alike := map[string][]Lesson{}
	for _, lesson := range stored {
		fingerprint := lesson.Fingerprint()
		alike[fingerprint] = append(alike[fingerprint], lesson)
	}

	var added []Lesson
	for i, fingerprint := range fingerprints {
		if earlier, found := drafts[i].repeats(alike[fingerprint]); found {
			all[i] = Learnt{Lesson: earlier, Duplicate: true}
			continue
		}
		alike[fingerprint] = append(alike[fingerprint], all[i].Lesson)
		added = append(added, all[i].Lesson)
	}
	return all, s.store.AddLessons(ctx, added)
}

func (d Draft) lesson(call *op.Call) Lesson {
	return Lesson{
		ID: op.NewID("lesson"), Strategy: oneLine(d.Strategy), Category: normalCategory(d.Category),
		Description: strings.TrimSpace(d.Description), Evidence: strings.TrimSpace(d.Evidence), Severity: d.Severity,
		Origin: d.Origin, MemberID: call.Actor.MemberID, ActorKind: call.Actor.Kind, CreatedAt: call.Now,
	}
}

// repeats finds the lesson that makes the draft a duplicate, among those with the same words. A lesson of the
// same severity counts even if it is superseded, so that a retry cannot bring it back. A more severe one counts
// only while it stands, so that a milder copy never appears beside it.
func (d Draft) repeats(alike []Lesson) (Lesson, bool) {
	alike = slices.DeleteFunc(slices.Clone(alike), func(l Lesson) bool {
		return d.Origin.ID != "" && (l.Origin.ID != d.Origin.ID || l.Origin.BookID != d.Origin.BookID)
	})
	preferences := []func(Lesson) bool{
		func(l Lesson) bool { return l.Severity == d.Severity && l.Superseded == nil },
		func(l Lesson) bool { return l.Severity == d.Severity },
		func(l Lesson) bool {
			return l.Severity.graverThan(d.Severity) && l.Superseded == nil && l.ID != d.replaces
		},
	}
	for _, fits := range preferences {
		if i := slices.IndexFunc(alike, fits); i >= 0 {
			return alike[i], true
		}
	}
	return Lesson{}, false
}
