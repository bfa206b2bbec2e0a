package source

import (
	"slices"
	"sort"
)

// matchParts matches a position that one side tells of whole with the parts that the other side closed it in.
func (s *sides) matchParts() {
	for _, whole := range s.followers {
		if parts := whole.partsAmong(s.leaders); parts != nil && !improvesOn(parts, []*likeness{whole}) {
			join(parts, []*likeness{whole})
		}
	}
	for _, whole := range s.leaders {
		if parts := whole.partsAmong(s.followers); parts != nil && !improvesOn([]*likeness{whole}, parts) {
			join([]*likeness{whole}, parts)
		}
	}
}

// partsAmong returns the free trades that add up to the whole, in closing order, or nil. The last of them closes when it does.
func (whole *likeness) partsAmong(others []*likeness) []*likeness {
	if whole.taken || whole.size == 0 || !whole.priced() {
		return nil
	}
	end := sort.Search(len(others), func(i int) bool { return others[i].closed.After(whole.when.To) })
	for i := end - 1; i >= max(end-neighbours, 0); i-- {
		last := others[i]
		if !whole.mayHold(last) || !whole.when.overlaps(last.when) {
			continue
		}
		before := others[max(i-maxSearch, 0) : i+1]
		// Parts name their position, or share an entry. Failing that, they are the trades just before the last.
		for _, belongs := range []func(*likeness) bool{
			func(part *likeness) bool { return last.position != "" && part.position == last.position },
			func(part *likeness) bool { return part.opening == last.opening && part.opened.Equal(last.opened) },
			func(*likeness) bool { return true },
		} {
			if parts := whole.gather(before, belongs); parts != nil {
				return parts
			}
		}
	}
	return nil
}

func (whole *likeness) mayHold(part *likeness) bool {
	return !part.taken && part.size > 0 && part.size < whole.size && whole.mayBe(part)
}

// gather takes candidates from the end until they have the whole's size, and returns them if they have its prices too.
func (whole *likeness) gather(candidates []*likeness, belongs func(*likeness) bool) (parts []*likeness) {
	if !belongs(candidates[len(candidates)-1]) {
		return nil
	}
	earliest := whole.when.From.Add(-day)
	if !whole.opened.IsZero() {
		earliest = whole.opened.Add(-nearTime)
	}
	var sum likeness
	for _, part := range slices.Backward(candidates) {
		if sum.size >= whole.size*(1-noise) || part.when.To.Before(earliest) && part.opening != whole.opening {
			break
		}
		if whole.mayHold(part) && belongs(part) {
			parts = append(parts, part)
			sum.size, sum.net, sum.gross = sum.size+part.size, sum.net+part.net, sum.gross+part.gross
			sum.opening, sum.closing = sum.opening+part.size*part.opening/whole.size, sum.closing+part.size*part.closing/whole.size
		}
	}
	// The whole may give its last exit rather than the mean, and still have the right result.
	if opening, closing := whole.samePrices(&sum, nearPrice); !within(noise, sum.size, whole.size) || !opening || !closing && !whole.sameResult(&sum) {
		return nil
	}
	slices.Reverse(parts)
	return parts
}
