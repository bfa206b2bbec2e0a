package risk

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/preview"
)

// previewField is sent by the button that asks for a preview in place of a save.
const previewField = "_preview"

// policyView is what the Policy page shows.
type policyView struct {
	risk.CurrentPolicy
	form    *ui.Form
	presets []risk.Preset
	// chosen are the presets that the address names, whose values the form holds.
	chosen  []risk.Preset
	preview *preview.Preview
	history risk.PolicyHistory
	members parts.Roster
}

func showPolicy(v *web.Visit) error { return renderPolicy(v, nil) }

func renderPolicy(v *web.Visit, previewed *preview.Preview) (err error) {
	p := policyView{preview: previewed}
	if p.CurrentPolicy, err = web.Call(v, risk.GetPolicy, v.InBook()); err != nil {
		return err
	}
	if p.history, err = web.Call(v, risk.ListPolicyVersions, risk.VersionsInput{InBook: v.InBook(), Paging: v.Paging()}); err != nil {
		return err
	}
	if p.members, err = parts.LoadRoster(v); err != nil {
		return err
	}
	presets, err := web.Call(v, risk.ListPresets, v.InBook())
	if err != nil {
		return err
	}
	p.presets = presets.Presets
	p.form = v.EditForm(v.URL("/policy"), settingValues(p.Settings))
	p.form.Values.Set("version", strconv.Itoa(p.Version))
	for _, preset := range p.presets {
		if v.Query(preset.Kind) == preset.Name {
			p.chosen = append(p.chosen, preset)
			maps.Copy(p.form.Values, settingValues(preset.Settings))
		}
	}
	return v.Render("Policy", policyPage(v, p))
}

func (p policyView) presetOptions(kind string) []ui.Option {
	var options []ui.Option
	for _, preset := range p.presets {
		if preset.Kind == kind {
			options = append(options, ui.Option{Value: preset.Name, Label: preset.Title})
		}
	}
	return ui.OrAny("As it is", options)
}

func setPolicy(v *web.Visit) error {
	policy, err := web.Call(v, risk.GetPolicy, v.InBook())
	if err != nil {
		return err
	}
	stored, typed := settingValues(policy.Settings), v.Request().PostForm
	joinPairs(typed)
	if typed.Has(previewField) {
		previewed, err := web.SubmitEdit(v, preview.PreviewPolicy, stored, emptySetting)
		if err != nil {
			return v.Refuse(err, showPolicy)
		}
		return renderPolicy(v, &previewed)
	}
	result, err := web.SubmitEdit(v, risk.SetPolicy, stored, emptySetting)
	if op.Is(err, op.Conflict) && op.AsError(err).Field == "" {
		err = op.Errorf(op.Conflict, "the policy was changed while you were editing, so nothing was saved. The form now has that change as well as yours: check it, and save again")
	}
	if err != nil {
		return v.Refuse(err, showPolicy)
	}
	return v.Done(v.URL("/policy"), result.Message)
}

// emptySetting changes the arguments so that they clear a setting. It returns false if the setting needs a value.
func emptySetting(arguments url.Values, name string) bool {
	switch {
	case slices.Contains(listSettings, name):
		arguments.Set(name, "[]")
	case slices.Contains(optionalSettings, name):
		arguments.Add("unset", name)
	default:
		return name[0] == '_'
	}
	return true
}

func describePolicyChange(change risk.Change) string {
	s := settingNamed(change.Field)
	word := func(value string) string {
		if words := s.describe(value); words != value {
			return strings.ToLower(words)
		}
		return value
	}
	return cmp.Or(s.Label, format.Words(change.Field)) + ": " + word(change.From) + " → " + word(change.To)
}
