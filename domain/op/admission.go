package op

import (
	"context"
	"io"
	"reflect"
)

// Admission is the slot that a call holds under the limits, together with its share of the memory for files.
type Admission struct {
	definition *Definition
	leaveTeam  func()
	// room is nil unless the operation has an upload.
	room  Room
	files []Upload
	// claim takes over an early admission. It reports false if that has been claimed, or has ended with its request.
	claim func() bool
}

type admissionKey struct{}

// AdmitUpload admits a call ahead of time, for a surface that must read the files to find the other arguments.
// The next call with an upload under the returned context takes the admission over. Without one, it ends with ctx.
func (r *Runner) AdmitUpload(ctx context.Context, actor Actor, definition *Definition) (context.Context, *Admission, error) {
	if err := definition.Permits(actor); err != nil {
		return ctx, nil, err
	}
	early, err := r.admit(ctx, actor, definition)
	if err != nil {
		return ctx, nil, err
	}
	early.claim = context.AfterFunc(ctx, early.leave)
	return context.WithValue(ctx, admissionKey{}, early), early, nil
}

func (r *Runner) admit(ctx context.Context, actor Actor, definition *Definition) (admitted *Admission, err error) {
	if early, ok := ctx.Value(admissionKey{}).(*Admission); ok && definition.Upload != nil && early.claim() {
		if early.definition == definition {
			return early, nil
		}
		early.leave()
	}
	admitted = &Admission{definition: definition}
	if admitted.leaveTeam, err = r.limits(ctx).Admit(ctx, actor, definition); err != nil {
		return nil, err
	}
	if definition.Upload != nil {
		if admitted.room, err = r.ports.Limits.Room(ctx, actor); err != nil {
			admitted.leaveTeam()
			return nil, err
		}
	}
	return admitted, nil
}

func (a *Admission) leave() {
	if a.room != nil {
		a.room.Leave()
	}
	a.leaveTeam()
}

// Read is [UploadField.Read] within the replica's memory for files.
func (a *Admission) Read(file io.Reader) (Upload, error) {
	content, err := a.definition.Upload.Read(heldReader{file, a.room})
	if err == nil {
		a.files = append(a.files, content)
	}
	return content, err
}

// heldReader counts what it reads against a room.
type heldReader struct {
	io.Reader
	room Room
}

func (h heldReader) Read(p []byte) (int, error) {
	n, err := h.Reader.Read(p)
	if full := h.room.Hold(n); full != nil {
		return 0, full
	}
	return n, err
}

// fill reads the file into the input's upload field. If file is nil, it uses the content that the field already has.
// It then waits until there is enough memory to parse the content.
func (a *Admission) fill(ctx context.Context, input reflect.Value, file io.Reader) error {
	upload := a.definition.Upload
	target := input.FieldByIndex(upload.index)
	if file != nil {
		content, err := a.Read(file)
		if err != nil {
			return err
		}
		target.SetBytes(content)
	}
	if err := upload.check(target.Bytes()); err != nil {
		return err
	}
	if len(a.files) == 0 {
		a.files = []Upload{target.Bytes()}
	}
	return a.room.Parse(ctx, a.files...)
}

// LoadFile calls load for a file that is not an [Upload], such as a stored one, and reserves the memory to parse it and
// the files in beside.
// It may wait, so it is for a Staged operation outside any transaction. Call leave once the files' work is done.
func (c *Call) LoadFile(ctx context.Context, load func() ([]byte, error), beside ...Upload) (file []byte, leave func(), err error) {
	room, err := c.runner.ports.Limits.Room(ctx, c.Actor)
	if err != nil {
		return nil, nil, err
	}
	if file, err = load(); err == nil {
		err = room.Hold(len(file))
	}
	if err == nil {
		err = room.Parse(ctx, append([]Upload{file}, beside...)...)
	}
	if err != nil {
		room.Leave()
		return nil, nil, err
	}
	return file, room.Leave, nil
}

// AdmitAs holds the call to the limits of another operation, whose work it is about to do.
// It may wait, so it is for a Staged operation outside any transaction.
func (c *Call) AdmitAs(ctx context.Context, other *Definition) (leave func(), err error) {
	return c.runner.ports.Limits.Admit(ctx, c.Actor, other)
}
