package constitution

import (
	"context"
	"fmt"
	"net/http"

	"github.com/ballast-desk/ballast/domain/op"
)

// FileOptions say how to read either file.
type FileOptions struct {
	Encoding string `json:"encoding,omitempty" maxLength:"40" doc:"Such as windows-1252, for a file that is not UTF-8 and has no byte order mark."`
}

// LessonsFile is a lessons.json.
type LessonsFile struct {
	FileOptions
	File op.Upload `json:"-" maxMiB:"4" doc:"A JSON array of {strategy, category, description, evidence, severity}." example:"[{\"strategy\": \"Momentum\", \"category\": \"timing\", \"description\": \"Entries at the open slipped.\", \"severity\": \"high\"}]"`
}

// BansFile is a bans.json.
type BansFile struct {
	FileOptions
	File op.Upload `json:"-" maxMiB:"1" doc:"A JSON array of strings." example:"[\"SetHoldings\"]"`
}

// Imported counts a file's entries.
type Imported struct {
	New        int      `json:"new"`
	Duplicates int      `json:"duplicates" doc:"Entries that the team has or had, or that the file repeats."`
	Warnings   []string `json:"warnings"`
}

// ImportLessons seeds a team's lessons.
var ImportLessons = op.Define[LessonsFile, Imported](op.Definition{
	Name: "import_lessons", Title: "Import lessons.json",
	Description: "Add a file's lessons, all or none. Those that the team has are passed over, so nothing is overwritten and importing again is harmless.",
	Scope:       op.ScopeConstitution, Effect: op.Writes, Idempotent: true, Heavy: true,
	Method: http.MethodPost, Path: "/lessons.json",
})

func (s *Service) importLessons(ctx context.Context, call *op.Call, in LessonsFile) (Imported, error) {
	drafts, warnings, err := readLessons(in.File, in.Encoding)
	if err != nil {
		return Imported{}, err
	}
	all, err := s.learnAll(ctx, call, drafts)
	if err != nil {
		return Imported{}, err
	}
	var added []Lesson
	var superseded, milder int
	for i, learnt := range all {
		switch {
		case !learnt.Duplicate:
			added = append(added, learnt.Lesson)
		case learnt.Superseded != nil:
			superseded++
		case learnt.Severity != drafts[i].Severity:
			milder++
		}
	}
	if superseded > 0 {
		warnings = append(warnings, op.Plural(superseded, "lesson")+" that a person superseded did not come back.")
	}
	if milder > 0 {
		warnings = append(warnings, op.Plural(milder, "lesson")+" kept a higher severity than the file gives.")
	}
	if len(added) > 0 {
		call.Record(seeded(in.File, added, nil))
	}
	return Imported{New: len(added), Duplicates: len(all) - len(added), Warnings: warnings}, nil
}

// ImportBans seeds a team's bans.
var ImportBans = op.Define[BansFile, Imported](op.Definition{
	Name: "import_bans", Title: "Import bans.json",
	Description: "Add a file's bans, all or none. Those that the team has, or that a person lifted, are passed over.",
	Scope:       op.ScopeConstitution, Effect: op.Writes, Idempotent: true, Heavy: true,
	Method: http.MethodPost, Path: "/bans.json",
})

func (s *Service) importBans(ctx context.Context, call *op.Call, in BansFile) (Imported, error) {
	entries, err := readBans(in.File, in.Encoding)
	if err != nil {
		return Imported{}, err
	}
	list, err := s.lockBans(ctx)
	if err != nil {
		return Imported{}, err
	}
	var added []Ban
	var warnings []string
	for _, entry := range entries {
		if _, banned := list.inForce[entry.key]; banned {
			continue
		}
		if len(list.lifted[entry.key]) > 0 {
			warnings = append(warnings, fmt.Sprintf("A person lifted the ban on %s, so it did not come back.", entry.pattern))
			continue
		}
		ban, err := list.add(entry.key, entry.pattern, "", call.Now)
		if err != nil {
			return Imported{}, err
		}
		added, warnings = append(added, ban), append(warnings, ban.cautions()...)
	}
	if len(added) > 0 {
		call.Record(seeded(in.File, nil, added))
	}
	return Imported{New: len(added), Duplicates: len(entries) - len(added), Warnings: warnings}, s.store.AddBans(ctx, added)
}
