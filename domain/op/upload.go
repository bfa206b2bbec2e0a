package op

import (
	"crypto/sha256"
	"fmt"
	"io"
	"reflect"
)

// Upload is the input field of an operation whose REST body is a file, and
// whose other arguments are in the query:
//
//	File op.Upload `json:"-" maxMiB:"32" doc:"A CSV of bars." example:"time,close\n2026-03-01,1\n"`
//
// The file is read only once the caller and the other arguments have passed,
// and before any transaction opens. It is never empty, and an idempotency key covers it.
type Upload []byte

// UploadField describes an operation's [Upload].
type UploadField struct {
	MaxMiB       int64
	Doc, Example string

	index []int
}

// uploadOf finds the input's Upload, if it has one.
func uploadOf(input reflect.Type) *UploadField {
	for _, member := range reflect.VisibleFields(input) {
		if member.Type != reflect.TypeFor[Upload]() {
			continue
		}
		limit := numberTag(member, "maxMiB")
		if limit == nil || member.Tag.Get("json") != "-" {
			panic("op: the upload " + member.Name + ` needs the tags json:"-" and maxMiB`)
		}
		return &UploadField{MaxMiB: int64(*limit), Doc: member.Tag.Get("doc"), Example: member.Tag.Get("example"), index: member.Index}
	}
	return nil
}

// Of returns the file in an input of the operation.
func (u *UploadField) Of(input any) Upload {
	return reflect.ValueOf(input).FieldByIndex(u.index).Bytes()
}

// Set puts a file into an input of the operation, which is given by its pointer.
func (u *UploadField) Set(input any, content Upload) {
	reflect.ValueOf(input).Elem().FieldByIndex(u.index).SetBytes(content)
}

// Read takes a file that is neither empty nor over the limit.
func (u *UploadField) Read(file io.Reader) (Upload, error) {
	content, err := io.ReadAll(io.LimitReader(file, u.MaxMiB<<20+1))
	if Is(err, RateLimited) {
		return nil, err
	} else if err != nil {
		return nil, &Error{Code: InvalidArgument, Field: "file", Message: "the file could not be read to its end: send it again", Cause: err}
	}
	return content, u.check(content)
}

func (u *UploadField) check(content Upload) error {
	if len(content) == 0 {
		return Invalid("file", "is empty: send its content as the request's body")
	}
	return u.CheckSize(int64(len(content)))
}

// CheckSize refuses a file of more bytes than the limit, so that one whose length is stated need not be read.
func (u *UploadField) CheckSize(bytes int64) error {
	if bytes > u.MaxMiB<<20 {
		return &Error{Code: TooLarge, Field: "file", Message: fmt.Sprintf("the file may be at most %d MiB: send it in parts", u.MaxMiB)}
	}
	return nil
}

func (u Upload) digest() []byte {
	sum := sha256.Sum256(u)
	return sum[:]
}
