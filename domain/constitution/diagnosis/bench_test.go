package diagnosis_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ballast-desk/ballast/domain/constitution/diagnosis"
)

// BenchmarkRead repeats a summary, and what would make a careless reader
// quadratic. Time is linear if the rate is the same at both sizes.
func BenchmarkRead(b *testing.B) {
	for _, c := range []struct{ name, piece string }{
		{"summary", summary(b, "freqtrade")},
		{"labels", "drawdown ( "},
		{"rules", "|-|\n"},
		{"headers", "return,dd\n"},
		{"braces", `{"return":`},
		{"digits", "111,"},
	} {
		for _, size := range []int{1 << 14, 1 << 17} {
			report := strings.Repeat(c.piece, size/len(c.piece))
			b.Run(fmt.Sprintf("%s/bytes=%d", c.name, size), func(b *testing.B) {
				b.SetBytes(int64(len(report)))
				for b.Loop() {
					diagnosis.Read(report)
				}
			})
		}
	}
}
