package main

import (
	"fmt"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/infra/jobs"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/tsa"
)

const (
	// defaultAuthority is explained in docs/anchoring.md.
	defaultAuthority = "https://timestamp.sigstore.dev/api/v1/timestamp"
	// checkpointKeys labels the secret from which signing keys come. It is permanent.
	checkpointKeys = "checkpoint keys"
)

type proofFlags struct {
	TSAURL     string `name:"tsa-url" env:"BALLAST_TSA_URL" placeholder:"URL|off" help:"The RFC 3161 authority that timestamps each day's root. Defaults to Sigstore's, or to off with --offline."`
	TSARoots   string `name:"tsa-roots" env:"BALLAST_TSA_ROOTS" placeholder:"FILE" help:"The PEM certificates that the authority must chain to. Without them, timestamps are kept but never shown as verified."`
	SigningKey int    `env:"BALLAST_SIGNING_KEY" default:"1" help:"The generation of the key that signs checkpoints. Raise it to rotate the key."`
}

// proofSettings say how checkpoints are signed and timestamped. The zero value signs with the first key and anchors nothing.
type proofSettings struct {
	authorityURL string
	checker      tsa.Checker
	generation   int
	former       []secret
}

func (f proofFlags) proofSettings(offline bool) (settings proofSettings, err error) {
	if settings.generation = f.SigningKey; f.SigningKey < 1 {
		return settings, fmt.Errorf("--signing-key must be 1 or more; got %d", f.SigningKey)
	}
	if settings.authorityURL, err = f.authorityURL(offline); err != nil {
		return settings, err
	}
	if settings.checker, err = tsa.NewChecker(f.TSARoots); err != nil {
		return settings, err
	}
	settings.former, err = formerSecrets(formerKinds...)
	return settings, err
}

// authorityURL is empty when anchoring is off.
func (f proofFlags) authorityURL(offline bool) (string, error) {
	switch {
	case f.TSAURL == "off", f.TSAURL == "" && offline:
		return "", nil
	case f.TSAURL == "":
		return defaultAuthority, nil
	}
	// The value is not quoted back: it may hold a password.
	if _, ok := parseWebURL(f.TSAURL); !ok {
		return "", fmt.Errorf("--tsa-url must be off, or an http or https address such as %s", defaultAuthority)
	}
	return f.TSAURL, nil
}

func (a *app) wireProof() {
	a.keys = audit.NewKeyring(max(a.proof.generation, 1), a.secret.key(checkpointKeys), keysOf(a.proof.former, checkpointKeys)...)

	ports := trail.Ports{
		Transactor: a.db, Clock: a.clock, Store: postgres.Chain{}, Trades: postgres.Memory{}, Books: postgres.Books{},
		Keys: a.keys, Checker: a.proof.checker, RootsGiven: a.proof.checker.Roots != nil,
	}
	if a.proof.authorityURL != "" {
		ports.Authority = tsa.Client{URL: a.proof.authorityURL}
	}
	a.trail = trail.NewService(ports)
	a.trail.Register(a.runner)
	a.sweeps = append(a.sweeps, jobs.Sweep{Name: "seal_days", Every: trail.SweepInterval, Run: a.trail.Sweep})
}
