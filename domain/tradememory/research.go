package tradememory

import (
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/validation"
)

// DiscoverInput is the input of evolution_discover_patterns.
type DiscoverInput struct {
	lab.DiscoverInput
	Temperature *float64 `json:"temperature,omitempty" default:"0.7" minimum:"0" maximum:"2" doc:"Accepted and unused: current models take none."`
}

// Discovered is the reply of evolution_discover_patterns.
type Discovered struct {
	lab.Discovered
	Count int `json:"count"`
}

func discovered(_ lab.DiscoverInput, out lab.Discovered) Discovered {
	return Discovered{out, len(out.Patterns)}
}

// Validated is the reply of validate_strategy.
type Validated struct {
	validation.Result
	Tests struct {
		validation.Tests
		CPCV struct {
			validation.FoldsTest
			*Windows
		} `json:"cpcv"`
	} `json:"tests"`
}

// Windows are settings of a cross-validation that trains a model. They are absent when there are no folds.
type Windows struct {
	PurgeWindow   int `json:"purge_window" required:"false" doc:"0, as is embargo_window: nothing is trained."`
	EmbargoWindow int `json:"embargo_window" required:"false"`
}

func validated[In any](_ In, out validation.Result) Validated {
	reply := Validated{Result: out}
	reply.Tests.Tests, reply.Tests.CPCV.FoldsTest = out.Tests, out.Tests.CPCV
	if out.Tests.CPCV.FoldStats != nil {
		reply.Tests.CPCV.Windows = &Windows{}
	}
	return reply
}
