package bundle

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math"
)

// archive is a zip whose declared sizes are within the limits. Package zip holds each file to its declared size.
type archive struct {
	files map[string]*zip.File
	// names are in the zip's order, and a repeated one is there each time.
	names []string
}

func openArchive(file io.ReaderAt, size int64) (*archive, error) {
	directory := &rationed{file: file, left: maxDirectory}
	reader, err := zip.NewReader(directory, size)
	if directory.left < 0 || err == nil && len(reader.File) > maxFiles {
		return nil, fmt.Errorf("the zip is too large: a bundle lists at most %d files, in %d MiB", maxFiles, maxDirectory>>20)
	}
	// No name is used as a path, and one that climbs out is reported as a stray file.
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("not a zip, or only part of one (%w)", err)
	}
	directory.left = math.MaxInt64

	a := &archive{files: map[string]*zip.File{}}
	room := freeExpansion + maxExpansion*uint64(size)
	for _, entry := range reader.File {
		if entry.UncompressedSize64 > room {
			return nil, fmt.Errorf("the zip is too large: it unpacks to over %d times its size", maxExpansion)
		}
		room -= entry.UncompressedSize64
		if limit := sizeLimit(entry.Name); entry.UncompressedSize64 > limit {
			return nil, fmt.Errorf("the zip is too large: %.80q is over %d MiB", entry.Name, limit>>20)
		}
		// Packing a bundle's folder again adds these.
		if entry.Name == "checkpoints/" || entry.Name == "keys/" {
			continue
		}
		a.files[entry.Name], a.names = entry, append(a.names, entry.Name)
	}
	if a.files[manifestFile] == nil && a.files[eventsFile] == nil {
		return nil, fmt.Errorf("not a bundle: the zip has neither %s nor %s at its top", manifestFile, eventsFile)
	}
	return a, nil
}

// sizeLimit bounds the files that are read whole. The others are streamed, or never opened.
func sizeLimit(name string) uint64 {
	switch {
	case name == manifestFile:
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

// rationed stops package zip from loading a list of millions of names.
type rationed struct {
	file io.ReaderAt
	left int64
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, errors.New("read too much")
	}
	return r.file.ReadAt(p, offset)
}
