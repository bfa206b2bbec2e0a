package recall

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall/lexicon"
)

// Every recall reads a team's synonyms, so they are kept few and short.
const mostSets, mostTerms, longestTerm = 200, 12, 60

// The types of the thesaurus's events, whose subject is the set's id.
const (
	SynonymsAdded   = "synonyms.added"
	SynonymsRemoved = "synonyms.removed"
)

// SynonymsValue is the value of both events.
type SynonymsValue struct {
	Terms []string `json:"terms"`
}

// Synonyms are terms that mean the same to a team.
type Synonyms struct {
	ID    string   `json:"synonyms_id"`
	Terms []string `json:"terms"`
}

// SynonymStore keeps the open transaction's team's synonyms.
type SynonymStore interface {
	// Synonyms queues a reading of all sets, the oldest first, and returns the function that waits for it.
	Synonyms(ctx context.Context) func() ([]Synonyms, error)
	AddSynonyms(ctx context.Context, set Synonyms) error
	RemoveSynonyms(ctx context.Context, id string) error
}

// GetThesaurus lists the terms that recall takes for one another.
var GetThesaurus = op.Define[struct{}, Thesaurus](op.Definition{
	Name: "get_thesaurus", Title: "Get the thesaurus", Description: "The terms that recall takes for one another: the team's own, and those built in.",
	Scope: op.ScopeMemory, Method: http.MethodGet, Path: "/thesaurus",
})

// Thesaurus is the output of [GetThesaurus].
type Thesaurus struct {
	Synonyms []Synonyms `json:"synonyms" doc:"The team's own, the oldest first."`
	BuiltIn  []Subject  `json:"built_in"`
}

// Subject is an entry of the built-in thesaurus.
type Subject struct {
	Terms []string `json:"terms" doc:"The first is the subject's name."`
	Wider string   `json:"wider,omitempty" doc:"The subject that this is a kind of."`
	Event bool     `json:"event" doc:"Another instrument's loss on an event can be a warning."`
}

// AddSynonyms extends the thesaurus.
var AddSynonyms = op.Define[SynonymsInput, Synonyms](op.Definition{
	Name: "add_synonyms", Title: "Add synonyms",
	Description: "Tell recall that some terms mean the same, in all of the team's books and for trades old and new. Include a built-in term to extend its subject.",
	Effect:      op.Writes, PersonOnly: true, Idempotent: true, Method: http.MethodPost, Path: "/thesaurus", Status: http.StatusCreated,
})

// SynonymsInput is the input of [AddSynonyms].
type SynonymsInput struct {
	Terms []string `json:"terms" maxItems:"12" doc:"From 2 to 12 words or phrases, each of up to 60 characters. Commas separate terms too."`
}

// RemoveSynonyms takes a set out of the thesaurus.
var RemoveSynonyms = op.Define[SynonymsRef, struct{}](op.Definition{
	Name: "remove_synonyms", Title: "Remove synonyms", Description: "Remove one of the team's sets of synonyms.",
	Effect: op.Writes, PersonOnly: true, Destructive: true, AllowedWhenFull: true,
	Method: http.MethodDelete, Path: "/thesaurus/{synonyms_id}", Status: http.StatusNoContent,
})

// SynonymsRef names a set.
type SynonymsRef struct {
	ID string `json:"synonyms_id" doc:"From get_thesaurus."`
}

func (s *Service) getThesaurus(ctx context.Context, _ *op.Call, _ struct{}) (out Thesaurus, err error) {
	for _, subject := range lexicon.Subjects() {
		entry := Subject{Terms: subject.Terms, Event: subject.Event}
		if subject.Wider != nil {
			entry.Wider = subject.Wider.Terms[0]
		}
		out.BuiltIn = append(out.BuiltIn, entry)
	}
	out.Synonyms, err = s.store.Synonyms(ctx)()
	return out, err
}

func (in SynonymsInput) terms() (terms []string, err error) {
	for term := range strings.SplitSeq(strings.Join(in.Terms, ","), ",") {
		switch term = strings.Join(strings.Fields(term), " "); {
		case term == "" || slices.ContainsFunc(terms, func(known string) bool { return strings.EqualFold(known, term) }):
		case len(terms) == mostTerms:
			return nil, op.Invalid("terms", "may be %d at most", mostTerms)
		case utf8.RuneCountInString(term) > longestTerm:
			return nil, op.Invalid("terms", "may each have %d characters at most; %q has more", longestTerm, op.Clip(term, longestTerm))
		case len(lexicon.Form(term)) == 0:
			return nil, op.Invalid("terms", "must each have a word that recall searches for; %q has none", term)
		default:
			terms = append(terms, term)
		}
	}
	if len(terms) < 2 {
		return nil, op.Invalid("terms", "must be two or more that mean the same, with commas between them")
	}
	return terms, nil
}

// addSynonyms returns the existing set, and adds nothing, if the team already has the same one.
func (s *Service) addSynonyms(ctx context.Context, call *op.Call, in SynonymsInput) (Synonyms, error) {
	terms, err := in.terms()
	if err != nil {
		return Synonyms{}, err
	}
	sets, err := s.store.Synonyms(ctx)()
	if err != nil {
		return Synonyms{}, err
	}
	if i := slices.IndexFunc(sets, func(set Synonyms) bool { return slices.EqualFunc(set.Terms, terms, strings.EqualFold) }); i >= 0 {
		return sets[i], nil
	}
	if len(sets) >= mostSets {
		return Synonyms{}, op.Errorf(op.Conflict, "a team may have %d sets of synonyms: remove one first", mostSets)
	}
	set := Synonyms{op.NewID("synonyms"), terms}
	call.Record(op.Event{Type: SynonymsAdded, SubjectID: set.ID, Value: SynonymsValue{terms}})
	return set, s.store.AddSynonyms(ctx, set)
}

func (s *Service) removeSynonyms(ctx context.Context, call *op.Call, in SynonymsRef) (struct{}, error) {
	sets, err := s.store.Synonyms(ctx)()
	if err != nil {
		return struct{}{}, err
	}
	i := slices.IndexFunc(sets, func(set Synonyms) bool { return set.ID == in.ID })
	if i < 0 {
		return struct{}{}, op.Errorf(op.NotFound, "the team has no synonyms %q", in.ID)
	}
	call.Record(op.Event{Type: SynonymsRemoved, SubjectID: in.ID, Value: SynonymsValue{sets[i].Terms}})
	return struct{}{}, s.store.RemoveSynonyms(ctx, in.ID)
}
