package tabular

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
)

// maxNesting allows a workbook in a zip in a gzip, and stops an archive that holds itself.
const maxNesting = 3

// Open reads a file's tables. The encoding, which may be blank, is that of text with no byte-order mark.
func Open(ctx context.Context, content []byte, encoding string) (*File, error) {
	page, err := namedEncoding(encoding)
	if err != nil {
		return nil, err
	}
	l := &loader{ctx: ctx, encoding: page, allowances: allowancesFor(len(content))}
	if err := l.load(content, 0); err != nil {
		return nil, err
	}
	l.file.Tables = slices.DeleteFunc(l.file.Tables, func(t *Table) bool { return len(t.Rows) == 0 })
	if len(l.file.Tables) == 0 {
		return nil, Refuse("%s", strings.Join(append([]string{"has no rows."}, l.file.Warnings...), " "))
	}
	for _, table := range l.file.Tables {
		table.countCrowdedRows()
	}
	return &l.file, nil
}

func (l *loader) load(content []byte, depth int) error {
	starts := func(magic string) bool { return bytes.HasPrefix(content, []byte(magic)) }
	switch {
	case l.ctx.Err() != nil:
		return l.ctx.Err()
	case len(content) > MaxBytes:
		return tooLarge("is larger than %d MiB", MaxBytes>>20)
	case depth > maxNesting:
		return Refuse("has archives within archives: unpack it first")
	case starts("PK\x03\x04"), starts("PK\x05\x06"):
		return l.loadZip(content, depth)
	case starts("\x1f\x8b"):
		return l.loadGzip(content, depth)
	case starts("SQLite format 3\x00"):
		return l.loadSQLite(content)
	case starts("\xd0\xcf\x11\xe0"):
		return Refuse("is an old Excel workbook, or one with a password: save it as .xlsx or CSV with no password")
	case starts("%PDF"):
		return Refuse("is a PDF: export it as CSV, XLSX, HTML or XML instead")
	}
	text, err := l.decode(content)
	if err != nil {
		return err
	}
	return l.loadText(unfence(text))
}

var (
	htmlTag   = regexp.MustCompile(`(?i)<(!doctype html|html|body|table)[\s>]`)
	jsonStart = regexp.MustCompile(`^(\{\s*["}]|\[\s*[\[\]{"\d-]|//.*\n\s*[\[{])`)
	// MetaTrader heads the columns of its bars <DATE>, <OPEN> and so on.
	angledHeadings = regexp.MustCompile(`^<\w+>[\t,;]<\w+>[\t,;]`)
)

func (l *loader) loadText(text string) error {
	start := strings.TrimSpace(text)
	start = start[:min(len(start), sniffBytes)]
	switch {
	case jsonStart.MatchString(start):
		return l.loadJSON(text)
	case !strings.HasPrefix(start, "<"), angledHeadings.MatchString(start):
		return l.loadDelimited(text)
	case strings.Contains(start, "<Workbook"):
		return Refuse("is an Excel 2003 XML workbook: save it as .xlsx or CSV")
	case htmlTag.MatchString(start):
		return l.loadHTML(text)
	default:
		return l.loadXML(text)
	}
}

// unfence removes the code fence around text that was copied from a chat, and keeps its line numbers.
func unfence(text string) string {
	end := strings.IndexByte(text, '\n')
	if !strings.HasPrefix(text, "```") || end < 0 {
		return text
	}
	return strings.TrimSuffix(strings.TrimRight(text[end:], " \r\n"), "```")
}

func (l *loader) loadGzip(content []byte, depth int) error {
	// Measuring first refuses a small file that unpacks to a huge one without holding any of it.
	size, err := l.measureGzip(content)
	if err != nil {
		return err
	}
	packed, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return damaged(err)
	}
	unpacked := make([]byte, size)
	if _, err := io.ReadFull(packed, unpacked); err != nil {
		return damaged(err)
	}
	return l.load(unpacked, depth+1)
}

// measureGzip finds the unpacked size without keeping the data. It checks each chunk against the allowance for
// the bytes read so far, so that a large zip bomb is refused as quickly as a small one.
func (l *loader) measureGzip(content []byte) (size int, err error) {
	const stretch = 256 << 10
	rest := bytes.NewReader(content)
	packed, err := gzip.NewReader(rest)
	for err == nil {
		var more int64
		more, err = io.CopyN(io.Discard, packed, stretch)
		size += int(more)
		soFar := allowancesFor(len(content) - rest.Len())
		if err := cmp.Or(l.ctx.Err(), soFar.bytes.spend(size), l.bytes.spend(int(more))); err != nil {
			return 0, err
		}
		if size > MaxBytes {
			return 0, tooLarge("unpacks to more than %d MiB", MaxBytes>>20)
		}
	}
	if !errors.Is(err, io.EOF) {
		return 0, damaged(err)
	}
	return size, nil
}

func (l *loader) loadZip(content []byte, depth int) error {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return damaged(err)
	}
	if len(archive.File) > maxTables {
		return tooLarge("holds more than %d files", maxTables)
	}
	switch {
	case hasPart(archive, workbookPart):
		return l.loadWorkbook(archive)
	case hasPart(archive, "content.xml"), hasPart(archive, "[content_types].xml"):
		return Refuse("is an office document but not an .xlsx workbook: save it as .xlsx or CSV")
	}
	members := slices.DeleteFunc(slices.Clone(archive.File), func(member *zip.File) bool {
		hidden := strings.HasPrefix(member.Name, "__MACOSX/") || strings.HasPrefix(path.Base(member.Name), ".")
		return hidden || member.FileInfo().IsDir()
	})
	for _, member := range members {
		// The zip reader fails on a member that is longer than it claims.
		if err := l.reserve(member.UncompressedSize64, MaxBytes); err != nil {
			return err
		}
	}
	for _, member := range members {
		tables := len(l.file.Tables)
		err := l.loadMember(member, depth)
		if _, asks := errors.AsType[imports.Questions](err); !asks && op.Is(err, op.InvalidArgument) && len(members) > 1 {
			l.file.Tables = l.file.Tables[:tables]
			l.file.Warnings = append(l.file.Warnings, fmt.Sprintf("%s in the archive was not read: %v.", Quote(member.Name), err))
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) loadMember(member *zip.File, depth int) error {
	unpacked, err := unpackMember(member)
	if err != nil {
		return err
	}
	defer func(outer string) { l.member = outer }(l.member)
	l.member = path.Join(l.member, Clean(member.Name))
	if err := l.bytes.spend(len(l.member)); err != nil {
		return err
	}
	return l.load(unpacked, depth+1)
}

// unpackMember allocates the size that the member declares. The caller must have reserved that much.
func unpackMember(member *zip.File) ([]byte, error) {
	const encrypted = 0x1
	if member.Flags&encrypted != 0 {
		return nil, Refuse("has a password: unpack it first")
	}
	packed, err := member.Open()
	if err != nil {
		return nil, damaged(err)
	}
	defer packed.Close()
	unpacked := bytes.NewBuffer(make([]byte, 0, member.UncompressedSize64+bytes.MinRead))
	if _, err := unpacked.ReadFrom(packed); err != nil {
		return nil, damaged(err)
	}
	return unpacked.Bytes(), nil
}

// reserve counts bytes that are about to be unpacked.
func (l *loader) reserve(size, most uint64) error {
	if size > most {
		return tooLarge("unpacks to more than %d MiB", most>>20)
	}
	return cmp.Or(l.ctx.Err(), l.bytes.spend(int(size)))
}

func damaged(cause error) error {
	return Refuse("is damaged or cut short (%.200s): export it again", Clean(cause.Error()))
}
