package source

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// Ruling is what people have decided about an entry. It is stored as JSON.
type Ruling struct {
	// Corrections are in the order that they were made.
	Corrections []Correction `json:"corrections,omitempty"`
	Voided      bool         `json:"voided,omitempty"`
	// Same is shared by two entries that are one trade, and Apart has the keys of entries that are other trades.
	Same  string   `json:"same,omitempty"`
	Apart []string `json:"apart,omitempty"`
	// Accepted means that the entry may stand alone without being listed.
	Accepted bool `json:"accepted,omitempty"`
	// Rejected means that the entry counts only once it is confirmed.
	Rejected bool `json:"rejected,omitempty"`
}

// Correction gives new values to some of the fields of [ledger.Facts], by their names.
type Correction struct {
	// ID sorts by age.
	ID     string                     `json:"id"`
	Fields map[string]json.RawMessage `json:"fields"`
}

// IsZero reports whether nothing was decided.
func (r Ruling) IsZero() bool {
	return len(r.Corrections)+len(r.Apart) == 0 && !r.Voided && !r.Accepted && !r.Rejected && r.Same == ""
}

// adopt takes on the corrections and the void of another entry that is the same trade.
func (r *Ruling) adopt(other Ruling) {
	r.Voided = r.Voided || other.Voided
	if len(other.Corrections) > 0 {
		all := slices.Concat(r.Corrections, other.Corrections)
		slices.SortStableFunc(all, func(a, b Correction) int { return cmp.Compare(a.ID, b.ID) })
		r.Corrections = slices.CompactFunc(all, func(a, b Correction) bool { return a.ID == b.ID })
	}
}

func newCorrection(id string, before, after ledger.Facts) Correction {
	// What follows from the stop is worked out again, so that it follows the broker's figures too.
	if before.Risk = after.Risk; after.Risk != nil {
		before.PnLR = after.PnLR
	}
	correction := Correction{ID: id, Fields: map[string]json.RawMessage{}}
	for _, name := range differingFields(&before, &after) {
		correction.Fields[name], _ = json.Marshal(reflect.ValueOf(after).FieldByName(name).Interface()) // facts are finite
	}
	return correction
}

// correct returns the facts as people have corrected them. It leaves the given ones as they are.
func (r Ruling) correct(reported *ledger.Facts) (*ledger.Facts, error) {
	if len(r.Corrections) == 0 {
		return reported, nil
	}
	facts := *reported
	for _, correction := range r.Corrections {
		for name, value := range correction.Fields {
			field := reflect.ValueOf(&facts).Elem().FieldByName(name)
			if !field.IsValid() {
				return nil, fmt.Errorf("correction %s names no fact: %q", correction.ID, name)
			}
			// Decoding would otherwise write through a pointer that the report shares.
			field.SetZero()
			if err := json.Unmarshal(value, field.Addr().Interface()); err != nil {
				return nil, fmt.Errorf("read %s of correction %s: %w", name, correction.ID, err)
			}
		}
	}
	facts.FollowStop()
	facts.KeepRisk(*reported)
	return &facts, nil
}

func sameFacts(a, b *ledger.Facts) bool { return a == b || len(differingFields(a, b)) == 0 }

// differingFields compares by value, so that 1.50 is 1.5 and a time's zone does not matter.
func differingFields(a, b *ledger.Facts) (names []string) {
	first, second := reflect.ValueOf(a).Elem(), reflect.ValueOf(b).Elem()
	for i := range first.NumField() {
		if !sameValue(reflect.Indirect(first.Field(i)), reflect.Indirect(second.Field(i))) {
			names = append(names, first.Type().Field(i).Name)
		}
	}
	return names
}

func sameValue(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() {
		return a.IsValid() == b.IsValid()
	}
	switch other := b.Addr().Interface(); value := a.Addr().Interface().(type) {
	case *decimal.Decimal:
		return value.Equal(*other.(*decimal.Decimal))
	case *time.Time:
		return value.UnixMicro() == other.(*time.Time).UnixMicro()
	case *[]string:
		return slices.Equal(*value, *other.(*[]string))
	default:
		return a.Equal(b)
	}
}
