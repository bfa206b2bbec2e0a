package tabular

import (
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/ballast-desk/ballast/domain/imports"
)

// dateScanner reads a cell's numbers and words from left to right.
type dateScanner struct {
	writtenDate
	rest string
	// month is the one that was named, if any.
	month int
	// halfDay is "am" or "pm", if either was written.
	halfDay string
}

func scanDate(cell string) (writtenDate, bool) {
	if len(cell) > maxDateText {
		return writtenDate{}, false
	}
	if !isASCII(cell) {
		cell = typographicSigns.Replace(norm.NFKC.String(cell))
	}
	s := dateScanner{rest: cell}
	for ok := true; s.rest != ""; {
		next, size := utf8.DecodeRuneInString(s.rest)
		switch {
		case isDigit(s.rest[0]):
			ok = s.number()
		case unicode.IsLetter(next):
			ok = s.word()
		case next == '+' || next == '-' && s.hasClock && s.count+min(s.month, 1) == 3 && len(s.rest) > 1 && isDigit(s.rest[1]):
			ok = s.signedOffset()
		case strings.ContainsRune(" -/.,;:_'", next):
			if s.count == 1 && s.separator == 0 {
				s.separator = s.rest[0]
			}
			s.rest = s.rest[size:]
		default:
			// JavaScript and Java name the zone in brackets after its offset.
			ok, s.rest = (next == '(' || next == '[') && s.zoned, ""
		}
		if !ok {
			return writtenDate{}, false
		}
	}
	ok := s.finish()
	return s.writtenDate, ok
}

func (s *dateScanner) digits() string {
	end := 0
	for end < len(s.rest) && isDigit(s.rest[end]) {
		end++
	}
	digits := s.rest[:end]
	s.rest = s.rest[end:]
	return digits
}

// skip consumes the next character if it is one of the marks and a digit follows it.
func (s *dateScanner) skip(marks string) bool {
	found := len(s.rest) > 1 && strings.IndexByte(marks, s.rest[0]) >= 0 && isDigit(s.rest[1])
	if found {
		s.rest = s.rest[1:]
	}
	return found
}

func (s *dateScanner) number() bool {
	digits := s.digits()
	dated := s.count+min(s.month, 1) >= 3
	switch width := len(digits); {
	case s.count == 0 && (width == 8 || width == 12 || width == 14):
		s.parts, s.widths, s.count = [3]int{atoi(digits[:4]), atoi(digits[4:6]), atoi(digits[6:8])}, [3]int{4, 2, 2}, 3
		return width == 8 || s.compactClock(digits[8:])
	case width <= 2 && s.skip(":"), width <= 2 && dated && s.skip("."):
		minutes, seconds := s.digits(), "00"
		if s.skip(":.") {
			seconds = s.digits()
		}
		return s.setClock(digits, minutes, seconds)
	case dated && (width == 4 || width == 6):
		return s.compactClock(digits)
	case dated:
		// A bare hour is a time only with AM or PM, as in "2019-10-17 09-AM".
		return width <= 2 && strings.HasSuffix(strings.ToLower(s.rest), "m") && s.setClock(digits, "00", "00")
	case width > 4 || width == 3:
		return false
	}
	s.parts[s.count], s.widths[s.count] = atoi(digits), len(digits)
	s.count++
	return true
}

func (s *dateScanner) compactClock(digits string) bool {
	return s.setClock(digits[:2], digits[2:4], (digits + "00")[4:6])
}

func (s *dateScanner) setClock(hours, minutes, seconds string) bool {
	if s.hasClock || len(minutes) != 2 || len(seconds) != 2 || atoi(hours) > 23 || atoi(minutes) > 59 || atoi(seconds) > 59 {
		return false
	}
	s.hasClock = true
	s.clock = time.Duration(atoi(hours)*3600+atoi(minutes)*60+atoi(seconds)) * time.Second
	if s.skip(".,") {
		s.clock += time.Duration(atoi((s.digits() + "00000000")[:9]))
	}
	return true
}

func (s *dateScanner) signedOffset() bool {
	end := 1 + len(s.rest[1:]) - len(strings.TrimLeft(s.rest[1:], "0123456789:"))
	offset, ok := parseOffset(s.rest[:end])
	// Only UTC may be followed by an offset.
	ok = ok && s.offset == 0
	s.offset, s.zoned, s.rest = offset, true, s.rest[end:]
	return ok
}

func (s *dateScanner) word() bool {
	if s.hasClock && !s.zoned && len(s.rest) > 1 {
		if s.place = placeNamed(s.rest); s.place != nil {
			s.zoned, s.rest = true, ""
			return true
		}
	}
	end := strings.IndexFunc(s.rest, func(r rune) bool { return !unicode.IsLetter(r) })
	if end < 0 {
		end = len(s.rest)
	}
	word := s.rest[:end]
	if s.rest = s.rest[end:]; word == "T" {
		return true
	}
	word = Fold(word)
	// "a.m." is one word.
	if rest, cut := strings.CutPrefix(strings.ToLower(s.rest), ".m"); cut && (word == "a" || word == "p") {
		word, s.rest = word+"m", rest
	}
	if offset, isZone := zoneOffsets[word]; isZone {
		if !s.zoned {
			s.offset, s.zoned = offset, true
		}
		return true
	}
	if half := halfDays[word]; half != "" {
		s.halfDay = half
		return true
	}
	if month := months[word]; month != 0 && s.month == 0 {
		s.month = month
		return true
	}
	return fillers[word]
}

func (s *dateScanner) finish() bool {
	if s.halfDay != "" {
		if !s.hasClock || s.halfDay == "am" && s.clock >= 13*time.Hour {
			return false
		}
		s.clock %= 12 * time.Hour
		if s.halfDay == "pm" {
			s.clock += 12 * time.Hour
		}
	}
	switch {
	case s.month != 0 && s.count != 2:
		return false
	case s.month != 0:
		s.parts, s.widths, s.count = [3]int{s.parts[0], s.month, s.parts[1]}, [3]int{s.widths[0], 0, s.widths[1]}, 3
		s.order = imports.DayFirst
	}
	if s.widths[0] == 4 {
		s.order = imports.YearFirst
	}
	return s.count == 3 || s.count == 0
}

// atoi reads what is known to be a few digits.
func atoi(digits string) int {
	number, _ := strconv.Atoi(digits)
	return number
}
