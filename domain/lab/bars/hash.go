package bars

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
)

// hashPrefix names the format. Results keep their hashes, so the format never changes.
const hashPrefix = "ballast-bars-v1\n"

// Hash identifies the bars, whatever their symbol or source. It is the lower-case hex SHA-256 of
// "ballast-bars-v1\n", the timeframe and "\n", then 48 big-endian bytes for each bar: its time in
// Unix microseconds as an int64, and its open, high, low, close and volume as IEEE 754 doubles.
func (s *Series) Hash() string {
	digest := sha256.New()
	digest.Write([]byte(hashPrefix + string(s.Timeframe) + "\n"))
	var row []byte
	for i, opened := range s.Time {
		row = binary.BigEndian.AppendUint64(row[:0], uint64(opened))
		// A volume of -0 is hashed as 0.
		for _, value := range [...]float64{s.Open[i], s.High[i], s.Low[i], s.Close[i], math.Abs(s.Volume[i])} {
			row = binary.BigEndian.AppendUint64(row, math.Float64bits(value))
		}
		digest.Write(row)
	}
	return hex.EncodeToString(digest.Sum(nil))
}
