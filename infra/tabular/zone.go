package tabular

import "time"

// WrittenZone is the offset that a date is written with, or nil if it has none.
func WrittenZone(cell string) *time.Location {
	written, ok := parseDate(cell)
	if !ok || !written.zoned {
		return nil
	}
	if written.offset == 0 {
		return time.UTC
	}
	return time.FixedZone("", written.offset)
}
