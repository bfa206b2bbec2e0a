package diagnosis

import "math"

// reach is how many tokens may part a label from its figure or its qualifiers.
// It also keeps reading linear.
const reach = 16

// claim is a label with the figure that the text gives it.
type claim struct {
	label  role
	about  role // the roles of the words that qualify the label
	figure figure
	// mayBePercent puts a bare decimal in doubt.
	mayBePercent bool
}

// claimAt pairs the label at i with the figure after it, or else the one before.
func claimAt(ts tokens, i int) (claim, bool) {
	c := claim{label: ts[i].roles, about: ts[i].roles | lead(ts, i)}
	if ts.at(i-1).roles == 0 {
		c.about |= qualified
	}
	if at, between, found := figureAfter(ts, i); found {
		var end int
		c.figure, end = glossed(ts, at)
		c.about |= between | trail(ts, end)
		return c, true
	}
	if at, found := figureBefore(ts, i); found {
		c.figure = ts[at].figure
		c.about |= lead(ts, at) | trail(ts, i+1)
		return c, true
	}
	return claim{}, false
}

// lead is the roles of the words before i in its clause. Words before the
// strategy is named do not make it a benchmark or a part.
func lead(ts tokens, i int) role {
	var roles role
	ignored := metric | otherUnit | negative | denial // these count only beside the label
	for j := i - 1; j >= i-reach && !ts.at(j).is(boundary|number); j-- {
		t := ts[j]
		if t.is(anyLabel) {
			if ts[j+1].text == "/" || ts[j+1].text == "over" || ts[j+1].is(to) || j == i-1 && !t.is(annual) {
				roles |= metric // "return over drawdown"
			}
			return roles | t.roles&annual
		}
		if ts[j+1:i].roles()&^(filler|total|annual) == 0 && !hasUnknown(ts[j+1:i]) {
			roles |= t.roles & ignored
		}
		roles |= t.roles &^ (ignored | recast)
		switch {
		case t.is(own):
			ignored |= benchmark | ticker | fragment
		case t.roles == 0 || t.is(colon|preposition):
			ignored |= ticker | moneyUnit
		}
	}
	return roles
}

func hasUnknown(ts tokens) bool {
	for _, t := range ts {
		if t.roles == 0 {
			return true
		}
	}
	return false
}

// trail is the roles of a qualifier that closes the clause at i, as in "-20%
// for the benchmark" or "50% (limit)".
func trail(ts tokens, i int) role {
	if ts.at(i).is(recast) {
		return recast
	}
	qualifier := benchmark | ticker | limit | period | fragment | annual
	var roles role
	for j := i; j < i+reach; j++ {
		switch t := ts.at(j); {
		case t.is(qualifier):
			roles |= t.roles & qualifier
		case t.is(boundary | closing):
			return roles
		case t.is(link) && !t.is(preposition):
			return roles &^ ticker
		case t.is(preposition): // "62% over the limit" is a result
			qualifier &^= limit
		case !t.is(filler | opening):
			return 0
		}
	}
	return 0
}

// figureAfter finds the figure that follows the label at i, and the roles of
// the words between. An unknown word makes it another label ("drawdown start"),
// unless a preposition or a bracket has opened an aside.
func figureAfter(ts tokens, i int) (at int, between role, found bool) {
	aside, linked := false, true
	for j := i + 1; j <= i+reach; j++ {
		switch t := ts.at(j); {
		case t.is(number) && linked && t.figure.unit != other:
			return j, between, !ts.at(j+1).is(to) || !ts.at(j+2).is(number) // not a range
		case t.is(number) && !aside:
			return 0, 0, false
		case t.is(from) && ts.at(j+1).is(number): // only where it ended counts
			j, aside, linked = j+1, true, false
		case t.is(opening):
			inside := ts[j+1 : j+1+max(0, ts[j+1:min(len(ts), j+reach)].index(closing))]
			if len(inside) == 1 && inside[0].is(number) && inside[0].figure.unit != other && !ts.at(j+3).is(colon) {
				return j + 1, between | accounting(ts, j), linked
			}
			if !inside.has(number) {
				between |= inside.roles()
			}
			j += len(inside) + 1
		case t.is(colon), t.is(separator) && startsFigure(ts, j+1) && (t.text != "," || !ts.at(j+1).spaced):
			aside, linked = false, true
		case t.is(boundary | metric | closing):
			return 0, 0, false
		case t.is(anyLabel) && (j > i+1 || t.roles&anyLabel != ts[i].roles&anyLabel):
			return 0, 0, false
		case t.is(link | preposition):
			aside = t.is(preposition)
			linked = t.is(link) || t.is(filler) && ts[j-1].is(link)
		case t.is(modifier | negative | anyLabel):
			between |= t.roles
		case t.is(position) && ts[i].is(zeroLabel):
		case t.roles == 0 && ts[j-1].text == "a" && ts.at(j+1).is(number): // "was a brutal 62%"
		case t.is(ticker) && (ts[j-1].text == "of" || ts.at(j-2).text == "of"):
			return 0, 0, false
		case aside, t.is(from):
			between |= t.roles &^ (ticker | otherUnit | denial | recast)
			aside, linked = true, false
		default:
			return 0, 0, false
		}
	}
	return 0, 0, false
}

func startsFigure(ts tokens, i int) bool {
	return ts.at(i).is(number) || ts.at(i).is(opening) && ts.at(i+1).is(number)
}

// accounting is negative when the bracket at i stands for a minus sign, as in
// "Return: (12%)", and not for a remark, as in "a good return (12%)".
func accounting(ts tokens, i int) role {
	var roles role
	if ts[i].text == "(" && ts[i-1].is(colon|separator|link) {
		roles = negative
	}
	if ts.at(i + 3).is(percentUnit) {
		roles |= percentUnit
	}
	return roles
}

// glossed is the figure at i, or the percent that restates it, as in
// "-6 200.00 (62%)". It also says where they end.
func glossed(ts tokens, i int) (figure, int) {
	f, at := ts[i].figure, i+1
	if ts.at(at).text == gap || ts.at(at).is(opening) {
		at++
	}
	gloss := ts.at(at)
	if f.unit == percent || !gloss.is(number) || gloss.figure.unit != percent || ts[at-1].text == gap && f.unit != money {
		return f, i + 1
	}
	if !ts.at(at + 1).is(closing | boundary) {
		return f, i + 1
	}
	if f.value < 0 {
		gloss.figure.value = -math.Abs(gloss.figure.value)
	}
	return gloss.figure, at + 1
}

// figureBefore finds the figure in "a 62% drawdown" or "70% of the options
// expired worthless", unless it belongs to the statistic before it.
func figureBefore(ts tokens, i int) (at int, found bool) {
	allowed := filler | total | annual | negative
	if ts[i].is(zeroLabel) {
		allowed |= position | preposition | link | own
	}
	at = i - 1
	for at > i-reach && ts.at(at).is(allowed) && ts[at].text != "-" {
		at--
	}
	if unit := ts.at(at).figure.unit; unit != percent && unit != share || ts.at(i+1).is(colon|metric|otherUnit) {
		return 0, false
	}
	owner := at - 1
	for owner > at-reach && ts.at(owner).is(colon|link) {
		owner--
	}
	return at, !ts.at(owner).is(anyLabel | metric | number)
}
