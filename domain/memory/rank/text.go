package rank

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// unspaced scripts do not mark where a word ends, or join particles to it.
var unspaced = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}

// terms counts a text's words, taking each pair of neighbouring characters as a word in unspaced scripts.
// A Han character has a meaning alone, so it is a word as well.
func terms(text string) map[string]int {
	counts := map[string]int{}
	var run []rune
	var pairs bool
	flush := func() {
		if pairs && len(run) > 1 {
			for i := range len(run) - 1 {
				counts[string(run[i:i+2])]++
			}
			for _, r := range run {
				if unicode.Is(unicode.Han, r) {
					counts[string(r)]++
				}
			}
		} else if len(run) > 0 {
			counts[string(run)]++
		}
		run = run[:0]
	}
	for _, r := range cases.Fold().String(norm.NFKC.String(text)) {
		if !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) {
			flush()
			continue
		}
		if is := r > unicode.MaxLatin1 && (r == 'ー' || unicode.In(r, unspaced...)); is != pairs {
			flush()
			pairs = is
		}
		run = append(run, r)
	}
	flush()
	return counts
}

// smallWeights spares the scan a logarithm for each repeated word.
var smallWeights = [...]float64{1: 1, 1 + math.Ln2, 1 + math.Log(3), 1 + math.Log(4)}

func termWeight(count int) float64 {
	if count < len(smallWeights) {
		return smallWeights[count]
	}
	return 1 + math.Log(float64(count))
}

// postings lists the rows that hold a term, as varints: the gap from the row before, then the count.
type postings struct {
	data       []byte
	last, rows int
}

func (p *postings) each(visit func(slot, count int)) {
	slot := 0
	for data := p.data; len(data) > 0; {
		gap, n := binary.Uvarint(data)
		count, m := binary.Uvarint(data[n:])
		slot, data = slot+int(gap), data[n+m:]
		visit(slot, int(count))
	}
}

// post adds a row's words. It returns the inverse length of the row's vector, and the bytes that were added.
func (s *shelf) post(slot int, text string) (scale float64, size int) {
	counts := terms(text)
	weights := make([]float64, 0, len(counts))
	for term, count := range counts {
		p := s.words[term]
		if p == nil {
			p = &postings{}
			s.words[strings.Clone(term)] = p
			size += termBytes + len(term)
		}
		size -= cap(p.data)
		p.data = binary.AppendUvarint(binary.AppendUvarint(p.data, uint64(slot-p.last)), uint64(count))
		p.last, p.rows = slot, p.rows+1
		size += cap(p.data)
		weights = append(weights, termWeight(count))
	}
	slices.Sort(weights) // equal texts must get equal scales, to the last bit
	squares := 0.0
	for _, weight := range weights {
		squares += weight * weight
	}
	return 1 / math.Sqrt(max(squares, 1)), size
}

// match adds to dots each visible row's product with the query's vector, and returns that
// vector's inverse length, or 0 if it has no words. Only the query is weighted by rarity (SMART lnc.ltc).
func (s *shelf) match(text string, visible []bool, n int, dots []float64) float64 {
	counts := terms(text)
	squares := 0.0
	for _, term := range slices.Sorted(maps.Keys(counts)) {
		p, holders := s.words[term], 0
		if p == nil {
			p = &postings{}
		}
		if n == len(visible) {
			holders = p.rows
		} else {
			p.each(func(slot, _ int) {
				if visible[slot] {
					holders++
				}
			})
		}
		weight := termWeight(counts[term]) * math.Log(float64(n+1)/(float64(holders)+0.5))
		squares += weight * weight
		p.each(func(slot, count int) { dots[slot] += weight * termWeight(count) })
	}
	if squares == 0 {
		return 0
	}
	return 1 / math.Sqrt(squares)
}
