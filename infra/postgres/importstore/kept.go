package importstore

import (
	"context"
	"database/sql"
	"time"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// KeepFile stores a file, and drops the member's older ones.
func (Store) KeepFile(ctx context.Context, file intake.File, most int) error {
	err := postgres.Tx(ctx).Exec(`INSERT INTO import_files (member_id, sha256, expires_at, content) VALUES (?, ?, ?, ?)
		ON CONFLICT (team_id, member_id, sha256) DO UPDATE SET expires_at = excluded.expires_at`,
		file.MemberID, file.SHA256, file.ExpiresAt, file.Content).Error
	if err != nil {
		return err
	}
	return postgres.Tx(ctx).Exec(`DELETE FROM import_files WHERE member_id = @member AND sha256 IN (
		SELECT sha256 FROM import_files WHERE member_id = @member ORDER BY expires_at DESC OFFSET @most)`,
		sql.Named("member", file.MemberID), sql.Named("most", most)).Error
}

// KeptFile returns a file's content, or nil.
func (Store) KeptFile(ctx context.Context, memberID, sha256 string, now time.Time) (content []byte, err error) {
	query := postgres.Tx(ctx).Table("import_files").Select("content").Where("member_id = ? AND sha256 = ? AND expires_at > ?", memberID, sha256, now)
	err = postgres.EachRow(query, func(rows *sql.Rows) (found []byte, err error) {
		err = rows.Scan(&found)
		return found, err
	}, func(found []byte) { content = found })
	return content, err
}
