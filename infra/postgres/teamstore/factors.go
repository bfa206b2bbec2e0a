package teamstore

import (
	"context"
	"time"

	"gorm.io/gorm/clause"

	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres"
)

type factorRow struct {
	UserID      string `gorm:"primaryKey"`
	Secret      []byte
	StartedIn   string
	ConfirmedAt *time.Time
	LastStep    int64
	Attempts    int
	LockedUntil *time.Time
}

func (factorRow) TableName() string { return "second_factors" }

type recoveryCodeRow struct {
	UserID   string
	CodeHash []byte
}

func (recoveryCodeRow) TableName() string { return "recovery_codes" }

// FactorOf returns a person's second factor, or the zero Factor.
func (Accounts) FactorOf(ctx context.Context, userID string) (team.Factor, error) {
	var row factorRow
	err := postgres.Tx(ctx).Where("user_id = ?", userID).Find(&row).Error
	return team.Factor(row), err
}

// Factors lists every account's second factor.
func (Accounts) Factors(ctx context.Context) ([]team.Factor, error) {
	var rows []factorRow
	err := postgres.Tx(ctx).Find(&rows).Error
	return postgres.Convert(rows, func(r factorRow) team.Factor { return team.Factor(r) }), err
}

// SaveFactor stores a person's second factor in place of any other.
func (Accounts) SaveFactor(ctx context.Context, factor team.Factor) error {
	return postgres.Tx(ctx).Clauses(clause.OnConflict{UpdateAll: true}).Create(new(factorRow(factor))).Error
}

// RemoveFactor removes a person's second factor and recovery codes.
func (Accounts) RemoveFactor(ctx context.Context, userID string) error {
	return postgres.Tx(ctx).Where("user_id = ?", userID).Delete(&factorRow{}).Error
}

// ReplaceRecoveryCodes stores a person's recovery codes in place of any others.
func (Accounts) ReplaceRecoveryCodes(ctx context.Context, userID string, hashes [][]byte) error {
	if err := postgres.Tx(ctx).Where("user_id = ?", userID).Delete(&recoveryCodeRow{}).Error; err != nil {
		return err
	}
	return postgres.Tx(ctx).Create(postgres.Convert(hashes, func(hash []byte) recoveryCodeRow { return recoveryCodeRow{UserID: userID, CodeHash: hash} })).Error
}

// SpendRecoveryCode removes a code, and reports whether it was there.
func (Accounts) SpendRecoveryCode(ctx context.Context, userID string, hash []byte) (bool, error) {
	result := postgres.Tx(ctx).Exec(`DELETE FROM recovery_codes WHERE user_id = ? AND code_hash = ?`, userID, hash)
	return result.RowsAffected > 0, result.Error
}

// CountRecoveryCodes counts those that a person has left.
func (Accounts) CountRecoveryCodes(ctx context.Context, userID string) (n int, err error) {
	err = postgres.Tx(ctx).Raw(`SELECT count(*) FROM recovery_codes WHERE user_id = ?`, userID).Row().Scan(&n)
	return n, err
}
