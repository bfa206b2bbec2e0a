package web

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"reflect"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// FileField names the file that becomes an operation's [op.Upload].
	FileField = "file"
	// mostFormOverhead is all of a form but its files: the text, and the headers of its parts.
	mostFormOverhead = 2 * maxFormBytes
	// mostFormFields is many times those of the longest form.
	mostFormFields = 500
)

// ErrUnreadableForm refuses a form that no page of ours would send.
var ErrUnreadableForm = op.Errorf(op.InvalidArgument, "the form could not be read: go back and send it again")

// chosenFile is what came in one file field.
type chosenFile struct {
	Name    string
	Content op.Upload
}

func isUpload(request *http.Request) bool {
	contentType, _, _ := mime.ParseMediaType(request.Header.Get("Content-Type"))
	return contentType == "multipart/form-data"
}

// openUpload reads only the token that [ui.Form.Upload] puts first, so that no file
// is taken in before the form is proven to be ours and the operation is allowed.
func (v *Visit) openUpload() (err error) {
	request := v.Request()
	if v.parts, err = request.MultipartReader(); err != nil {
		return ErrUnreadableForm
	}
	first, err := v.parts.NextPart()
	if err != nil {
		return ErrUnreadableForm
	}
	token, err := io.ReadAll(io.LimitReader(first, maxFormBytes))
	if err != nil {
		return ErrUnreadableForm
	}
	request.PostForm = url.Values{first.FormName(): {string(token)}}
	return nil
}

// ReadFiles reads the rest of a [ui.Form.Upload]: its text into the request's form, and the files that
// were chosen into memory, by field. The call is admitted first, and each file is held to the limit of its upload.
// otherFields names the form's file fields beside [FileField].
func (v *Visit) ReadFiles(definition *op.Definition, otherFields ...string) (map[string]chosenFile, error) {
	if err := definition.Permits(v.Actor); err != nil {
		return nil, err
	}
	if v.parts == nil {
		return nil, ErrUnreadableForm
	}
	mostFiles := 1 + len(otherFields)
	if err := definition.Upload.CheckSize((v.Request().ContentLength - mostFormOverhead) / int64(mostFiles)); err != nil {
		return nil, err
	}
	var admitted *op.Admission
	var err error
	if v.Ctx, admitted, err = v.Runner.AdmitUpload(v.Ctx, v.Actor, definition); err != nil {
		return nil, err
	}
	files, textRoom := map[string]chosenFile{}, int64(maxFormBytes)
	// The form is read on past an empty file, so that the page can keep what was typed after it.
	var refusal error
	for range mostFormFields {
		part, err := v.parts.NextPart()
		switch {
		case err == io.EOF: //nolint:errorlint // A wrapped EOF is a form that was cut short.
			return files, refusal
		case err != nil, part.FileName() != "" && len(files) == mostFiles:
			return nil, ErrUnreadableForm
		case part.FileName() != "":
			files[part.FormName()], err = readFile(part, admitted)
			if op.Is(err, op.TooLarge) || op.Is(err, op.RateLimited) {
				return nil, err
			}
			refusal = cmp.Or(refusal, err)
			continue
		}
		text, err := io.ReadAll(io.LimitReader(part, textRoom))
		if textRoom -= int64(len(text)); err != nil || textRoom == 0 {
			return nil, ErrUnreadableForm
		}
		// A file field that is left alone comes as empty text.
		if len(text) > 0 {
			v.Request().PostForm.Add(part.FormName(), string(text))
		}
	}
	return nil, ErrUnreadableForm
}

func readFile(part *multipart.Part, admitted *op.Admission) (chosenFile, error) {
	content, err := admitted.Read(part)
	if failure, ok := errors.AsType[*op.Error](err); ok && failure.Code != op.RateLimited {
		failure.Field = part.FormName()
		if len(content) == 0 && failure.Cause == nil {
			failure.Message = "the file is empty: choose another"
		}
	}
	return chosenFile{Name: part.FileName(), Content: content}, err
}

// SubmitFile is [Submit] for an operation with an upload, which is the files' [FileField].
// complete, which may be nil, adds to the input what else the form carried.
func SubmitFile[In, Out any](v *Visit, operation *op.Operation[In, Out], files map[string]chosenFile, complete func(*In)) (Out, error) {
	var none Out
	file, chosen := files[FileField]
	if !chosen {
		return none, op.Invalid(FileField, "is required")
	}
	if _, named := reflect.TypeFor[In]().FieldByName("Filename"); named {
		v.Request().PostForm.Set("filename", file.Name)
	}
	in, err := Bind[In](v)
	if err != nil {
		return none, err
	}
	operation.Upload.Set(&in, file.Content)
	if complete != nil {
		complete(&in)
	}
	return CallOnce(v, operation, in)
}
