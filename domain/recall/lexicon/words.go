package lexicon

import (
	"cmp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// unspaced scripts do not mark where a word ends, or join particles to it.
var unspaced = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}

// stopWords say nothing, and are dropped.
var stopWords = setOf(`a an the and or but of to at by as is are was were be been being am it its this that these those i me my we our you your he she
	his her they them their s t d ll re ve m has have had having do does did will would could should can may might there here then than so if with from
	which who what when where how about just very also again`)

// particles mean nothing alone, but can be part of a term, as in "risk off". A word whose stem is listed is also a particle.
var particles = setOf(`in on for up down out off over under into onto above below before after while no not all too more most some any through back
	now today still get got go went one tomorrow tonight yesterday later soon due next last ahead around near want look think thought like seem keep
	feel felt come came make made take way thing lot well good really maybe perhaps possibl probabl`)

// framing has the stems of everyday words that frame a question but say little of its topic. Without this list, those that are rare in
// trades would get a high weight.
var framing = sync.OnceValue(func() map[string]bool {
	return setOf(strings.Join(split(`worried worry concerned wondering considering tempted planning expecting expect hear hearing talk chance risk fear
		likely looming coming upcoming happen happening going getting starting trying need sure bit quite pretty little lately currently right
		trade trading market price position setup stock share name company time minute hour day week month year morning afternoon evening event situation
		big small large huge major high low higher lower new old long short run buy sell hold enter entry exit add stay keep take put join follow own
		ok okay fine safe safely sensible wise worth right best better bad idea advice help trust try use show see say said tell ask know mean matter
		begin start end finish turn move moving bet play people someone everyone anyone something anything nothing everything other another same
		much many few less least only even ever never always often already almost yet enough rather instead because since until though although whether
		why without against between during within across along cannot each every both either such kind sort part point level number data report result
		early late first second recent current usual normal possible real hard easy quick strong weak cheap great signal gain loss money profit`), " "))
})

// unstemmed words would share a stem with another that means something else in a market: "earnings" with "earn".
var unstemmed = setOf(`earnings funding offering listing fixing housing opening closing futures securities shipping placing forcing hoping
	easing halving fed yields consolidation promoted speaking fired grounded pinned extended seconds rating ratings`)

// irregular has the forms of common verbs that no stemmer can undo.
var irregular = map[string]string{
	"bought": "buy", "sold": "sell", "broke": "break", "broken": "break", "fell": "fall", "fallen": "fall", "rose": "rise", "risen": "rise",
	"ran": "run", "held": "hold", "lost": "lose", "took": "take", "taken": "take", "gave": "give", "given": "give", "caught": "catch",
	"froze": "freeze", "frozen": "freeze", "blew": "blow", "blown": "blow", "swept": "sweep", "sank": "sink", "sunk": "sink", "slid": "slide",
	"spoke": "speak", "stole": "steal", "stolen": "steal", "shook": "shake", "shaken": "shake", "fought": "fight", "paid": "pay", "sent": "send",
	"slept": "sleep", "withdrew": "withdraw", "withdrawn": "withdraw", "forgot": "forget", "forgotten": "forget", "grew": "grow", "shrank": "shrink", "added": "add", "adding": "add",
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

const (
	// stemsKept covers a trader's vocabulary. Stemming would otherwise be most of the cost of reading a book.
	stemsKept = 20_000
	// longestWord is in bytes. What is longer is no English, and is left as it is.
	longestWord = 30
)

// stemmer remembers the stem of each word, which is empty for a stop word.
type stemmer map[string]string

var stemmers = sync.Pool{New: func() any { return stemmer{} }}

func (s stemmer) stem(word string) string {
	if len(word) > longestWord {
		return word
	}
	stem, known := s[word]
	if known {
		return stem
	}
	switch word = strings.Clone(word); {
	case stopWords[word]:
	case unstemmed[word] || particles[word]:
		stem = word
	default:
		env := snowballstem.NewEnv(cmp.Or(irregular[word], word))
		english.Stem(env)
		stem = env.Current()
	}
	if len(s) == stemsKept {
		clear(s)
	}
	s[word] = stem
	return stem
}

// pause stands in a list of words where punctuation does, so that no term is read across it.
const pause = ""

// fold gives a text one case, and one form of each character.
func fold(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return cases.Fold().String(norm.NFKC.String(text))
		}
	}
	return strings.ToLower(text)
}

// split gives a text's stems in order.
func split(text string) []string {
	stems := stemmers.Get().(stemmer)
	defer stemmers.Put(stems)
	text = fold(text)
	words, from, inUnspaced := make([]string, 0, len(text)/4), 0, false
	flush := func(to int) {
		if run := text[from:to]; inUnspaced && utf8.RuneCountInString(run) > 1 {
			words = appendPairs(words, []rune(run))
		} else if run != "" {
			if stem := stems.stem(run); stem != "" {
				words = append(words, stem)
			}
		}
		from = to
	}
	for i, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsNumber(r) && (r < utf8.RuneSelf || !unicode.IsMark(r)) {
			flush(i)
			_, size := utf8.DecodeRuneInString(text[i:])
			if from += size; strings.ContainsRune(",;:.!?\n", r) && !withinNumber(text, i) {
				words = append(words, pause)
			}
		} else if is := r > unicode.MaxLatin1 && (r == 'ー' || unicode.In(r, unspaced...)); is != inUnspaced {
			flush(i)
			inUnspaced = is
		}
	}
	flush(len(text))
	return words
}

// withinNumber reports whether the byte at i has a digit on each side, as in 4.5 or 10:30.
func withinNumber(text string, i int) bool {
	return i > 0 && i+1 < len(text) && text[i] != '\n' && unicode.IsDigit(rune(text[i-1])) && unicode.IsDigit(rune(text[i+1]))
}

// appendPairs splits a run of an unspaced script. Each pair of neighbouring characters is a word, and so is each Han character, which has a meaning alone.
func appendPairs(words []string, run []rune) []string {
	for i := range len(run) - 1 {
		words = append(words, string(run[i:i+2]))
	}
	for _, r := range run {
		if unicode.Is(unicode.Han, r) {
			words = append(words, string(r))
		}
	}
	return words
}

func isHanCharacter(word string) bool {
	r, size := utf8.DecodeRuneInString(word)
	return size == len(word) && unicode.Is(unicode.Han, r)
}

func saysSomething(word string) bool { return word != pause && !particles[word] }
