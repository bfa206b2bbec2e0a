package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/constitution/scan"
)

// standardInput, in place of a file's name, means standard input.
const standardInput = "-"

// CodeEncoding is the flag of the commands that read code.
type CodeEncoding struct {
	Encoding string `help:"Such as windows-1252, for code that is not UTF-8 and has no byte order mark."`
}

// ScanCommand checks files against the team's bans.
type ScanCommand struct {
	Remote
	Code     []string `sep:"none" placeholder:"FILE" help:"A file to scan, or - for standard input. It may be repeated."`
	Files    []string `arg:"" optional:"" name:"file" help:"More files, as pre-commit passes them."`
	Language string   `help:"python, csharp, mql, pine, javascript or go. The default follows each file's extension."`
	CodeEncoding
}

type scannedFile struct {
	File string `json:"file"`
	constitution.Scanned
}

// Run scans every file that it can read. If it cannot read one, that error decides the exit status, whatever was found in the others.
func (c *ScanCommand) Run(ctx context.Context, out io.Writer) error {
	paths := slices.Concat(c.Code, c.Files)
	if len(paths) == 0 {
		return errors.New("name a file to scan, with --code FILE")
	}
	target, err := c.Target()
	if err != nil {
		return err
	}
	var failures []error
	var finding error
	for _, path := range paths {
		in, err := c.read(path)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		scanned, err := scanCode(ctx, target, in)
		if err != nil {
			// The server would refuse the other files too.
			return errors.Join(append(failures, fmt.Errorf("%s: %w", path, err))...)
		}
		if err := c.Print(out, scannedFile{path, scanned}, describeScan(path, scanned)); err != nil {
			return err
		}
		if !scanned.Clean {
			finding = ErrFinding
		}
	}
	if len(failures) > 0 {
		return errors.Join(failures...)
	}
	return finding
}

func (c *ScanCommand) read(path string) (in constitution.ScanInput, err error) {
	if in.Code, err = c.readCode(path); err != nil {
		return in, err
	}
	if in.Language = scan.Language(c.Language); in.Language == "" {
		if in.Language, err = scan.LanguageOf(path); err != nil {
			return in, fmt.Errorf("%w, with --language", err)
		}
	}
	return in, nil
}

// scanCode has the server scan the code. It reports an empty file, such as __init__.py, as clean
// without asking, because the server would take it for a missing argument.
func scanCode(ctx context.Context, target Target, in constitution.ScanInput) (constitution.Scanned, error) {
	if strings.TrimSpace(in.Code) != "" {
		return Call(ctx, target, constitution.ScanCode, in)
	}
	return constitution.Scanned{
		Clean: true, Violations: []constitution.Violation{}, Problems: []constitution.Problem{},
		CodeSHA256: constitution.CodeHash(in.Code), Language: in.Language, Message: "Empty, so it was not scanned.",
	}, nil
}

func (e CodeEncoding) readCode(path string) (string, error) {
	file := os.Stdin
	if path != standardInput {
		var err error
		if file, err = os.Open(path); err != nil {
			return "", err
		}
		defer file.Close()
	}
	// UTF-16 takes up to twice as many bytes, plus two for a byte order mark.
	const mostBytes = 2*scan.MaxBytes + 2
	content, err := io.ReadAll(io.LimitReader(file, mostBytes+1))
	if err != nil {
		return "", err
	}
	code, err := scan.Decode(content, e.Encoding)
	if len(content) > mostBytes || len(code) > scan.MaxBytes {
		return "", fmt.Errorf("%s is over the limit of %d MiB for one scan", path, scan.MaxBytes>>20)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w, with --encoding", path, err)
	}
	return code, nil
}

// describeScan leads each finding with file:line:column, which editors and CI systems turn into a link.
func describeScan(path string, scanned constitution.Scanned) string {
	var text strings.Builder
	finding := func(place constitution.Place, message string) {
		fmt.Fprintf(&text, "%s:%d:%d: %s\n    %s\n", path, place.Line, place.Column, inert(message), inert(strings.TrimSpace(place.Content)))
	}
	for _, violation := range scanned.Violations {
		message := violation.Pattern + " is banned"
		if lesson := violation.Lesson; lesson != nil && !lesson.Superseded {
			message += ": " + lesson.Description
		}
		finding(violation.Place, message)
	}
	for _, problem := range scanned.Problems {
		finding(problem.Place, problem.Message)
	}
	fmt.Fprintf(&text, "%s: %s\n", path, scanned.Message)
	if scanned.Clean {
		fmt.Fprintf(&text, "    code_sha256 %s\n", scanned.CodeSHA256)
	}
	return text.String()
}
