// Package words holds the turns of phrase that the features' messages share.
package words

import "fmt"

// Count counts things whose plural takes an s: "1 trade", "0 trades".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
