package tabular

import "strings"

// months has the names and short forms of English, German, French, Spanish, Portuguese, Italian, Dutch and Russian.
var months = func() map[string]int {
	numbers := map[string]int{}
	for i, names := range []string{
		"jan january januar jän janv janvier ene enero janeiro gen gennaio januari янв января",
		"feb february februar févr fév février febrero fevereiro febbraio februari фев февр февраля",
		"mar march märz mrz mars marzo março mrt maart мар марта",
		"apr april avr avril abr abril aprile апр апреля",
		"may mai mayo maio mag maggio mei май мая",
		"jun june juni juin junio junho giu giugno июн июня",
		"jul july juli juil juillet julio julho lug luglio июл июля",
		"aug august août ago agosto augustus авг августа",
		"sep sept september septembre septiembre set setembro settembre сен сент сентября",
		"oct october okt oktober octobre octubre out outubro ott ottobre окт октября",
		"nov november novembre noviembre novembro ноя нояб ноября",
		"dec december dez dezember décembre dic diciembre dezembro dicembre дек декабря",
	} {
		for name := range strings.FieldsSeq(names) {
			numbers[Fold(name)] = i + 1
		}
	}
	return numbers
}()

// fillers are the words of a date that add nothing to it.
var fillers = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`t at of de st nd rd th uhr г 年 月 日 년 월 일
		mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday saturday sunday`) {
		words[Fold(word)] = true
	}
	return words
}()

var halfDays = map[string]string{
	"am": "am", "上午": "am", "午前": "am", Fold("오전"): "am",
	"pm": "pm", "下午": "pm", "午後": "pm", Fold("오후"): "pm",
}

const hour = 3600

// zoneOffsets has the abbreviations that mean one thing. CST and IST do not, so a time with one is not read.
var zoneOffsets = map[string]int{
	"z": 0, "utc": 0, "gmt": 0, "bst": hour, "cet": hour, "cest": 2 * hour, "eet": 2 * hour, "eest": 3 * hour, "msk": 3 * hour,
	"est": -5 * hour, "edt": -4 * hour, "cdt": -5 * hour, "mst": -7 * hour, "mdt": -6 * hour, "pst": -8 * hour, "pdt": -7 * hour,
	"hkt": 8 * hour, "sgt": 8 * hour, "jst": 9 * hour, "kst": 9 * hour, "aest": 10 * hour, "aedt": 11 * hour,
}

// parseOffset reads +8, -05, +0530 or +05:30 as seconds.
func parseOffset(text string) (int, bool) {
	if text == "" {
		return 0, false
	}
	hours, minutes, parted := strings.Cut(text[1:], ":")
	if !parted {
		if minutes = "00"; len(hours) == 4 {
			hours, minutes = hours[:2], hours[2:]
		}
	}
	if len(hours) > 2 || len(minutes) != 2 || !allDigits(hours) || !allDigits(minutes) || atoi(hours) > 14 || atoi(minutes) > 59 {
		return 0, false
	}
	offset := atoi(hours)*hour + atoi(minutes)*60
	if text[0] == '-' {
		return -offset, true
	}
	return offset, text[0] == '+'
}
