package constitution

import "context"

// Store holds the constitution of the open transaction's team.
type Store interface {
	// Lock holds off the team's other writers of lessons, bans and iterations
	// until the commit. It is taken after a book's lock, and before the chain's head.
	Lock(ctx context.Context) error

	LessonStore
	BanStore
	IterationStore
}

// LessonStore holds lessons. It can neither change nor remove one.
type LessonStore interface {
	AddLessons(ctx context.Context, lessons []Lesson) error
	AddSupersession(ctx context.Context, lessonID string, supersession Supersession) error
	// Lessons lists the newest first, or by severity and then the newest if the filter says so.
	Lessons(ctx context.Context, filter LessonFilter) ([]Lesson, error)
	// CountLessons counts the matches of each severity, whatever the filter's page.
	CountLessons(ctx context.Context, filter LessonFilter) (map[Severity]int, error)
	HasTrade(ctx context.Context, bookID, tradeID string) (bool, error)
}

// LessonFilter chooses lessons. Its zero value matches all, and a list that is empty but not nil matches none.
type LessonFilter struct {
	IDs, Fingerprints []string
	StrategyKey       string
	Category          string
	ExceptCategory    string
	Severity          Severity
	Status            LessonStatus
	// Words must each be in the strategy, category, description or evidence, in any letter case.
	Words []string
	// Origin matches if it has an ID.
	Origin Origin

	BySeverity bool
	// Before, if set, is the id of the last lesson on the page before.
	Before *string
	// Limit is 0 for no limit.
	Limit int
}

// BanStore holds bans, their lifts, and the outcomes of scans.
type BanStore interface {
	// BanRevision is the revision of the latest ban or lift, or 0.
	BanRevision(ctx context.Context) (int64, error)
	AddBans(ctx context.Context, bans []Ban) error
	// ExplainBan gives its lesson to a ban that has none.
	ExplainBan(ctx context.Context, banID, lessonID string) error
	AddLift(ctx context.Context, banID string, lift Lift) error
	// Bans lists the newest first.
	Bans(ctx context.Context, filter BanFilter) ([]Ban, error)

	AddScan(ctx context.Context, scan Scan) error
	// WorstScan returns the scan of this code that has the most violations, among those at the latest ban revision that it was scanned
	// against. It is nil if there is none.
	WorstScan(ctx context.Context, codeSHA256 string) (*Scan, error)
}

// BanFilter chooses bans, as a [LessonFilter] does lessons.
type BanFilter struct {
	IDs, LessonIDs []string
	Status         BanStatus
	Before         *string
	Limit          int
}

// IterationStore holds attempts.
type IterationStore interface {
	AddIteration(ctx context.Context, iteration Iteration) error
	// Iterations lists the newest first.
	Iterations(ctx context.Context, filter IterationFilter) ([]Iteration, error)
	// VerifiedBlueprints lists those with a success, the latest success first.
	VerifiedBlueprints(ctx context.Context) ([]Blueprint, error)
}

// IterationFilter chooses iterations, as a [LessonFilter] does lessons.
type IterationFilter struct {
	Statuses                    []Outcome
	BlueprintKey, HypothesisKey string
	Before                      *string
	Limit                       int
}
