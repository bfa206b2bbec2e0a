package constitution

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/ballast-desk/ballast/domain/op"
)

// Severity is how much a lesson cost. It never changes.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

// Severities lists the gravest first.
var Severities = []Severity{Critical, High, Medium, Low}

func (s Severity) graverThan(other Severity) bool {
	return slices.Index(Severities, s) < slices.Index(Severities, other)
}

// Categories are suggestions: a lesson may have any other.
var Categories = []string{"drawdown", "selection", "position_sizing", "timing", "survival_structure", "ml_failure", "success"}

// LessonStatus says whether a lesson still speaks for the team.
type LessonStatus string

// The statuses of a lesson.
const (
	Standing   LessonStatus = "standing"
	Superseded LessonStatus = "superseded"
)

// Source is the way that a lesson came to be.
type Source string

// The sources. Their values are part of the audit format.
const (
	Written       Source = "written"
	FromDiagnosis Source = "diagnosis"
	FromIteration Source = "iteration"
	FromImport    Source = "import"
	FromTrade     Source = "trade"
	FromLift      Source = "lift"
	FromPattern   Source = "pattern"
)

// Origin is where a lesson came from. The same words from two subjects are two lessons, so that each subject leads to its own.
type Origin struct {
	Source Source
	// ID names the subject, if there is one: the trade, or the ban that was lifted.
	ID string
	// BookID and BookName are those of a trade.
	BookID, BookName string
}

// Lesson is something that the team learnt.
type Lesson struct {
	ID          string
	Strategy    string
	Category    string
	Description string
	Evidence    string
	Severity    Severity
	Origin      Origin
	MemberID    string
	ActorKind   op.ActorKind
	CreatedAt   time.Time
	// Superseded is nil while the lesson stands.
	Superseded *Supersession
}

// Supersession is a person's word that a lesson was recorded in error.
type Supersession struct {
	ReplacementID string
	Reason        string
	MemberID      string
	At            time.Time
}

// StrategyKey is the same for every spelling of the strategy's name.
func (l Lesson) StrategyKey() string { return fold(l.Strategy) }

// Fingerprint is the same for lessons whose words differ only in letter case and spacing.
func (l Lesson) Fingerprint() string {
	return hashOf(strings.Join([]string{l.StrategyKey(), l.Category, fold(l.Description), fold(l.Evidence)}, "\n"))
}

func fold(text string) string { return strings.ToLower(oneLine(text)) }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// normalCategory makes "Position sizing" and "position-sizing" into position_sizing.
func normalCategory(category string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || unicode.IsSpace(r) {
			return '_'
		}
		return r
	}, fold(category))
}

// LessonView is a lesson as clients see it.
type LessonView struct {
	LessonID     string            `json:"lesson_id"`
	StrategyName string            `json:"strategy_name"`
	Category     string            `json:"category"`
	Description  string            `json:"description"`
	Evidence     string            `json:"evidence"`
	Severity     Severity          `json:"severity" enum:"critical,high,medium,low"`
	Status       LessonStatus      `json:"status" enum:"standing,superseded"`
	Source       Source            `json:"source" doc:"How it came to be, such as written, diagnosis, iteration, import, trade, lift or pattern."`
	SourceID     string            `json:"source_id,omitempty" doc:"The trade that taught it, the ban that it lifted, or the run and hypothesis of its pattern."`
	Book         string            `json:"book,omitempty" doc:"The trade's book."`
	Bans         []string          `json:"bans,omitempty" doc:"Its bans that are in force."`
	MemberID     string            `json:"member_id"`
	ActorKind    op.ActorKind      `json:"actor_kind"`
	CreatedAt    time.Time         `json:"created_at"`
	Superseded   *SupersessionView `json:"superseded,omitempty"`
}

// SupersessionView says why a lesson no longer stands, and what took its place.
type SupersessionView struct {
	ReplacementID string    `json:"replacement_id"`
	Reason        string    `json:"reason"`
	MemberID      string    `json:"member_id"`
	At            time.Time `json:"at"`
}

func (l Lesson) view() LessonView {
	status := Standing
	if l.Superseded != nil {
		status = Superseded
	}
	return LessonView{
		LessonID: l.ID, StrategyName: l.Strategy, Category: l.Category, Description: l.Description, Evidence: l.Evidence,
		Severity: l.Severity, Status: status, Source: l.Origin.Source, SourceID: l.Origin.ID, Book: l.Origin.BookName,
		MemberID: l.MemberID, ActorKind: l.ActorKind, CreatedAt: l.CreatedAt, Superseded: (*SupersessionView)(l.Superseded),
	}
}
