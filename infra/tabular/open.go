package tabular

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// maxNesting allows a workbook in a zip in a gzip, and stops an archive that holds itself.
const maxNesting = 3

// Open reads a file's tables. The encoding, which may be blank, is for text that is not Unicode.
func Open(ctx context.Context, content []byte, encoding string) (*File, error) {
	l := &loader{ctx: ctx, encoding: encoding}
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
	start = start[:min(len(start), 4096)]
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
	unpack := func(to io.Writer) (int64, error) {
		packed, err := gzip.NewReader(bytes.NewReader(content))
		if err != nil {
			return 0, err
		}
		return io.Copy(to, io.LimitReader(packed, MaxBytes+1))
	}
	// Measuring first refuses a small file that unpacks to a huge one without holding any of it.
	size, err := unpack(io.Discard)
	if err != nil {
		return damaged(err)
	}
	if err := l.reserve(uint64(size), MaxBytes); err != nil {
		return err
	}
	unpacked := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := unpack(unpacked); err != nil {
		return damaged(err)
	}
	return l.load(unpacked.Bytes(), depth+1)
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
	case findPart(archive, workbookPart) != nil:
		return l.loadWorkbook(archive)
	case findPart(archive, "content.xml") != nil, findPart(archive, "[Content_Types].xml") != nil:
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
		if op.Is(err, op.InvalidArgument) && len(members) > 1 {
			l.file.Tables = l.file.Tables[:tables]
			l.file.Warnings = append(l.file.Warnings, fmt.Sprintf("%s in the archive was not read: %v.", Quote(member.Name), err))
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) loadMember(member *zip.File, depth int) error {
	const encrypted = 0x1
	if member.Flags&encrypted != 0 {
		return Refuse("has a password: unpack it first")
	}
	packed, err := member.Open()
	if err != nil {
		return damaged(err)
	}
	defer packed.Close()
	var unpacked bytes.Buffer
	if _, err := unpacked.ReadFrom(packed); err != nil {
		return damaged(err)
	}
	defer func(outer string) { l.member = outer }(l.member)
	l.member = path.Join(l.member, Clean(member.Name))
	return l.load(unpacked.Bytes(), depth+1)
}

// reserve counts bytes that are about to be unpacked.
func (l *loader) reserve(size, most uint64) error {
	if size > most {
		return tooLarge("unpacks to more than %d MiB", most>>20)
	}
	if l.unpacked += int64(size); l.unpacked > MaxUnpackedBytes {
		return tooLarge("unpacks to more than %d MiB", MaxUnpackedBytes>>20)
	}
	return nil
}

func damaged(cause error) error {
	return Refuse("is damaged or cut short (%.200s): export it again", Clean(cause.Error()))
}
