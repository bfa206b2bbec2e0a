package bundle

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
)

// usualWait is how long an event may wait for its timestamp: a day until it is
// sealed, and another in case the authority is down.
const usualWait = 48 * time.Hour

func (v *Verdict) proves(code, format string, args ...any) {
	v.Proven = append(v.Proven, Statement{code, printable(fmt.Sprintf(format, args...))})
}

func (v *Verdict) lacks(code, format string, args ...any) {
	v.NotProven = append(v.NotProven, Statement{code, printable(fmt.Sprintf(format, args...))})
}

// explain says what an intact bundle proves, and what it does not.
func (v *verifier) explain(verdict *Verdict) {
	h := &v.history
	verdict.proves("chain", "The events form one unbroken chain, which says that they were recorded from %s to %s.", moment(h.firstTime), moment(h.lastTime))
	if h.imported > 0 {
		verdict.proves("imports", "The imported trades, %d in all, are those that their events commit to.", h.imported)
	}
	verdict.proves("files", "Every file is as the manifest lists it, and %s says what the events do.", decisionsFile)
	v.explainSignatures(verdict)
	v.explainTimestamps(verdict)
	v.explainKept(verdict)
	v.explainStatements(verdict)
	if verdict.FirstSeq > 1 {
		verdict.lacks("earlier_events", "Anything about %s: the bundle starts after, from a hash that it supplies itself.", events(1, verdict.FirstSeq-1))
	}
	verdict.lacks("later_events", "That event %d was the last of these days: a chain that is cut short is still a chain.", verdict.LastSeq)
	verdict.lacks("truth", "That what was recorded is true, or that everything was recorded.")
}

func (v *verifier) explainSignatures(verdict *Verdict) {
	tail := verdict.FirstSeq
	if count := len(v.checkpoints); count > 0 {
		last := v.checkpoints[count-1]
		verdict.SealedThrough, tail = last.LastSeq, last.LastSeq+1
		verdict.proves("sealed", "Signed checkpoints, %d in all, cover %s. The latest is of %s.", count, events(verdict.FirstSeq, last.LastSeq), last.Day)
	}
	if tail <= verdict.LastSeq {
		verdict.lacks("tail", "That the tail, %s, was not changed before this bundle was made: no checkpoint covers it.", events(tail, verdict.LastSeq))
	}
	if keys := strings.Join(v.signers, ", "); len(v.trust.Keys) > 0 {
		verdict.proves("signer", "Every signature is by a key that you gave: %s.", keys)
	} else {
		verdict.lacks("signer", "Who signed: the keys (%s) were taken from the bundle itself. Give those that you trust with --key.", keys)
	}
}

func (v *verifier) explainTimestamps(verdict *Verdict) {
	var latest, unrooted *checkpoint
	for i := range v.checkpoints {
		switch c := &v.checkpoints[i]; {
		case c.token.Status == audit.TokenUnknownRoot:
			unrooted = c
		case c.token.Status != audit.TokenVerified:
		case latest == nil || c.LastSeq > latest.LastSeq || c.token.Time.Before(latest.token.Time):
			latest = c
		}
	}
	untimed := verdict.FirstSeq
	if latest != nil {
		verdict.TimestampedThrough, verdict.TimestampedAt, untimed = latest.LastSeq, latest.token.Time, latest.LastSeq+1
		verdict.proves("time", "Nothing in %s has changed since %s, by the timestamp of %.200s.",
			events(verdict.FirstSeq, latest.LastSeq), moment(latest.token.Time), latest.token.Signer)
		v.explainWait(verdict)
	}
	switch {
	case untimed > verdict.LastSeq:
	case unrooted != nil && unrooted.LastSeq >= untimed:
		verdict.lacks("time", "When %s existed: anyone could have made the timestamps there, since %s. Give the root of an authority that you trust with --tsa-roots.", events(untimed, verdict.LastSeq), unrooted.token.Reason)
	default:
		verdict.lacks("time", "When %s existed: there is no timestamp, only the server's word.", events(untimed, verdict.LastSeq))
	}
}

// explainWait reports the longest wait for a timestamp. A history that was rewritten and timestamped again shows a long one.
func (v *verifier) explainWait(verdict *Verdict) {
	h := &v.history
	if hours := int(math.Ceil(h.slowest.length().Hours())); h.slowest.length() > usualWait {
		verdict.lacks("late_timestamp", "That event %d is as it was on %s: its first timestamp came %d days later, at %s.",
			h.slowest.seq, audit.DayOf(h.slowest.from), hours/24, moment(h.slowest.to))
	} else if h.predated == "" {
		verdict.proves("prompt_timestamps", "Each of those was timestamped within %d h of the time that it claims.", max(1, hours))
	}
	if h.predated != "" {
		verdict.lacks("clock", "That the server's clock was right: the events of %s were timestamped before they claim to have been recorded.", h.predated)
	}
}

func (v *verifier) explainKept(verdict *Verdict) {
	if len(v.trust.Kept) == 0 {
		verdict.lacks("history", "That the key's holder did not rewrite the history and sign it again. Give a copy kept from earlier with --checkpoint.")
	}
	for i := range v.trust.Kept {
		switch kept := &v.trust.Kept[i]; v.reach(kept) {
		case 0:
			verdict.lacks("history", "That the history agrees with %s, which lies outside the bundle's days. Ask for a bundle that includes it.", kept.Name)
		case verdict.FirstSeq - 1:
			verdict.proves("history", "The bundle carries on from event %d as %s has it. That copy says nothing of the events since.", verdict.FirstSeq-1, kept.Name)
		default:
			verdict.proves("history", "The history up to event %d is the one that %s has.", v.reach(kept), kept.Name)
		}
	}
}

func events(first, last int64) string {
	if first == last {
		return fmt.Sprintf("event %d", first)
	}
	return fmt.Sprintf("events %d to %d", first, last)
}

func moment(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }
