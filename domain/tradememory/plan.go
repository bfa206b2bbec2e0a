package tradememory

import "github.com/ballast-desk/ballast/domain/plan"

// CreatedPlan is the reply of create_trading_plan.
type CreatedPlan struct {
	plan.Created
	Status  plan.Status `json:"status"`
	Message string      `json:"message"`
}

func createdPlan(_ plan.CreateInput, out plan.Created) CreatedPlan {
	return CreatedPlan{out, plan.Active, "The plan is armed. Call check_active_plans with the market's regime and ATR before each trade."}
}

// CheckedPlans is the reply of check_active_plans.
type CheckedPlans struct {
	ActiveCount int `json:"active_count" doc:"How many plans were armed when the check began."`
	plan.Checked
}

func checkedPlans(_ plan.CheckInput, out plan.Checked) CheckedPlans {
	return CheckedPlans{len(out.Triggered) + len(out.Pending), out}
}
