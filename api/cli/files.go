package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"os"
	"path/filepath"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// ReadUpload reads the file for an operation's upload, and refuses one that the server would.
func ReadUpload(definition *op.Definition, path string) (op.Upload, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := definition.Upload.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return content, nil
}

// Saved is a downloaded file.
type Saved struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

// Download saves an operation's file at path, whole or not at all, and over an existing one only if asked to replace it.
// If path is empty or a folder, the file takes the server's name for it and replaces nothing.
func Download[In any](ctx context.Context, target Target, operation *op.Operation[In, op.Download], in In, path string, replace bool) (Saved, error) {
	folder, name := filepath.Split(path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		folder, name = path, ""
	} else if err == nil && !info.Mode().IsRegular() {
		return Saved{}, fmt.Errorf("%s is not an ordinary file: name a file or a folder", path)
	}
	if _, err := os.Lstat(path); err == nil && name != "" && !replace {
		return Saved{}, nameTaken(path)
	}
	// Create the file before downloading. The server records each download as an event, so one that cannot be saved should not start.
	part, err := os.CreateTemp(filepath.Clean(folder), ".ballast-*.part")
	if err != nil {
		return Saved{}, fmt.Errorf("write in the folder %s: %w", filepath.Clean(folder), errors.Unwrap(err))
	}
	defer os.Remove(part.Name())
	defer part.Close()

	offered, size, err := fetch(ctx, target, operation, in, part)
	if err != nil {
		return Saved{}, err
	}
	if err := errors.Join(part.Sync(), part.Close()); err != nil {
		return Saved{}, err
	}
	switch {
	case name == "":
		path, err = reserveNumbered(folder, offered)
	case !replace:
		err = reserve(path)
	}
	if errors.Is(err, fs.ErrExist) {
		return Saved{}, nameTaken(path)
	} else if err != nil {
		return Saved{}, err
	}
	return Saved{Path: path, Bytes: size}, os.Rename(part.Name(), path)
}

func nameTaken(path string) error {
	return fmt.Errorf("%s exists: choose another name, or replace it with --force", path)
}

// reserve makes an empty file for a rename to replace. It fails with [fs.ErrExist] if the name is taken.
func reserve(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// fetch copies an operation's file to w, and returns the name that the server gave it.
func fetch[In any](ctx context.Context, target Target, operation *op.Operation[In, op.Download], in In, w io.Writer) (name string, size int64, err error) {
	reply, err := target.send(ctx, &operation.Definition, in)
	if err != nil {
		return "", 0, err
	}
	defer reply.Body.Close()
	_, disposition, _ := mime.ParseMediaType(reply.Header.Get("Content-Disposition"))
	name = disposition["filename"]
	if name != filepath.Base(name) || strings.HasPrefix(name, ".") {
		return "", 0, fmt.Errorf("%s did not answer with a file as Ballast does: check --url", target.Server)
	}
	if size, err = io.Copy(w, reply.Body); err != nil {
		return "", 0, fmt.Errorf("the download was cut short (%w): try again", err)
	}
	return name, size, nil
}

// reserveNumbered numbers a name that is taken, as a browser does.
func reserveNumbered(folder, name string) (string, error) {
	extension := filepath.Ext(name)
	path := filepath.Join(folder, name)
	for n := 2; ; n++ {
		if err := reserve(path); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
		path = filepath.Join(folder, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), n, extension))
	}
}
