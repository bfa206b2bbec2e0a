package constitutionstore

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/constitution/scan"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres"
)

type banRow struct {
	ID        string
	Revision  int64
	Pattern   string
	LessonID  *string
	CreatedAt time.Time

	// These are read from ban_lifts.
	LiftRevision int64      `gorm:"->"`
	LiftLessonID string     `gorm:"->"`
	LiftedAt     *time.Time `gorm:"->"`
}

func (banRow) TableName() string { return "bans" }

func newBanRow(b constitution.Ban) banRow {
	return banRow{ID: b.ID, Revision: b.Revision, Pattern: b.Pattern, LessonID: op.OrNull(b.LessonID), CreatedAt: b.CreatedAt}
}

func (r banRow) ban() constitution.Ban {
	ban := constitution.Ban{ID: r.ID, Revision: r.Revision, Pattern: r.Pattern, LessonID: postgres.IDOrBlank(r.LessonID), CreatedAt: r.CreatedAt}
	if r.LiftedAt != nil {
		ban.Lift = &constitution.Lift{Revision: r.LiftRevision, LessonID: r.LiftLessonID, At: *r.LiftedAt}
	}
	return ban
}

// BanRevision returns the revision of the last ban or lift. It reads only the
// end of two indexes, however many bans there are.
func (Store) BanRevision(ctx context.Context) (revision int64, err error) {
	err = postgres.Tx(ctx).Raw(`SELECT greatest(0, (SELECT max(revision) FROM bans), (SELECT max(revision) FROM ban_lifts))`).Row().Scan(&revision)
	return revision, err
}

// AddBans stores new bans.
func (Store) AddBans(ctx context.Context, bans []constitution.Ban) error {
	return postgres.Tx(ctx).CreateInBatches(postgres.Convert(bans, newBanRow), constitutionBatch).Error
}

// ExplainBan attaches a lesson to a ban that has none.
func (Store) ExplainBan(ctx context.Context, banID, lessonID string) error {
	return postgres.Tx(ctx).Exec(`UPDATE bans SET lesson_id = ? WHERE id = ?`, lessonID, banID).Error
}

// AddLift stores that a ban was lifted.
func (Store) AddLift(ctx context.Context, banID string, lift constitution.Lift) error {
	return postgres.Tx(ctx).Exec(`INSERT INTO ban_lifts (ban_id, revision, lesson_id, created_at) VALUES (?, ?, ?, ?)`,
		banID, lift.Revision, lift.LessonID, lift.At).Error
}

// Bans lists the matches, newest first.
func (Store) Bans(ctx context.Context, filter constitution.BanFilter) ([]constitution.Ban, error) {
	query := postgres.Tx(ctx).Table("bans b").Joins("LEFT JOIN ban_lifts l ON l.ban_id = b.id").
		Select("b.*, l.revision AS lift_revision, l.lesson_id AS lift_lesson_id, l.created_at AS lifted_at").
		Scopes(postgres.AmongIDs("b.id", filter.IDs), postgres.AmongIDs("b.lesson_id", filter.LessonIDs), postgres.NewestFirst("b.id", filter.Before, postgres.LimitOrAll(filter.Limit)))
	switch filter.Status {
	case constitution.InForce:
		query = query.Where("l.ban_id IS NULL")
	case constitution.Lifted:
		query = query.Where("l.ban_id IS NOT NULL")
	}
	var rows []banRow
	err := query.Find(&rows).Error
	return postgres.Convert(rows, banRow.ban), err
}

type scanRow struct {
	ID                   string
	CodeSHA256           string `gorm:"column:code_sha256"`
	Language             scan.Language
	BanRevision          int64
	Violations, Problems int
	CreatedAt            time.Time
}

func (scanRow) TableName() string { return "scans" }

// AddScan stores a scan's outcome.
func (Store) AddScan(ctx context.Context, s constitution.Scan) error {
	return postgres.Tx(ctx).Create(new(scanRow(s))).Error
}

// WorstScan returns the code's scan with the most violations, among its scans at the
// highest ban revision. It returns nil if there is none.
func (Store) WorstScan(ctx context.Context, codeSHA256 string) (*constitution.Scan, error) {
	var rows []scanRow
	// Violations are certain. A problem may only mean that the language was wrong, so a scan with none outweighs it.
	err := postgres.Tx(ctx).Where("code_sha256 = ?", codeSHA256).Order("ban_revision DESC, violations DESC, problems, id DESC").Limit(1).Find(&rows).Error
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return new(constitution.Scan(rows[0])), nil
}
