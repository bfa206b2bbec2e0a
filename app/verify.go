package app

import (
	"fmt"
	"io"
	"os"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/infra/tsa"
)

// verifyCommand is here, not in api/cli, because it needs infra/tsa to check timestamps.
type verifyCommand struct {
	Bundle     string   `arg:"" help:"The zip that ballast export or the console saved."`
	TSARoots   string   `name:"tsa-roots" placeholder:"FILE" help:"The root certificates, in PEM form, of the timestamp authorities that you trust. Defaults to Sigstore's root, which is built in."`
	Key        []string `sep:"none" placeholder:"KEY" help:"A key that you trust: its id, or a file of public keys in PEM form. Repeat it for each; a signature by any other is a finding."`
	Checkpoint []string `sep:"none" placeholder:"FILE" help:"A checkpoint, manifest or whole bundle that you kept from earlier. It may be repeated."`
	cli.Output
}

// Help is called by the parser.
func (*verifyCommand) Help() string {
	return "The exit status is 0 if the bundle is intact, whatever is left unproven; 1 if there is a finding; and 2 if it could not be checked."
}

func (c *verifyCommand) Run(stdout io.Writer) error {
	trust, err := c.trust()
	if err != nil {
		return err
	}
	verdict, err := readFile(c.Bundle, func(file io.ReaderAt, size int64) (bundle.Verdict, error) { return bundle.Verify(file, size, trust) })
	if err != nil {
		return err
	}
	if err := c.Print(stdout, verdict, verdict.String()); err != nil || verdict.Intact {
		return err
	}
	return cli.ErrFinding
}

func (c *verifyCommand) trust() (trust bundle.Trust, err error) {
	if trust.Tokens, err = tsa.NewChecker(c.TSARoots); err != nil {
		return trust, err
	}
	for _, key := range c.Key {
		fingerprints, err := fingerprintsOf(key)
		if err != nil {
			return trust, fmt.Errorf("--key must be a key's id or a file of public keys: %w", err)
		}
		trust.Keys = append(trust.Keys, fingerprints...)
	}
	for _, path := range c.Checkpoint {
		kept, err := readFile(path, func(file io.ReaderAt, size int64) (bundle.Kept, error) { return bundle.ReadKept(path, file, size) })
		if err != nil {
			return trust, fmt.Errorf("--checkpoint: %w", err)
		}
		trust.Kept = append(trust.Kept, kept)
	}
	return trust, nil
}

func fingerprintsOf(key string) ([]string, error) {
	if fingerprint, ok := bundle.FingerprintOfID(key); ok {
		return []string{fingerprint}, nil
	}
	text, err := os.ReadFile(key)
	if err != nil {
		return nil, err
	}
	fingerprints, err := bundle.FingerprintsOfPEM(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return fingerprints, nil
}

// readFile refuses a pipe, since a zip is read from its end.
func readFile[T any](path string, read func(io.ReaderAt, int64) (T, error)) (result T, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return result, err
	}
	if !info.Mode().IsRegular() {
		return result, fmt.Errorf("%s is not an ordinary file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	if result, err = read(file, info.Size()); err != nil {
		return result, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}
