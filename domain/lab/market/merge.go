package market

import (
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/op"
)

// merged is a stored series with a file's bars in it.
type merged struct {
	*bars.Series
	// replaced and kept count the stored bars for which the file has other values.
	added, replaced, kept int
	// firstKept is the file's index of the first of those kept.
	firstKept int
	// unchanged counts the bars before the first that was added or replaced.
	unchanged int
}

// merge keeps the stored bar where the two differ, unless it is told to replace it. It refuses bars that fall between the stored ones.
func merge(stored, file *bars.Series, differing Resolution) (merged, error) {
	if stored.Len() == 0 {
		return merged{Series: file, added: file.Len()}, nil
	}
	m := merged{Series: bars.New(file.Symbol, file.Timeframe, stored.Len()+file.Len())}
	least := file.Timeframe.Duration() - slack(file.Timeframe)
	// onlyIn is the series that alone has a bar, or nil if both have it.
	var previousOnlyIn *bars.Series
	for i, j := 0, 0; i < stored.Len() || j < file.Len(); {
		var bar bars.Bar
		var onlyIn *bars.Series
		switch {
		case j == file.Len() || i < stored.Len() && stored.Time[i] < file.Time[j]:
			bar, onlyIn = stored.At(i), stored
			i++
		case i == stored.Len() || file.Time[j] < stored.Time[i]:
			bar, onlyIn = file.At(j), file
			m.added++
			j++
		default:
			switch bar = stored.At(i); {
			case samePrices(bar, file.At(j)):
			case differing == Replace:
				bar = file.At(j)
				m.replaced++
			default:
				if m.kept++; m.kept == 1 {
					m.firstKept = j
				}
			}
			i, j = i+1, j+1
		}
		if onlyIn != nil && previousOnlyIn != nil && onlyIn != previousOnlyIn {
			if previous := m.OpenTime(m.Len() - 1); bar.Time.Sub(previous) < least {
				return m, op.Errorf(op.Conflict, "the file's bars fall between the stored ones, as at %s and %s: check the time zone, or delete the stored series first",
					stamp(previous), stamp(bar.Time))
			}
		}
		if err := m.Append(bar); err != nil {
			return m, err
		}
		if previousOnlyIn = onlyIn; m.added+m.replaced == 0 {
			m.unchanged++
		}
	}
	return m, nil
}
