package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/op"
)

// maxFormBytes is several times the longest form, percent-encoded.
const maxFormBytes = 1 << 20

// csrfToken can be made only by one who knows the cookie's secret, and does not reveal it.
func csrfToken(secret string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("ballast form"))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// readForm parses a POST, and refuses it unless both the browser and the token say that our page sent it.
func (v *Visit) readForm() error {
	request := v.Request()
	if v.crossOrigin.Check(request) != nil {
		return op.Errorf(op.Forbidden, "this form was sent from another site, so nothing was changed")
	}
	read := v.parseForm
	if isUpload(request) && v.inTeam() {
		read = v.openUpload
	}
	if err := read(); err != nil {
		return err
	}
	if !hmac.Equal([]byte(request.PostForm.Get(ui.CSRFField)), []byte(v.CSRF)) {
		return op.Errorf(op.Forbidden, "this form is out of date, so nothing was changed: go back, reload the page and send it again")
	}
	return nil
}

func (v *Visit) parseForm() error {
	request := v.Request()
	request.Body = http.MaxBytesReader(v.Response(), request.Body, maxFormBytes)
	if err := request.ParseForm(); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return op.Errorf(op.TooLarge, "the form holds more than 1 MB: go back and shorten it")
		}
		return ErrUnreadableForm
	}
	return nil
}
