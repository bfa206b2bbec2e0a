package intake

import (
	"context"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// fileLifetime gives a person time to answer questions, such as by looking up a multiplier. It is short
	// because a statement names its owner.
	fileLifetime = time.Hour
	// maxKeptFiles allows a few tabs, and bounds what one member can store.
	maxKeptFiles = 3
)

// KeepFile holds a file for [ImportKeptFile]. It records no audit event, since the file is not yet part of the team's record.
var KeepFile = op.Define[Upload, KeptFile](op.Definition{
	Name: "keep_import_file", Title: "Keep a file to import",
	Description: "Hold a file for an hour, so that it can be previewed and imported without being sent again. A member's last three are held, for that member alone.",
	Effect:      op.Writes, PersonOnly: true, Idempotent: true, Heavy: true,
	Method: http.MethodPost, Path: "/import-files", Status: http.StatusCreated,
})

// KeptFile is the output of [KeepFile].
type KeptFile struct {
	FileSHA256 string    `json:"file_sha256"`
	ExpiresAt  time.Time `json:"expires_at"`
}

// ImportKeptFile is [ImportTrades] for a file that was sent before.
var ImportKeptFile = op.Define[KeptInput, Result](op.Definition{
	Name: "import_kept_file", Title: "Import a kept file", Description: "As import_trades, for a file that keep_import_file holds.",
	Effect: op.Writes, PersonOnly: true, Staged: true, LocksLate: true, Idempotent: true, Heavy: true,
	Method: http.MethodPost, Path: "/import-files/{file_sha256}/import",
})

// KeptInput is the input of [ImportKeptFile].
type KeptInput struct {
	FileSHA256 string `json:"file_sha256" maxLength:"64"`
	Request
}

func (s *Service) keepFile(ctx context.Context, call *op.Call, in Upload) (KeptFile, error) {
	file := File{MemberID: call.Actor.MemberID, SHA256: audit.ContentHash(in.File), ExpiresAt: call.Now.Add(fileLifetime), Content: in.File}
	return KeptFile{FileSHA256: file.SHA256, ExpiresAt: file.ExpiresAt}, s.Store.KeepFile(ctx, file, maxKeptFiles)
}

func (s *Service) importKept(ctx context.Context, call *op.Call, in KeptInput) (Result, error) {
	file, leave, err := call.LoadFile(ctx, func() (file []byte, err error) {
		err = call.Transact(ctx, func(ctx context.Context) (err error) {
			file, err = s.Store.KeptFile(ctx, call.Actor.MemberID, in.FileSHA256, call.Now)
			return err
		})
		if err == nil && file == nil {
			err = op.Errorf(op.NotFound, "that file is no longer held, since one is kept for only an hour: send it again")
		}
		return file, err
	})
	if err != nil {
		return Result{}, err
	}
	defer leave()
	return s.importFile(ctx, call, in.Request, file)
}
