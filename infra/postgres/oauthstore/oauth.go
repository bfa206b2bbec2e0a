// Package oauthstore stores OAuth's clients, codes and refresh tokens.
package oauthstore

import (
	"context"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Store holds clients, and the hashes of grants' secrets.
type Store struct{}

type oauthClientRow struct {
	ID           string
	Name         string
	RedirectURIs []string `gorm:"column:redirect_uris;serializer:json"`
	SecretHash   []byte
	CreatedAt    time.Time
	ExpiresAt    time.Time
}

func (oauthClientRow) TableName() string { return "oauth_clients" }

// SaveClient adds or replaces a client, and drops all but the newest of those that nobody has approved.
func (Store) SaveClient(ctx context.Context, client oauth.Client, keepUnapproved int) error {
	replace := clause.OnConflict{
		Columns:   []clause.Column{{Name: "id"}},
		DoUpdates: clause.AssignmentColumns([]string{"name", "redirect_uris", "created_at", "expires_at"}),
	}
	if err := postgres.Tx(ctx).Clauses(replace).Create(new(oauthClientRow(client))).Error; err != nil {
		return err
	}
	// The outer NOT approved is needed: Postgres checks it again on a row that
	// was approved while this statement waited for it.
	return postgres.Tx(ctx).Exec(`
		DELETE FROM oauth_clients
		WHERE NOT approved AND id IN (SELECT id FROM oauth_clients WHERE NOT approved ORDER BY created_at DESC OFFSET ?)`, keepUnapproved).Error
}

// ClientByID finds a client that has not expired.
func (Store) ClientByID(ctx context.Context, id string, now time.Time) (oauth.Client, error) {
	var row oauthClientRow
	err := postgres.Tx(ctx).Where("id = ? AND expires_at > ?", id, now).Take(&row).Error
	return oauth.Client(row), postgres.OrNotFound(err, "there is no client %q", id)
}

// ApproveClient keeps a client until at least the time.
func (Store) ApproveClient(ctx context.Context, id string, until time.Time) error {
	return postgres.Tx(ctx).Exec(`UPDATE oauth_clients SET approved = true, expires_at = greatest(expires_at, ?) WHERE id = ?`, until, id).Error
}

// DropExpiredClients removes the clients that ClientByID no longer finds.
func (Store) DropExpiredClients(ctx context.Context, now time.Time) error {
	return postgres.Tx(ctx).Where("expires_at <= ?", now).Delete(&oauthClientRow{}).Error
}

type oauthGrantRow struct {
	TokenID       string
	RedirectURI   string
	CodeChallenge string
	CodeHash      []byte
	CodeExpiresAt time.Time

	FamilyHash  []byte
	RefreshHash []byte
	Salt        []byte
	RotatedAt   *time.Time

	TeamID   string `gorm:"->"`
	TeamSlug string `gorm:"->"`
}

func (oauthGrantRow) TableName() string { return "oauth_grants" }

var rotationColumns = []string{"family_hash", "refresh_hash", "salt", "rotated_at"}

// AddGrant stores a grant whose code is not yet redeemed.
func (Store) AddGrant(ctx context.Context, grant oauth.Grant) error {
	return postgres.Tx(ctx).Omit(rotationColumns...).Create(new(oauthGrantRow(grant))).Error
}

// GrantByID finds and locks the grant of a token.
func (Store) GrantByID(ctx context.Context, tokenID string) (oauth.Grant, error) {
	return lockGrant(postgres.Tx(ctx).Where("token_id = ?", tokenID))
}

// GrantByCode finds and locks the grant of a code, redeemed or not.
func (Store) GrantByCode(ctx context.Context, codeHash []byte) (oauth.Grant, error) {
	return lockGrant(postgres.Tx(ctx).Where("code_hash = ?", codeHash))
}

// GrantByFamily finds and locks the grant of a refresh token, spent or not.
func (Store) GrantByFamily(ctx context.Context, familyHash []byte) (oauth.Grant, error) {
	return lockGrant(postgres.Tx(ctx).Where("family_hash = ?", familyHash))
}

func lockGrant(query *gorm.DB) (oauth.Grant, error) {
	var row oauthGrantRow
	err := query.Select("oauth_grants.*, teams.slug AS team_slug").Joins("JOIN teams ON teams.id = oauth_grants.team_id").
		Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate, Table: clause.Table{Name: clause.CurrentTable}}).Take(&row).Error
	return oauth.Grant(row), postgres.OrNotFound(err, "this team has no such grant")
}

// SaveRotation stores a grant's newest refresh token.
func (Store) SaveRotation(ctx context.Context, grant oauth.Grant) error {
	return postgres.Tx(ctx).Select(rotationColumns).Where("token_id = ?", grant.TokenID).Updates(new(oauthGrantRow(grant))).Error
}
