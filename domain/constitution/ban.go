package constitution

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/constitution/scan"
	"github.com/ballast-desk/ballast/domain/op"
)

// maxBans bounds those in force: every one is in every briefing, and in each replica's memory.
const maxBans = 5000

// BanStatus says whether scans flag a ban.
type BanStatus string

// The statuses of a ban.
const (
	InForce BanStatus = "in_force"
	Lifted  BanStatus = "lifted"
)

// Ban is code that the team's strategies must not hold.
type Ban struct {
	ID string
	// Revision counts the team's bans and lifts, up to this one.
	Revision int64
	Pattern  string
	// LessonID is empty for an imported ban that no lesson has explained.
	LessonID  string
	CreatedAt time.Time
	// Lift is nil while the ban is in force.
	Lift *Lift
}

// cautions has the note for the author of a ban that may match less than they meant.
func (b Ban) cautions() []string {
	if caution := scan.Caution(b.Pattern); caution != "" {
		return []string{caution}
	}
	return nil
}

// Lift ends a ban, with the lesson that says why.
type Lift struct {
	Revision int64
	LessonID string
	At       time.Time
}

// banList is every ban that the team ever had, for a writer that holds the lock.
type banList struct {
	revision int64
	inForce  map[string]Ban
	lifted   map[string][]Ban
}

// lockBans keys the bans by their canonical form, which is not stored so that the scanner's rules may grow.
func (s *Service) lockBans(ctx context.Context) (*banList, error) {
	if err := s.store.Lock(ctx); err != nil {
		return nil, err
	}
	bans, err := s.store.Bans(ctx, BanFilter{})
	if err != nil {
		return nil, err
	}
	list := &banList{inForce: map[string]Ban{}, lifted: map[string][]Ban{}}
	for _, ban := range bans {
		key, err := scan.Normalize(ban.Pattern)
		if err != nil {
			return nil, fmt.Errorf("read the stored ban %s: %w", ban.ID, err)
		}
		if ban.Lift == nil {
			list.inForce[key] = ban
		} else {
			list.lifted[key] = append(list.lifted[key], ban)
		}
	}
	list.revision, err = s.store.BanRevision(ctx)
	return list, err
}

// add returns a new ban for the caller to store.
func (l *banList) add(key, pattern, lessonID string, now time.Time) (Ban, error) {
	if len(l.inForce) >= maxBans {
		return Ban{}, op.Errorf(op.Conflict, "a team may have %d bans in force, so nothing was stored: an admin must lift some first", maxBans)
	}
	l.revision++
	l.inForce[key] = Ban{ID: op.NewID("ban"), Revision: l.revision, Pattern: oneLine(pattern), LessonID: lessonID, CreatedAt: now}
	return l.inForce[key], nil
}

// ban puts a lesson's pattern in force, and returns the id of the ban that covers it, if one does.
func (s *Service) ban(ctx context.Context, call *op.Call, pattern, lessonID string) (id string, notes []string, err error) {
	key, err := scan.Normalize(pattern)
	if err != nil {
		return "", nil, op.Invalid("new_ban", "cannot be used, so nothing was stored: %v", err)
	}
	list, err := s.lockBans(ctx)
	if err != nil {
		return "", nil, err
	}
	earlier, banned := list.inForce[key]
	switch {
	case banned && earlier.LessonID == "":
		earlier.LessonID = lessonID
		call.Record(banEvent(BanExplained, earlier))
		return earlier.ID, []string{earlier.Pattern + " was banned already, and this lesson now says why."}, s.store.ExplainBan(ctx, earlier.ID, lessonID)
	case banned && earlier.LessonID == lessonID:
		return earlier.ID, nil, nil
	case banned:
		return earlier.ID, []string{fmt.Sprintf("%s is banned already, by %s.", earlier.Pattern, earlier.LessonID)}, nil
	case slices.ContainsFunc(list.lifted[key], func(b Ban) bool { return b.LessonID == lessonID }):
		return "", []string{"A person lifted this lesson's ban, so it is not in force. Only a new lesson can ban it again."}, nil
	}
	ban, err := list.add(key, pattern, lessonID, call.Now)
	if err != nil {
		return "", nil, err
	}
	call.Record(banEvent(BanAdded, ban))
	return ban.ID, ban.cautions(), s.store.AddBans(ctx, []Ban{ban})
}
