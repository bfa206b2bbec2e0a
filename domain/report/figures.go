package report

import "math"

// round keeps the six places that memory's statistics have.
func round(x float64) float64 {
	if x = math.Round(x*1e6) / 1e6; x == 0 {
		return 0 // never -0
	}
	return x
}
