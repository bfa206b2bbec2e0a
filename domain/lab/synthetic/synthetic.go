// Package synthetic invents hourly bars from a seed, with an edge or without, to test the lab on markets whose truth is known.
package synthetic

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
)

// Symbol labels every invented series.
const Symbol = "SYNTHETIC"

// Year is the number of hourly bars in one.
const Year = 8760

const (
	firstPrice = 100
	// usualNoise is near that of Bitcoin's hourly bars in a calm year.
	usualNoise = 0.004
	// Under clustering, variance follows GARCH(1,1) with these weights on the last shock and on itself.
	shockWeight, persistence = 0.08, 0.9
)

// Drift is the expected log return of the bar that opens at a time, given the bars before it.
type Drift func(opens time.Time, before *bars.Series) float64

// Market is a recipe. Its zero value is a random walk with noise of 0.4% a bar.
type Market struct {
	Drift Drift
	// Noise is the standard deviation of a bar's log return, if not 0.004.
	Noise float64
	// Clustered makes calm and wild stretches, and so fat tails.
	Clustered bool
	// Start is when the first bar opens, if not at the start of 2024.
	Start time.Time
}

// Bars are the same for the same seed, and a longer series begins with a shorter one.
func (m Market) Bars(seed uint64, n int) *bars.Series {
	if m.Noise == 0 {
		m.Noise = usualNoise
	}
	if m.Start.IsZero() {
		m.Start = time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	s := bars.New(Symbol, bars.Hour, n)
	price, variance := float64(firstPrice), m.Noise*m.Noise
	for i := range n {
		opens, shock := m.Start.Add(time.Duration(i)*time.Hour), math.Sqrt(variance)*random.NormFloat64()
		move := shock
		if m.Drift != nil {
			move += m.Drift(opens, s)
		}
		// The extremes are those of a Brownian bridge. Any others would hand stops or targets an edge of their own.
		reach := func() float64 { return math.Sqrt(move*move + 2*variance*random.ExpFloat64()) }
		closing := price * math.Exp(move)
		s.Time, s.Open, s.Close = append(s.Time, opens.UnixMicro()), append(s.Open, price), append(s.Close, closing)
		s.High = append(s.High, max(price*math.Exp((move+reach())/2), price, closing))
		s.Low = append(s.Low, min(price*math.Exp((move-reach())/2), price, closing))
		s.Volume = append(s.Volume, math.Round(1000*math.Exp(random.NormFloat64()/2)))
		price = closing
		if m.Clustered {
			variance = (1-shockWeight-persistence)*m.Noise*m.Noise + shockWeight*shock*shock + persistence*variance
		}
	}
	return s
}

// InHours drifts by so much a bar in some hours of each day, and takes it back
// evenly over the others, so that buying and holding earns nothing.
func InHours(drift float64, hours ...int) Drift {
	payback := -drift * float64(len(hours)) / float64(24-len(hours))
	return func(opens time.Time, _ *bars.Series) float64 {
		if slices.Contains(hours, opens.UTC().Hour()) {
			return drift
		}
		return payback
	}
}
