package instrument

import (
	"cmp"

	"github.com/shopspring/decimal"
)

// Catalog is what people have said about one book's symbols. A nil Catalog is empty.
// It is shared between calls, so it is never changed in place.
type Catalog struct {
	// ID is new with each change, so that what was derived from another catalog can be told apart.
	ID string `json:"id"`
	// Aliases maps the name that [Of] gives a symbol to the name of the instrument that it stands for. No alias leads to another.
	Aliases map[string]string `json:"aliases,omitempty"`
	// Terms are kept by name. Those of a future's root, such as /ZC, hold for each of its months.
	Terms map[string]Terms `json:"terms,omitempty"`
}

// Terms replace what a symbol implies. A zero field leaves that term as it is.
type Terms struct {
	Kind       Kind            `json:"kind,omitzero"`
	Underlying string          `json:"underlying,omitzero"`
	Multiplier decimal.Decimal `json:"multiplier,omitzero"`
	Inverse    *bool           `json:"inverse,omitzero"`
	Currency   string          `json:"currency,omitzero"`
}

// Of is [Of] with the catalog's aliases and terms.
func (c *Catalog) Of(symbol string) Instrument {
	found := Of(symbol)
	if c == nil {
		return found
	}
	if name, ok := c.Aliases[found.Name]; ok {
		found = Of(name)
	}
	if found.Kind == Future && found.Root != "" {
		found = c.Terms["/"+found.Root].apply(found)
	}
	found = c.Terms[found.Name].apply(found)
	if name, ok := c.Aliases[found.Underlying]; ok {
		found.Underlying = Of(name).Underlying
	}
	return found
}

func (t Terms) apply(i Instrument) Instrument {
	i.Kind, i.Underlying, i.Currency = cmp.Or(t.Kind, i.Kind), cmp.Or(t.Underlying, i.Underlying), cmp.Or(t.Currency, i.Currency)
	if t.Inverse != nil {
		i.Inverse = *t.Inverse
	}
	if t.Multiplier.IsPositive() {
		i.Multiplier, i.InLots = t.Multiplier, false
	}
	return i
}
