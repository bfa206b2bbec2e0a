package constitution

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/constitution/scan"
	"github.com/ballast-desk/ballast/domain/op"
)

// Scan is what is kept of a scan: never the code.
type Scan struct {
	ID                   string
	CodeSHA256           string
	Language             scan.Language
	BanRevision          int64
	Violations, Problems int
	CreatedAt            time.Time
}

// CodeHash is the SHA-256 of the code as UTF-8 with no byte order mark, so a
// file has the same hash in any encoding, and whether it is read or pasted.
func CodeHash(code string) string { return hashOf(strings.TrimPrefix(code, "\uFEFF")) }

// ScanInput is one file of code.
type ScanInput struct {
	Code     string        `json:"code" maxLength:"2097152" doc:"One whole file, up to 2 MiB. It is not stored."`
	Language scan.Language `json:"language,omitempty" enum:"python,csharp,mql,pine,javascript,go" alias:"py=python,c#=csharp,cs=csharp,mql4=mql,mql5=mql,pinescript=pine,js=javascript,typescript=javascript,ts=javascript,golang=go" example:"python" doc:"Needed unless the code makes it evident."`
}

// Place is a position in the code.
type Place struct {
	Line    int    `json:"line" doc:"From 1."`
	Column  int    `json:"column" doc:"From 1, in characters."`
	Content string `json:"content" doc:"The source line."`
	Offset  int    `json:"offset" doc:"From 0, in bytes of UTF-8."`
}

// Violation is one use of a ban.
type Violation struct {
	Pattern string `json:"pattern"`
	Place
	Length int            `json:"length" doc:"In bytes of UTF-8."`
	BanID  string         `json:"ban_id"`
	Lesson *LessonSummary `json:"lesson" doc:"Why it is banned. Null for an imported ban that no lesson has explained."`
}

// Problem is a place where the code could not be read, so that a violation may be hidden.
type Problem struct {
	Message string `json:"message"`
	Place
}

// Scanned is the outcome of a scan.
type Scanned struct {
	Clean          bool          `json:"clean" doc:"All the code was read, and none of it is banned."`
	Violations     []Violation   `json:"violations" doc:"The first 500."`
	ViolationCount int           `json:"violation_count"`
	Problems       []Problem     `json:"problems" doc:"Where the code could not be read, such as an unterminated string."`
	CodeSHA256     string        `json:"code_sha256" doc:"Give it to record_iteration."`
	Language       scan.Language `json:"language" doc:"What the code was read as."`
	BansChecked    int           `json:"bans_checked"`
	ScanID         string        `json:"scan_id"`
	Message        string        `json:"message"`
}

// ScanCode checks code against the team's bans.
var ScanCode = op.Define[ScanInput, Scanned](op.Definition{
	Name: "scan_code", Title: "Scan code for bans",
	Description: "Check strategy code against the team's bans before running it. Comments and strings are skipped; letter case and underscores are ignored. Go on only if clean is true.",
	Scope:       op.ScopeConstitution, Effect: op.Records, Tool: true, Staged: true,
	Method: http.MethodPost, Path: "/scans",
})

// scanCode holds no connection while it scans. It takes no idempotency key either, since a kept answer would store lines of the code.
func (s *Service) scanCode(ctx context.Context, call *op.Call, in ScanInput) (Scanned, error) {
	if in.Language == "" {
		var evident bool
		if in.Language, evident = scan.LanguageIn(in.Code); !evident {
			return Scanned{}, op.Invalid("language", "must be chosen, since the code does not make it evident")
		}
	}
	var book *rulebook
	err := call.Read(ctx, func(ctx context.Context) (err error) {
		book, err = s.rulebook(ctx, call.Actor.TeamID)
		return err
	})
	if err != nil {
		return Scanned{}, err
	}
	result, err := book.matcher.Scan(in.Code, in.Language)
	if err != nil {
		return Scanned{}, &op.Error{Code: op.InvalidArgument, Field: "code", Message: err.Error()}
	}
	record := Scan{
		ID: op.NewID("scan"), CodeSHA256: CodeHash(in.Code), Language: in.Language, BanRevision: book.revision,
		Violations: result.Total, Problems: len(result.Problems), CreatedAt: call.Now,
	}
	out := book.report(record, result)
	return out, call.Transact(ctx, func(ctx context.Context) error {
		banIDs := out.violatedBans()
		if err := s.explain(ctx, out.Violations, banIDs); err != nil {
			return err
		}
		call.Record(codeScanned(record, banIDs))
		return s.store.AddScan(ctx, record)
	})
}

func (b *rulebook) report(record Scan, result scan.Result) Scanned {
	out := Scanned{
		Clean: result.Clean(), ViolationCount: result.Total, CodeSHA256: record.CodeSHA256, Language: record.Language,
		BansChecked: len(b.banIDs), ScanID: record.ID,
	}
	for _, v := range result.Violations {
		out.Violations = append(out.Violations, Violation{
			Pattern: v.Pattern, Place: placeOf(v.Position, v.Start), Length: v.End - v.Start, BanID: b.banIDs[v.Ban],
		})
	}
	for _, p := range result.Problems {
		out.Problems = append(out.Problems, Problem{Message: p.Message, Place: placeOf(p.Position, p.Start)})
	}
	out.Message = out.verdict() + " The code was read as " + out.Language.Title() + "."
	return out
}

func placeOf(position scan.Position, offset int) Place {
	return Place{Line: position.Line, Column: position.Column, Content: position.Content, Offset: offset}
}

func (s Scanned) verdict() string {
	var parts []string
	if s.ViolationCount > 0 {
		parts = append(parts, op.Plural(s.ViolationCount, "violation")+": take the banned code out, and scan again.")
	}
	if s.ViolationCount > len(s.Violations) {
		parts = append(parts, fmt.Sprintf("The first %d are listed.", len(s.Violations)))
	}
	if len(s.Problems) > 0 {
		parts = append(parts, "Some of the code could not be read, so it is not known to be clean.")
	}
	switch {
	case len(parts) > 0:
		return strings.Join(parts, " ")
	case s.BansChecked == 0:
		return "Clean, but the team has no bans yet."
	default:
		return "Clean against " + op.Plural(s.BansChecked, "ban") + "."
	}
}

func (s Scanned) violatedBans() []string {
	ids := []string{}
	for _, violation := range s.Violations {
		ids = append(ids, violation.BanID)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// explain attaches each ban's lesson to its violations. It reads them afresh, since superseding a lesson or explaining a ban does not
// change the revision by which bans are cached.
func (s *Service) explain(ctx context.Context, violations []Violation, banIDs []string) error {
	if len(banIDs) == 0 {
		return nil
	}
	bans, err := s.banViews(ctx, BanFilter{IDs: banIDs})
	lessons := map[string]*LessonSummary{}
	for _, ban := range bans {
		lessons[ban.BanID] = ban.Lesson
	}
	for i := range violations {
		violations[i].Lesson = lessons[violations[i].BanID]
	}
	return err
}
