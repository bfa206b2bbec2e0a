// Package backup copies a whole database, with its secrets, into one file and back. It needs no pg_dump.
//
// The file is a zip of manifest.json, secrets.json and, in Postgres's COPY text format, tables/NAME.copy.
// It holds no schema: a restore makes that by running the migrations up to the manifest's version.
package backup

import (
	"time"

	"github.com/ballast-desk/ballast/infra/postgres"
)

// FormatVersion is the version of the file that this build writes.
const FormatVersion = 1

const (
	manifestType = "ballast.backup"
	manifestName = "manifest.json"
	secretsName  = "secrets.json"
)

// Manifest says what a backup holds. Its keys are permanent.
type Manifest struct {
	Type    string `json:"type"`
	Version int    `json:"version"`
	// Build is the version of Ballast that wrote it.
	Build string `json:"build"`
	// TakenAt is the time of the snapshot, by the database's clock.
	TakenAt       time.Time       `json:"taken_at"`
	Schema        postgres.Schema `json:"schema"`
	Tables        []Table         `json:"tables"`
	Sequences     []Sequence      `json:"sequences"`
	SecretsSHA256 string          `json:"secrets_sha256"`
}

// Table describes one table's file.
type Table struct {
	Name string `json:"name"`
	// Columns are those of the file, in its order. Generated ones are left out.
	Columns []string `json:"columns"`
	Rows    int64    `json:"rows"`
	SHA256  string   `json:"sha256"`
}

func (t Table) entry() string { return "tables/" + t.Name + ".copy" }

// Sequence is the state of a counter, as setval takes it.
type Sequence struct {
	Name      string `json:"name"`
	LastValue int64  `json:"last_value"`
	IsCalled  bool   `json:"is_called"`
}

// Secrets are what the server derives its keys from.
type Secrets struct {
	Current string `json:"secret"`
	// Former holds earlier secrets, keyed by the prefix of their environment variables' names.
	Former map[string][]string `json:"former,omitempty"`
}

// Rows counts those of all the tables.
func (m Manifest) Rows() (rows int64) {
	for _, table := range m.Tables {
		rows += table.Rows
	}
	return rows
}
