package operations

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"gotest.tools/v3/golden"

	"github.com/ballast-desk/ballast/api"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/op/schema"
	"github.com/ballast-desk/ballast/e2e/apptest"
)

const referenceHead = "# Tools and routes\n\n" +
	"Generated from the operations' definitions by `go test ./e2e/operations -run Reference -update`; do not edit.\n" +
	"[The API](api.md) covers tokens, errors, retries and paging. `/openapi.json` has every type in full.\n\n" +
	"Text is at most %d characters, and a list at most %d items, unless its row says otherwise.\n"

func TestReferenceIsCurrent(t *testing.T) {
	t.Parallel()
	var page strings.Builder
	fmt.Fprintf(&page, referenceHead, op.DefaultMaxLength, op.DefaultMaxItems)
	definitions := apptest.New(t).Runner.Definitions()

	page.WriteString("\n## MCP tools\n")
	for _, d := range definitions {
		if d.Tool {
			writeTool(&page, d)
		}
	}
	page.WriteString("\n## REST only\n\n| Operation | Route | Who | What it does |\n|---|---|---|---|\n")
	for _, d := range definitions {
		if !d.Tool {
			fmt.Fprintf(&page, "| `%s` | `%s %s` | %s | %s |\n", d.Name, d.Method, api.Route(d), callers(d), cell(d.Description))
		}
	}
	golden.Assert(t, page.String(), "../../../docs/reference/tools.md")
}

func writeTool(page *strings.Builder, d *op.Definition) {
	fmt.Fprintf(page, "\n### %s\n\n%s\n\n`%s %s` · %s\n\n| Argument | Type | Meaning |\n|---|---|---|\n", d.Name, d.Description, d.Method, api.Route(d), callers(d))
	input := schema.Input(d)
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(input.Properties)), func(name string) bool { return slices.Contains(input.Required, name) })
	for _, name := range slices.Concat(input.Required, optional) {
		property := input.Properties[name]
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", name, constraints(property, slices.Contains(input.Required, name)), cell(property.Description))
	}
	fmt.Fprintf(page, "\nResult: `%s`\n", strings.Join(slices.Sorted(maps.Keys(schema.Output(d).Properties)), "`, `"))
}

func callers(d *op.Definition) string {
	switch {
	case d.Audience == op.Anyone:
		return "anyone"
	case d.Audience == op.SignedIn:
		return "a person"
	case d.PersonOnly:
		return fmt.Sprintf("a person, %s or above", d.LeastRole())
	case d.Effect == op.Writes:
		return fmt.Sprintf("scope `%s`, not read-only", d.Scope)
	default:
		return fmt.Sprintf("scope `%s`", d.Scope)
	}
}

func constraints(s *huma.Schema, required bool) string {
	parts := []string{s.Type}
	if s.Items != nil {
		parts[0] = "list of " + s.Items.Type
	}
	if required {
		parts = append(parts, "required")
	}
	if s.Default != nil {
		parts = append(parts, fmt.Sprintf("default %v", reflect.Indirect(reflect.ValueOf(s.Default))))
	}
	if s.MaxItems != nil {
		parts = append(parts, fmt.Sprintf("up to %d items", *s.MaxItems))
	}
	if s.Items != nil {
		s = s.Items
	}
	if s.Enum != nil {
		parts = append(parts, "one of "+strings.Trim(fmt.Sprint(s.Enum), "[]"))
	}
	for _, bound := range []struct {
		sign  string
		value *float64
	}{{">", s.ExclusiveMinimum}, {"≥", s.Minimum}, {"≤", s.Maximum}} {
		if bound.value != nil {
			parts = append(parts, fmt.Sprintf("%s %v", bound.sign, *bound.value))
		}
	}
	if s.MaxLength != nil {
		parts = append(parts, fmt.Sprintf("up to %d characters", *s.MaxLength))
	}
	return strings.Join(parts, "; ")
}

func cell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }
