package web

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strings"
	"time"
)

const (
	// shownCookie marks the forms whose answers, each with a secret, have reached this browser.
	shownCookie = "ballast_shown"
	// shownLifetime outlasts a session, after which none of its forms can be sent.
	shownLifetime = 15 * 24 * time.Hour
	// maxShown is more than a tab's history holds, and fits a cookie.
	maxShown = 60
)

// WasShown reports whether this form's secret has reached the browser before. That distinguishes Back or a
// reload from a second press of the button whose first answer never arrived.
func (v *Visit) WasShown() bool {
	return v.IdempotencyKey() != "" && slices.Contains(strings.Split(v.Cookie(shownCookie), "."), v.formMark())
}

// NoteShown records in a cookie that this form's secret was shown. Call it in the response that shows the secret.
func (v *Visit) NoteShown() {
	marks := append(strings.Split(v.Cookie(shownCookie), "."), v.formMark())
	v.SetCookie(shownCookie, strings.Join(marks[max(0, len(marks)-maxShown):], "."), shownLifetime)
}

func (v *Visit) formMark() string {
	sum := sha256.Sum256([]byte("shown\n" + v.IdempotencyKey()))
	return base64.RawURLEncoding.EncodeToString(sum[:6])
}
