// Package route decides what a person's message asks for.
//
// A route is only an action. An order and a confirmation are passed on as the
// person typed them, so neither these rules nor a model can supply a number or the phrase.
package route

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/pause/paper"
	"github.com/ballast-desk/ballast/domain/pause/sentence"
)

// Action is what to do with a message.
type Action string

// The actions.
const (
	Order     Action = "order"
	Confirm   Action = "confirm"
	Abandon   Action = "abandon"
	Preflight Action = "preflight"
	Cooldown  Action = "cooldown"
	Review    Action = "review"
	List      Action = "list"
	Quote     Action = "quote"
	Help      Action = "help"
)

const (
	// it is the order under discussion.
	it   = `( (it|that|this|((the|my|this|that) )?(last |latest )?(paper )?(order|intent|trade|decision)))?`
	show = `((show|list|get|give|tell)( me)? )?`
	wait = `(the |my )?(cool ?down|timer|wait|pause)`
)

// commands each match a whole message, so that a "don't" or an "if" around one is never dropped.
var commands = []struct {
	action Action
	form   *regexp.Regexp
}{
	{Confirm, whole(`(yes )?(i )?(confirm|submit|execute|place|send|fill|approve)`+it+`( anyway)?`, `yes|(yes )?(go ahead|proceed|(do|buy|sell) it( anyway)?)`)},
	{Abandon, whole(`(no )?(abandon|cancel|drop|scrap|forget|discard|withdraw)`+it, `never ?mind|i changed my mind`)},
	{Preflight, whole(`((re ?)?run )?(the |a )?preflight( again)?`, `(re ?)?check`+it+`( again)?`)},
	{Cooldown, whole(`(start|restart|skip|shorten|end) ` + wait)},
	{Review, whole(show+`(a |the )?(review|explain|recap)`+it, `what happened|why|why (was|is)`+it+` (held|rejected|blocked)`)},
	{List, whole(show+`(my |the )?(recent |open )?(intents|orders|status|history)`, `how (long|much longer|much time)( is)?( left)?|time left`, wait)},
	{Quote, whole(show+`(whats |what is )?(a |the )?(quote|price)( of| for| on)?( \S+)?`, `\S+ (quote|price)|how much is \S+`)},
	{Help, whole(`help|hi|hello|what can (you|i) (do|say)`)},
}

func whole(forms ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(forms, "|") + `)$`)
}

var (
	courtesies = []string{"please", "pls", "ok", "okay", "just", "now", "thanks"}
	// tradeWords mark a message that the order parser has a better question for than the help has.
	tradeWords = []string{
		"buy", "buying", "bought", "sell", "selling", "sold", "long", "short", "purchase", "acquire", "invest", "put", "spend", "allocate",
		"close", "exit", "cover", "dump", "liquidate", "flatten", "shares", "portfolio",
	}
)

// ByRules routes a message about a book of the currency. If it is not sure, the action is its best guess.
func ByRules(message, currency string) (action Action, sure bool) {
	if _, question := sentence.Parse(message, currency); question == nil {
		return Order, true
	}
	plain := slices.DeleteFunc(words(strings.ToLower(message)), func(word string) bool { return slices.Contains(courtesies, word) })
	for _, command := range commands {
		// "Cancel it?" is a question, and must change nothing.
		wonders := strings.Contains(message, "?") && slices.Contains([]Action{Confirm, Abandon}, command.action)
		if !wonders && command.form.MatchString(strings.Join(plain, " ")) {
			return command.action, true
		}
	}
	if slices.ContainsFunc(plain, func(word string) bool { return slices.Contains(tradeWords, word) || paper.Familiar(word) }) {
		return Order, false
	}
	return Help, false
}

// AsksForLast reports whether a message is about the person's last decision, wherever they made it, and not about the order under discussion.
func AsksForLast(message string) bool {
	return slices.ContainsFunc(words(strings.ToLower(message)), func(word string) bool {
		return slices.Contains([]string{"last", "latest", "recent", "just"}, word)
	})
}

// Symbol is the one symbol that a message names, as it was typed: a familiar name, else a ticker in capitals.
func Symbol(message string) (symbol string, ok bool) {
	for _, names := range []func(string) bool{paper.Familiar, isTicker} {
		found := slices.DeleteFunc(words(message), func(word string) bool { return !names(word) })
		if len(found) == 1 {
			return found[0], true
		} else if len(found) > 1 {
			break
		}
	}
	return "", false
}

func isTicker(word string) bool {
	_, ok := instrument.Spoken(word)
	capitals := word != "I" && !strings.ContainsFunc(word, unicode.IsLower)
	return ok && strings.ContainsFunc(word, unicode.IsLetter) && (capitals || strings.HasPrefix(word, "$"))
}

var apostrophes = strings.NewReplacer("'", "", "’", "")

// words drops the punctuation around each word, and keeps that within one, as in BRK.B.
func words(message string) []string {
	var all []string
	for field := range strings.FieldsSeq(apostrophes.Replace(message)) {
		if word := strings.TrimFunc(field, unicode.IsPunct); word != "" {
			all = append(all, word)
		}
	}
	return all
}
