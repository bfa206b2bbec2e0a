package teamstore

import (
	"context"
	"time"

	"gorm.io/gorm/clause"

	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres"
)

type emailChangeRow struct {
	UserID    string `gorm:"primaryKey"`
	Email     string
	CodeHash  []byte
	ExpiresAt time.Time
}

func (emailChangeRow) TableName() string { return "email_changes" }

// SetEmail replaces an account's address, and drops the old one's requests for a reset link.
func (Accounts) SetEmail(ctx context.Context, userID, email string) error {
	if err := postgres.Tx(ctx).Exec(`DELETE FROM reset_requests WHERE email = (SELECT email FROM users WHERE id = ?)`, userID).Error; err != nil {
		return err
	}
	return postgres.OrConflict(postgres.Tx(ctx).Exec(`UPDATE users SET email = ? WHERE id = ?`, email, userID).Error, "another account has that address: choose a different one")
}

// EmailChangeOf returns the change that an account awaits, or the zero EmailChange.
func (Accounts) EmailChangeOf(ctx context.Context, userID string, now time.Time) (team.EmailChange, error) {
	var row emailChangeRow
	err := postgres.Tx(ctx).Where("user_id = ? AND expires_at > ?", userID, now).Find(&row).Error
	return team.EmailChange(row), err
}

// SaveEmailChange stores an account's awaited change in place of any other.
func (Accounts) SaveEmailChange(ctx context.Context, change team.EmailChange) error {
	return postgres.Tx(ctx).Clauses(clause.OnConflict{UpdateAll: true}).Create(new(emailChangeRow(change))).Error
}

// RemoveEmailChange calls an account's awaited change off.
func (Accounts) RemoveEmailChange(ctx context.Context, userID string) error {
	return postgres.Tx(ctx).Where("user_id = ?", userID).Delete(&emailChangeRow{}).Error
}
