// Package migrations holds the schema as numbered SQL files. A released file is never edited.
package migrations

import "embed"

// Files are the migrations, in goose's format.
//
//go:embed *.sql
var Files embed.FS
