package teamstore

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres"
)

type resetLinkRow struct {
	CodeHash           []byte
	UserID             string
	ClearsSecondFactor bool
	ExpiresAt          time.Time
}

func (resetLinkRow) TableName() string { return "reset_links" }

type resetRequestRow struct {
	ID        string
	Email     string
	ExpiresAt time.Time
}

func (resetRequestRow) TableName() string { return "reset_requests" }

// AddResetLink stores a new link.
func (Accounts) AddResetLink(ctx context.Context, link team.ResetLink) error {
	return postgres.Tx(ctx).Create(new(resetLinkRow(link))).Error
}

// ResetLinkByHash finds a link that has not expired.
func (Accounts) ResetLinkByHash(ctx context.Context, hash []byte, now time.Time) (team.ResetLink, error) {
	var row resetLinkRow
	err := postgres.Tx(ctx).Where("code_hash = ? AND expires_at > ?", hash, now).Take(&row).Error
	return team.ResetLink(row), postgres.OrNotFound(err, "no such reset link")
}

// CountResetLinks counts a person's links that have not expired.
func (Accounts) CountResetLinks(ctx context.Context, userID string, now time.Time) (n int, err error) {
	err = postgres.Tx(ctx).Raw(`SELECT count(*) FROM reset_links WHERE user_id = ? AND expires_at > ?`, userID, now).Row().Scan(&n)
	return n, err
}

// RemoveResetLink removes one link.
func (Accounts) RemoveResetLink(ctx context.Context, hash []byte) error {
	return postgres.Tx(ctx).Where("code_hash = ?", hash).Delete(&resetLinkRow{}).Error
}

// RemoveResetLinks removes all of a person's links.
func (Accounts) RemoveResetLinks(ctx context.Context, userID string) error {
	return postgres.Tx(ctx).Where("user_id = ?", userID).Delete(&resetLinkRow{}).Error
}

// AddResetRequest stores a new request.
func (Accounts) AddResetRequest(ctx context.Context, request team.ResetRequest) error {
	return postgres.Tx(ctx).Create(new(resetRequestRow(request))).Error
}

// ResetRequestByID finds a request that has not expired.
func (Accounts) ResetRequestByID(ctx context.Context, id string, now time.Time) (team.ResetRequest, error) {
	var row resetRequestRow
	err := postgres.Tx(ctx).Where("id = ? AND expires_at > ?", id, now).Take(&row).Error
	return team.ResetRequest(row), postgres.OrNotFound(err, "no such request")
}

// RemoveResetRequest removes a request.
func (Accounts) RemoveResetRequest(ctx context.Context, id string) error {
	return postgres.Tx(ctx).Where("id = ?", id).Delete(&resetRequestRow{}).Error
}

// DropExpiredResets removes the links and requests that have run out.
func (Accounts) DropExpiredResets(ctx context.Context, now time.Time) error {
	if err := postgres.Tx(ctx).Where("expires_at <= ?", now).Delete(&resetLinkRow{}).Error; err != nil {
		return err
	}
	return postgres.Tx(ctx).Where("expires_at <= ?", now).Delete(&resetRequestRow{}).Error
}
