package constitution

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"

	"github.com/ballast-desk/ballast/domain/op"
)

const jsonType = "application/json"

// ExportLessons writes what ImportLessons reads.
var ExportLessons = op.Define[op.None, op.Download](op.Definition{
	Name: "export_lessons", Title: "Export lessons.json", Description: "The standing lessons, oldest first, as import_lessons reads them.",
	Scope:  op.ScopeConstitution,
	Method: http.MethodGet, Path: "/lessons.json", Produces: []string{jsonType},
})

// exportedLesson is a [lessonEntry] that writes every key.
type exportedLesson struct {
	Strategy    string   `json:"strategy"`
	Category    string   `json:"category"`
	Description string   `json:"description"`
	Evidence    string   `json:"evidence"`
	Severity    Severity `json:"severity"`
}

func (s *Service) exportLessons(ctx context.Context, _ *op.Call, _ op.None) (op.Download, error) {
	lessons, err := s.store.Lessons(ctx, LessonFilter{Status: Standing})
	entries := []exportedLesson{}
	for _, l := range slices.Backward(lessons) {
		entries = append(entries, exportedLesson{Strategy: l.Strategy, Category: l.Category, Description: l.Description, Evidence: l.Evidence, Severity: l.Severity})
	}
	return jsonFile("lessons.json", entries), err
}

// ExportBans writes what ImportBans reads.
var ExportBans = op.Define[op.None, op.Download](op.Definition{
	Name: "export_bans", Title: "Export bans.json", Description: "The bans in force, oldest first, as import_bans reads them.",
	Scope:  op.ScopeConstitution,
	Method: http.MethodGet, Path: "/bans.json", Produces: []string{jsonType},
})

func (s *Service) exportBans(ctx context.Context, _ *op.Call, _ op.None) (op.Download, error) {
	bans, err := s.store.Bans(ctx, BanFilter{Status: InForce})
	patterns := []string{}
	for _, ban := range slices.Backward(bans) {
		patterns = append(patterns, ban.Pattern)
	}
	return jsonFile("bans.json", patterns), err
}

func jsonFile[Entry any](name string, entries []Entry) op.Download {
	return op.Download{Name: name, ContentType: jsonType, Write: func(_ context.Context, w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(entries)
	}}
}
