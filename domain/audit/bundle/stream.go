package bundle

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"
)

var errLongLine = fmt.Errorf("the zip is too large: a line is over %d MiB", maxLine>>20)

// stream reads one of a bundle's long files, and hashes it on the way.
type stream struct {
	name   string
	reader *bufio.Reader
	digest hash.Hash
	// gathered holds what does not fit in the reader's buffer.
	gathered []byte
}

// stream opens a long file. One that is absent is empty.
func (a *archive) stream(name string) *stream {
	var content io.Reader = strings.NewReader("")
	if entry := a.files[name]; entry != nil {
		var err error
		// Closing it would only return its decompressor to a pool.
		if content, err = entry.Open(); err != nil {
			content = failing{err}
		}
	}
	digest := sha256.New()
	return &stream{name: name, digest: digest, reader: bufio.NewReaderSize(io.TeeReader(content, digest), streamBuffer)}
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

// line returns the next line without its line feed, or io.EOF. It is good until the next call.
func (s *stream) line() ([]byte, error) {
	line, err := s.reader.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		s.gathered = append(s.gathered[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = s.reader.ReadSlice('\n')
			if len(s.gathered)+len(line) > maxLine {
				return nil, fmt.Errorf("%w in %s", errLongLine, s.name)
			}
			s.gathered = append(s.gathered, line...)
		}
		line = s.gathered
	}
	switch {
	case err == nil:
		return line[:len(line)-1], nil
	case !errors.Is(err, io.EOF):
		return nil, unpacking(err)
	case len(line) > 0:
		return nil, errors.New("the last line has no line feed")
	default:
		return nil, io.EOF
	}
}

// continuesWith reads as many bytes as want has, and reports whether they are the same.
func (s *stream) continuesWith(want []byte) bool {
	for len(want) > 0 {
		got, err := s.reader.Peek(min(len(want), streamBuffer))
		if err != nil || !bytes.HasPrefix(want, got) {
			return false
		}
		_, _ = s.reader.Discard(len(got)) // they are in the buffer
		want = want[len(got):]
	}
	return true
}

// finish returns the hash of a file that should have nothing more in it.
func (s *stream) finish() (string, error) {
	switch _, err := s.reader.ReadByte(); {
	case err == nil:
		return "", errors.New("it goes on after all that the manifest's events account for")
	case !errors.Is(err, io.EOF):
		return "", unpacking(err)
	}
	return hex.EncodeToString(s.digest.Sum(nil)), nil
}
