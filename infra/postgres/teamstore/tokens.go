package teamstore

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Tokens stores what is known about agents' tokens, which is never the token itself.
type Tokens struct{}

type tokenRow struct {
	ID         string
	MemberID   string
	BookID     string
	Name       string
	Scopes     []op.Scope `gorm:"serializer:json"`
	ReadOnly   bool
	CreatedAt  time.Time
	ExpiresAt  time.Time
	RevokedAt  *time.Time
	LastUsedAt *time.Time
	LastClient string

	ClientID     string
	RedirectHost string

	BookName   string     `gorm:"->"`
	UserID     string     `gorm:"->"`
	MemberRole op.Role    `gorm:"->"`
	MemberLeft bool       `gorm:"->"`
	RedeemBy   *time.Time `gorm:"->"`
}

func (tokenRow) TableName() string { return "tokens" }

// AddToken stores a new token.
func (Tokens) AddToken(ctx context.Context, token team.Token) error {
	return postgres.Tx(ctx).Create(new(tokenRow(token))).Error
}

// TokenByID finds a token, with its book's name, its member's role, and whether that member has left.
func (Tokens) TokenByID(ctx context.Context, id string) (team.Token, error) {
	token, err := postgres.Find(ctx, func(row postgres.Scanner) (t team.Token, err error) {
		err = row.Scan(&t.ID, &t.MemberID, &t.BookID, &t.Name, &t.Scopes, &t.ReadOnly, &t.CreatedAt, &t.ExpiresAt, &t.RevokedAt, &t.LastUsedAt, &t.LastClient,
			&t.ClientID, &t.RedirectHost, &t.BookName, &t.UserID, &t.MemberRole, &t.MemberLeft)
		return t, err
	}, `
		SELECT t.id, member_id, book_id, t.name, scopes, read_only, t.created_at, expires_at, revoked_at, last_used_at, last_client, client_id, redirect_host,
		       b.name, coalesce(m.user_id, ''), m.role, m.left_at IS NOT NULL
		FROM tokens t JOIN members m ON m.id = member_id JOIN books b ON b.id = book_id WHERE t.id = $1`, id)
	switch {
	case err != nil:
		return team.Token{}, err
	case token == nil:
		return team.Token{}, op.Errorf(op.NotFound, "this team has no token %q", id)
	}
	return *token, nil
}

// Tokens lists up to limit tokens older than before, newest first.
func (Tokens) Tokens(ctx context.Context, before *string, limit int) ([]team.Token, error) {
	var rows []tokenRow
	err := postgres.Tx(ctx).
		Select("tokens.*, b.name AS book_name, m.user_id, m.role AS member_role, m.left_at IS NOT NULL AS member_left, g.code_expires_at AS redeem_by").
		Joins("JOIN members m ON m.id = tokens.member_id JOIN books b ON b.id = tokens.book_id").
		Joins("LEFT JOIN oauth_grants g ON g.token_id = tokens.id AND g.rotated_at IS NULL").
		Scopes(postgres.NewestFirst("tokens.id", before, limit)).Find(&rows).Error
	return postgres.Convert(rows, func(r tokenRow) team.Token { return team.Token(r) }), err
}

// RevokeToken reports whether this call, rather than an earlier one, revoked the token.
func (Tokens) RevokeToken(ctx context.Context, id string, at time.Time) (bool, error) {
	result := postgres.Tx(ctx).Model(&tokenRow{}).Where("id = ? AND revoked_at IS NULL", id).Update("revoked_at", at)
	return result.RowsAffected > 0, result.Error
}

// NoteUse stores when a token was last used.
func (Tokens) NoteUse(ctx context.Context, id string, at time.Time) error {
	return postgres.Tx(ctx).Model(&tokenRow{}).Where("id = ?", id).Update("last_used_at", at).Error
}

// NoteClient stores the name that a token's client declared.
func (Tokens) NoteClient(ctx context.Context, id, client string) error {
	return postgres.Tx(ctx).Model(&tokenRow{}).Where("id = ?", id).Update("last_client", client).Error
}
