// Package constitutionstore stores lessons, bans, scans and iterations.
package constitutionstore

import (
	"context"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Store holds lessons, bans, scans and iterations.
type Store struct{}

// constitutionBatch keeps an import's statements well under Postgres's 65,535 parameters.
const constitutionBatch = 1000

// Lock holds off the team's other writers of the constitution until the commit.
func (Store) Lock(ctx context.Context) error { return postgres.LockName(ctx, "constitution") }

type lessonRow struct {
	ID          string
	Strategy    string
	StrategyKey string
	Category    string
	Description string
	Evidence    string
	Severity    constitution.Severity
	Source      constitution.Source
	SourceID    string
	BookID      *string
	Fingerprint string
	MemberID    string
	ActorKind   op.ActorKind
	CreatedAt   time.Time

	// These are read from other tables.
	BookName      string     `gorm:"->"`
	ReplacementID string     `gorm:"->"`
	Reason        string     `gorm:"->"`
	SupersededBy  string     `gorm:"->"`
	SupersededAt  *time.Time `gorm:"->"`
}

func (lessonRow) TableName() string { return "lessons" }

func newLessonRow(l constitution.Lesson) lessonRow {
	return lessonRow{
		ID: l.ID, Strategy: l.Strategy, StrategyKey: l.StrategyKey(), Category: l.Category, Description: l.Description, Evidence: l.Evidence,
		Severity: l.Severity, Source: l.Origin.Source, SourceID: l.Origin.ID, BookID: op.OrNull(l.Origin.BookID), Fingerprint: l.Fingerprint(),
		MemberID: l.MemberID, ActorKind: l.ActorKind, CreatedAt: l.CreatedAt,
	}
}

func (r lessonRow) lesson() constitution.Lesson {
	lesson := constitution.Lesson{
		ID: r.ID, Strategy: r.Strategy, Category: r.Category, Description: r.Description, Evidence: r.Evidence, Severity: r.Severity,
		Origin:   constitution.Origin{Source: r.Source, ID: r.SourceID, BookID: postgres.IDOrBlank(r.BookID), BookName: r.BookName},
		MemberID: r.MemberID, ActorKind: r.ActorKind, CreatedAt: r.CreatedAt,
	}
	if r.SupersededAt != nil {
		lesson.Superseded = &constitution.Supersession{ReplacementID: r.ReplacementID, Reason: r.Reason, MemberID: r.SupersededBy, At: *r.SupersededAt}
	}
	return lesson
}

// AddLessons stores new lessons.
func (Store) AddLessons(ctx context.Context, lessons []constitution.Lesson) error {
	return postgres.Tx(ctx).CreateInBatches(postgres.Convert(lessons, newLessonRow), constitutionBatch).Error
}

// AddSupersession stores that a lesson was replaced.
func (Store) AddSupersession(ctx context.Context, lessonID string, s constitution.Supersession) error {
	return postgres.Tx(ctx).Exec(`INSERT INTO supersessions (lesson_id, replacement_id, reason, member_id, created_at) VALUES (?, ?, ?, ?, ?)`,
		lessonID, s.ReplacementID, s.Reason, s.MemberID, s.At).Error
}

// gravestFirst orders lessons by severity. It is built only from constants, so it is safe to put in SQL.
var gravestFirst = "array_position('{" + strings.Join(postgres.Convert(constitution.Severities, func(s constitution.Severity) string { return string(s) }), ",") + "}'::text[], l.severity)"

// Lessons lists the matches.
func (Store) Lessons(ctx context.Context, filter constitution.LessonFilter) ([]constitution.Lesson, error) {
	query := matchingLessons(ctx, filter).Joins("LEFT JOIN books b ON b.id = l.book_id").
		Select("l.*, b.name AS book_name, s.replacement_id, s.reason, s.member_id AS superseded_by, s.created_at AS superseded_at")
	if filter.BySeverity {
		query = query.Order(gravestFirst)
	}
	var rows []lessonRow
	err := query.Scopes(postgres.NewestFirst("l.id", filter.Before, postgres.LimitOrAll(filter.Limit))).Find(&rows).Error
	return postgres.Convert(rows, lessonRow.lesson), err
}

// CountLessons counts the matches of each severity.
func (Store) CountLessons(ctx context.Context, filter constitution.LessonFilter) (map[constitution.Severity]int, error) {
	var rows []struct {
		Severity constitution.Severity
		Count    int
	}
	err := matchingLessons(ctx, filter).Select("l.severity, count(*)").Group("l.severity").Scan(&rows).Error
	counts := map[constitution.Severity]int{}
	for _, row := range rows {
		counts[row.Severity] = row.Count
	}
	return counts, err
}

func matchingLessons(ctx context.Context, filter constitution.LessonFilter) *gorm.DB {
	query := postgres.Tx(ctx).Table("lessons l").Joins("LEFT JOIN supersessions s ON s.lesson_id = l.id").Scopes(
		postgres.AmongIDs("l.id", filter.IDs), postgres.AmongIDs("l.fingerprint", filter.Fingerprints),
		postgres.EqualIfSet("l.strategy_key", filter.StrategyKey), postgres.EqualIfSet("l.category", filter.Category), postgres.EqualIfSet("l.severity", string(filter.Severity)))
	if filter.ExceptCategory != "" {
		query = query.Where("l.category <> ?", filter.ExceptCategory)
	}
	switch filter.Status {
	case constitution.Standing:
		query = query.Where("s.lesson_id IS NULL")
	case constitution.Superseded:
		query = query.Where("s.lesson_id IS NOT NULL")
	}
	if origin := filter.Origin; origin.ID != "" {
		query = query.Where("l.source = ? AND l.source_id = ? AND l.source_id <> ''", origin.Source, origin.ID).Scopes(postgres.EqualIfSet("l.book_id", origin.BookID))
	}
	return postgres.WithWords(query, "l.strategy, l.category, l.description, l.evidence", filter.Words)
}

// HasTrade reports whether the book has the trade.
func (Store) HasTrade(ctx context.Context, bookID, tradeID string) (found bool, err error) {
	err = postgres.Tx(ctx).Raw(`SELECT EXISTS (SELECT FROM trades WHERE book_id = ? AND id = ?)`, bookID, tradeID).Row().Scan(&found)
	return found, err
}
