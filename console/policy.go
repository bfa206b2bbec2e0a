package console

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/domain/gate/pause"
)

var policyLabels = map[string]string{
	"max_position_pct": "One order, %", "max_symbol_pct": "One symbol, %", "max_exposure_pct": "All positions, %",
	"require_stop": "Stop", "max_orders_per_day": "Orders a day", "cooling_list": "Cooling list",
}

func showPolicy(v *visit) error {
	policy, err := call(v, pause.GetPolicy, v.inBook())
	if err != nil {
		return err
	}
	history, err := call(v, pause.ListPolicyVersions, pause.PageInput{InBook: v.inBook(), Paging: v.paging()})
	if err != nil {
		return err
	}
	members, err := v.roster()
	if err != nil {
		return err
	}
	form := v.form(v.url("/policy"),
		"version", strconv.Itoa(policy.Version), "max_position_pct", policy.MaxPositionPct.String(), "max_symbol_pct", policy.MaxSymbolPct.String(),
		"max_exposure_pct", policy.MaxExposurePct.String(), "require_stop", strconv.FormatBool(policy.RequireStop),
		"max_orders_per_day", strconv.Itoa(policy.MaxOrdersPerDay), "cooling_list", strings.Join(policy.CoolingList, ", "))
	return v.render("Policy", policyPage(v, policy, form, history, members))
}

func setPolicy(v *visit) error {
	// To the operation a blank list is one left as it is; here it was emptied.
	form := v.request().PostForm
	emptied := form.Has("cooling_list") && strings.TrimSpace(form.Get("cooling_list")) == ""
	if emptied {
		form.Set("cooling_list", "[]")
	}
	result, err := submit(v, pause.SetPolicy)
	if err == nil {
		return v.done(v.url("/policy"), result.Message)
	}
	if emptied {
		form.Del("cooling_list")
	}
	return v.refuse(err, showPolicy)
}

func describePolicyChange(change pause.PolicyChange) string {
	word := func(value string) string {
		return cmp.Or(map[string]string{"true": "required", "false": "optional", "": "empty"}[value], value)
	}
	return cmp.Or(policyLabels[change.Field], format.Words(change.Field)) + ": " + word(change.From) + " → " + word(change.To)
}
