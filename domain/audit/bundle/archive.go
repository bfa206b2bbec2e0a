package bundle

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"strings"
)

// encryptedFlag is bit 0 of an entry's flags. Package zip does not look at it.
const encryptedFlag = 1

// archive is a zip whose declared sizes are within the limits. Package zip holds each file to its declared size.
type archive struct {
	files map[string]*zip.File
	// names are in the zip's order, and a repeated one is there each time.
	names []string
}

func openArchive(file io.ReaderAt, size int64) (*archive, error) {
	directory := &limitedReaderAt{file: file, left: maxDirectory}
	reader, err := zip.NewReader(directory, size)
	if directory.left < 0 || err == nil && len(reader.File) > maxFiles {
		return nil, fmt.Errorf("the zip is too large: a bundle lists at most %d files, in %d MiB", maxFiles, maxDirectory>>20)
	}
	// Names are never used as paths here, so one such as ../x is harmless. It is reported later as a stray file.
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("not a zip, or only part of one (%w)", err)
	}
	directory.left = math.MaxInt64

	a := &archive{files: map[string]*zip.File{}}
	room := freeExpansion + maxExpansion*uint64(size)
	folder := enclosingFolder(reader.File)
	for _, entry := range reader.File {
		name, inside := strings.CutPrefix(entry.Name, folder)
		if !inside {
			name = "../" + name // so that it is a stray, and never stands in for a file of the folder
		}
		if entry.UncompressedSize64 > room {
			return nil, fmt.Errorf("the zip is too large: it unpacks to over %d times its size", maxExpansion)
		}
		room -= entry.UncompressedSize64
		if limit := sizeLimit(name); entry.UncompressedSize64 > limit {
			return nil, fmt.Errorf("the zip is too large: %.80q is over %d MiB", entry.Name, limit>>20)
		}
		if addedByPacking(entry) {
			continue
		}
		if entry.Flags&encryptedFlag != 0 || entry.Method != zip.Store && entry.Method != zip.Deflate {
			return nil, fmt.Errorf("%.80q is encrypted, or packed by a method other than Deflate: unpack the zip and pack it plainly", entry.Name)
		}
		a.files[name], a.names = entry, append(a.names, name)
	}
	if a.files[manifestFile] == nil && a.files[eventsFile] == nil {
		return nil, fmt.Errorf("not a bundle: the zip has neither %s nor %s at its top", manifestFile, eventsFile)
	}
	return a, nil
}

// enclosingFolder returns the top-level folder that holds the manifest, with its slash, or "" if there is none.
// A bundle gains such a folder when someone unpacks it and zips it again.
func enclosingFolder(entries []*zip.File) string {
	var enclosing string
	for _, entry := range entries {
		switch folder, name := path.Split(entry.Name); {
		case name != manifestFile:
		case folder == "":
			return ""
		case strings.Count(folder, "/") == 1:
			enclosing = folder
		}
	}
	return enclosing
}

// addedByPacking reports an entry for a folder, or one of the notes that macOS keeps on files.
func addedByPacking(entry *zip.File) bool {
	folder, name := path.Split(entry.Name)
	return name == "" || name == ".DS_Store" || strings.HasPrefix(folder, "__MACOSX/") && strings.HasPrefix(name, "._")
}

// sizeLimit bounds the files that are read whole. The others are streamed, or never opened.
func sizeLimit(name string) uint64 {
	switch {
	case name == manifestFile || statementName.MatchString(name):
		return maxManifest
	case name == signatureFile || isSmallFile(name):
		return maxSmallFile
	default:
		return math.MaxUint64
	}
}

func isSmallFile(name string) bool {
	return name == guideFile || keyName.MatchString(name) || checkpointName.MatchString(name)
}

func isStream(name string) bool {
	return name == eventsFile || name == chainFile || name == importsFile || name == decisionsFile
}

// read returns the whole of a file that has a [sizeLimit].
func (a *archive) read(name string) ([]byte, error) {
	entry := a.files[name]
	if entry == nil {
		return nil, errors.New("the file is missing")
	}
	reader, err := entry.Open()
	if err != nil {
		return nil, unpacking(err)
	}
	defer reader.Close()
	content, err := io.ReadAll(reader)
	if err != nil {
		return nil, unpacking(err)
	}
	return content, nil
}

func unpacking(err error) error { return fmt.Errorf("the file cannot be unpacked (%w)", err) }

// limitedReaderAt limits how much package zip may read while opening, so that it cannot load a list of millions of names.
type limitedReaderAt struct {
	file io.ReaderAt
	left int64
}

func (r *limitedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, errors.New("read too much")
	}
	return r.file.ReadAt(p, offset)
}
