package constitution

import (
	"context"
	"fmt"
	"net/http"

	"github.com/ballast-desk/ballast/domain/constitution/diagnosis"
	"github.com/ballast-desk/ballast/domain/op"
)

// DiagnosisInput is a report on one run of a strategy.
type DiagnosisInput struct {
	StrategyName string `json:"strategy_name"`
	Report       string `json:"diagnosis_report" maxLength:"200000" doc:"A backtest's report, as prose or tables, in English or Chinese. Only the lines that are quoted as evidence are stored."`
}

// Diagnosed is what a report taught.
type Diagnosed struct {
	Lessons []LessonView `json:"lessons" doc:"One for each finding, whether it is new or the team had it already."`
	New     int          `json:"new"`
	Message string       `json:"message"`
}

// AddFromDiagnosis turns a report's bad figures into lessons.
var AddFromDiagnosis = op.Define[DiagnosisInput, Diagnosed](op.Definition{
	Name: "add_lesson_from_diagnosis", Title: "Add lessons from a report",
	Description: "Read a backtest's report and add a lesson for a high drawdown, a high share of positions that ended worthless, or a negative return, quoting the line. A healthy report adds nothing.",
	Scope:       op.ScopeConstitution, Effect: op.Writes, Tool: true, Idempotent: true,
	Method: http.MethodPost, Path: "/diagnoses",
})

const drawdownCategory = "drawdown"

var categoryOf = map[diagnosis.Kind]string{
	diagnosis.Drawdown: drawdownCategory, diagnosis.ZeroRate: "selection", diagnosis.NegativeReturn: "negative_return",
}

func (s *Service) addFromDiagnosis(ctx context.Context, call *op.Call, in DiagnosisInput) (out Diagnosed, err error) {
	var lessons []Lesson
	for _, finding := range diagnosis.Read(in.Report) {
		learnt, err := s.Learn(ctx, call, Draft{
			Strategy: in.StrategyName, Category: categoryOf[finding.Kind], Description: finding.Description() + ".", Evidence: finding.Quote,
			Severity: Severity(finding.Severity), Origin: Origin{Source: FromDiagnosis},
		})
		if err != nil {
			return Diagnosed{}, err
		}
		lessons = append(lessons, learnt.Lesson)
		if !learnt.Duplicate {
			out.New++
		}
	}
	out.Message = fmt.Sprintf("%s, %d new. Check each against its evidence.", op.Plural(len(lessons), "finding"), out.New)
	if len(lessons) == 0 {
		out.Message = fmt.Sprintf("Nothing was added: no drawdown of %g%% or more, zero rate of %g%% or more, or negative return was recognised. If the report shows one, call add_lesson.",
			100*diagnosis.HighDrawdown, 100*diagnosis.HighZeroRate)
	}
	out.Lessons, err = s.viewsOf(ctx, lessons)
	return out, err
}
