package rank

import (
	"math"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// tally sums a group's rows, whatever the question.
type tally struct {
	n int
	// latest is when the last of them closed.
	latest int64
	money
	// alone weighs those that are positions by themselves.
	alone evidence
}

func (t *tally) add(o outcome, closedAt int64, c cell) {
	if t.n++; t.n == 1 || closedAt > t.latest {
		t.latest = closedAt
	}
	if o.pnl < 0 {
		t.lost, t.losses = t.lost-o.pnl, t.losses+1
	} else if o.pnl > 0 {
		t.won, t.wins = t.won+o.pnl, t.wins+1
	}
	if !c.parted {
		t.alone.weigh(o, 1)
	}
}

// recount tallies the rows that some tags, a list for each block, do not hide.
func (x *Index) recount(tags [][]tag) []tally {
	tallies := make([]tally, len(x.groups.all))
	for n, b := range x.blocks {
		for i, t := range tags[n] {
			if t.cell != 0 {
				c := x.cells.all[t.cell]
				tallies[c.group].add(b.figures[i].outcome, b.details[i].closedAt, c)
			}
		}
	}
	return tallies
}

type money struct{ lost, losses, won, wins float64 }

func (m money) plus(o money) money {
	return money{m.lost + o.lost, m.losses + o.losses, m.won + o.won, m.wins + o.wins}
}

// unit is the amount that stands in for 1R: the mean loss or, with no loss, the mean win.
func (m money) unit() float64 {
	switch {
	case m.losses > 0:
		return m.lost / m.losses
	case m.wins > 0:
		return m.won / m.wins
	default:
		return 1
	}
}

// evidence is what positions add to the two parameters of a belief.
type evidence struct{ pro, con float64 }

// weigh adds a position, or with a sign of -1 takes it out.
func (e *evidence) weigh(o outcome, sign float64) {
	weight := ledger.Evidence(nil)
	if !math.IsNaN(o.r) {
		weight = ledger.Evidence(&o.r)
	}
	if o.pnl > 0 {
		e.pro += sign * weight
	} else {
		e.con += sign * weight
	}
}

func (e evidence) confidence() float64 {
	return (ledger.Prior + e.pro) / (2*ledger.Prior + e.pro + e.con)
}
