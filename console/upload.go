package console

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
	// fileField names the file that becomes an operation's [op.Upload].
	fileField = "file"
	// mostFormOverhead is all of a form but its files: the text, and the headers of its parts.
	mostFormOverhead = 2 * maxFormBytes
	// mostFormFields is many times those of the longest form.
	mostFormFields = 500
)

var errUnreadableForm = op.Errorf(op.InvalidArgument, "the form could not be read: go back and send it again")

// chosenFile is what came in one file field.
type chosenFile struct {
	name    string
	content op.Upload
}

func isUpload(request *http.Request) bool {
	contentType, _, _ := mime.ParseMediaType(request.Header.Get("Content-Type"))
	return contentType == "multipart/form-data"
}

// openUpload reads only the token that [ui.Form.Upload] puts first, so that no file
// is taken in before the form is proven to be ours and the operation is allowed.
func (v *visit) openUpload() (err error) {
	request := v.request()
	if v.parts, err = request.MultipartReader(); err != nil {
		return errUnreadableForm
	}
	first, err := v.parts.NextPart()
	if err != nil {
		return errUnreadableForm
	}
	token, err := io.ReadAll(io.LimitReader(first, maxFormBytes))
	if err != nil {
		return errUnreadableForm
	}
	request.PostForm = url.Values{first.FormName(): {string(token)}}
	return nil
}

// readFiles reads the rest of a [ui.Form.Upload]: its text into the request's form, and the files that
// were chosen into memory, by field. Each file is held to the limit of the operation's upload.
// otherFields names the form's file fields beside [fileField].
func (v *visit) readFiles(definition *op.Definition, otherFields ...string) (map[string]chosenFile, error) {
	if err := definition.Permits(v.actor); err != nil {
		return nil, err
	}
	if v.parts == nil {
		return nil, errUnreadableForm
	}
	mostFiles := 1 + len(otherFields)
	if err := definition.Upload.CheckSize((v.request().ContentLength - mostFormOverhead) / int64(mostFiles)); err != nil {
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
			return nil, errUnreadableForm
		case part.FileName() != "":
			files[part.FormName()], err = readFile(part, definition.Upload)
			if op.Is(err, op.TooLarge) {
				return nil, err
			}
			refusal = cmp.Or(refusal, err)
			continue
		}
		text, err := io.ReadAll(io.LimitReader(part, textRoom))
		if textRoom -= int64(len(text)); err != nil || textRoom == 0 {
			return nil, errUnreadableForm
		}
		// A file field that is left alone comes as empty text.
		if len(text) > 0 {
			v.request().PostForm.Add(part.FormName(), string(text))
		}
	}
	return nil, errUnreadableForm
}

func readFile(part *multipart.Part, upload *op.UploadField) (chosenFile, error) {
	content, err := upload.Read(part)
	if failure, ok := errors.AsType[*op.Error](err); ok {
		failure.Field = part.FormName()
		if len(content) == 0 && failure.Cause == nil {
			failure.Message = "the file is empty: choose another"
		}
	}
	return chosenFile{name: part.FileName(), content: content}, err
}

// submitFile is [submit] for an operation with an upload, which is the files' [fileField].
// complete, which may be nil, adds to the input what else the form carried.
func submitFile[In, Out any](v *visit, operation *op.Operation[In, Out], files map[string]chosenFile, complete func(*In)) (Out, error) {
	var none Out
	file, chosen := files[fileField]
	if !chosen {
		return none, op.Invalid(fileField, "is required")
	}
	if _, named := reflect.TypeFor[In]().FieldByName("Filename"); named {
		v.request().PostForm.Set("filename", file.name)
	}
	in, err := bind[In](v)
	if err != nil {
		return none, err
	}
	operation.Upload.Set(&in, file.content)
	if complete != nil {
		complete(&in)
	}
	return callOnce(v, operation, in)
}
