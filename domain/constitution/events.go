package constitution

import (
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/constitution/scan"
	"github.com/ballast-desk/ballast/domain/op"
)

// The types of the events about lessons and bans.
const (
	LessonAdded      = "lesson.added"
	LessonSuperseded = "lesson.superseded"
	BanAdded         = "ban.added"
	BanExplained     = "ban.explained"
	BanLifted        = "ban.lifted"
)

// The types here are hashed into the chain: their JSON is a released format.

type lessonValue struct {
	Strategy    string   `json:"strategy"`
	Category    string   `json:"category"`
	Description string   `json:"description"`
	Evidence    string   `json:"evidence"`
	Severity    Severity `json:"severity"`
	Source      Source   `json:"source"`
	SourceID    string   `json:"source_id,omitempty"`
	// SourceBookID is not the event's book, since a lesson belongs to the whole team.
	SourceBookID string `json:"source_book_id,omitempty"`
}

func lessonValueOf(l Lesson) lessonValue {
	return lessonValue{
		Strategy: l.Strategy, Category: l.Category, Description: l.Description, Evidence: l.Evidence, Severity: l.Severity,
		Source: l.Origin.Source, SourceID: l.Origin.ID, SourceBookID: l.Origin.BookID,
	}
}

func lessonAdded(l Lesson) op.Event {
	return op.Event{Type: LessonAdded, SubjectID: l.ID, Value: lessonValueOf(l)}
}

type supersessionValue struct {
	ReplacementID string `json:"replacement_id"`
	Reason        string `json:"reason"`
}

func lessonSuperseded(lessonID string, s Supersession) op.Event {
	return op.Event{Type: LessonSuperseded, SubjectID: lessonID, Value: supersessionValue{ReplacementID: s.ReplacementID, Reason: s.Reason}}
}

type banValue struct {
	Pattern  string `json:"pattern"`
	Revision int64  `json:"revision"`
	// LessonID says why the ban was added, or why it was lifted.
	LessonID string `json:"lesson_id,omitempty"`
}

func banValueOf(b Ban) banValue {
	return banValue{Pattern: b.Pattern, Revision: b.Revision, LessonID: b.LessonID}
}

func banEvent(eventType string, b Ban) op.Event {
	return op.Event{Type: eventType, SubjectID: b.ID, Value: banValueOf(b)}
}

func banLifted(b BanView, lift Lift) op.Event {
	return op.Event{Type: BanLifted, SubjectID: b.BanID, Value: banValue{Pattern: b.Pattern, Revision: lift.Revision, LessonID: lift.LessonID}}
}

// seedValue holds all that a file added, so that the chain's head is held once.
type seedValue struct {
	FileSHA256 string         `json:"file_sha256"`
	Lessons    []seededLesson `json:"lessons,omitempty"`
	Bans       []seededBan    `json:"bans,omitempty"`
}

type seededLesson struct {
	ID string `json:"id"`
	lessonValue
}

type seededBan struct {
	ID string `json:"id"`
	banValue
}

func seeded(file op.Upload, lessons []Lesson, bans []Ban) op.Event {
	value := seedValue{FileSHA256: hashOf(string(file))}
	for _, lesson := range lessons {
		value.Lessons = append(value.Lessons, seededLesson{lesson.ID, lessonValueOf(lesson)})
	}
	for _, ban := range bans {
		value.Bans = append(value.Bans, seededBan{ban.ID, banValueOf(ban)})
	}
	return op.Event{Type: "constitution.seeded", SubjectID: op.NewID("seed"), Value: value}
}

type scanValue struct {
	CodeSHA256  string        `json:"code_sha256"`
	Language    scan.Language `json:"language"`
	BanRevision int64         `json:"ban_revision"`
	Violations  int           `json:"violations"`
	Problems    int           `json:"problems"`
	// BanIDs are those of the violations that were listed.
	BanIDs []string `json:"ban_ids"`
}

func codeScanned(s Scan, banIDs []string) op.Event {
	return op.Event{Type: "code.scanned", SubjectID: s.ID, Value: scanValue{
		CodeSHA256: s.CodeSHA256, Language: s.Language, BanRevision: s.BanRevision, Violations: s.Violations, Problems: s.Problems, BanIDs: banIDs,
	}}
}

type iterationValue struct {
	Name       string           `json:"name"`
	Blueprint  string           `json:"blueprint"`
	Dimension  string           `json:"dimension"`
	Hypothesis string           `json:"hypothesis"`
	Status     Outcome          `json:"status"`
	Drawdown   *decimal.Decimal `json:"drawdown"`
	CodeSHA256 string           `json:"code_sha256,omitempty"`
	CodeCheck  CodeCheck        `json:"code_check"`
	LessonID   string           `json:"lesson_id,omitempty"`
}

func iterationRecorded(i Iteration) op.Event {
	return op.Event{Type: "iteration.recorded", SubjectID: i.ID, Value: iterationValue{
		Name: i.Name, Blueprint: i.Blueprint, Dimension: i.Dimension, Hypothesis: i.Hypothesis, Status: i.Status,
		Drawdown: i.Drawdown, CodeSHA256: i.CodeSHA256, CodeCheck: i.CodeCheck, LessonID: i.LessonID,
	}}
}
