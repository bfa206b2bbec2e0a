package main

import (
	"archive/zip"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/localdb"
)

const (
	maxBundleMB = 150
	// maxVerifyRatio is to the time that it takes only to unzip and hash the same file.
	maxVerifyRatio = 4
)

// measureBundle makes a bundle of a long chain with ballast export, and checks it with ballast verify.
func measureBundle(ctx context.Context, b *bench) error {
	dir, err := os.MkdirTemp("", "ballast-bundle-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "bundle.zip")
	making, serverPeak, err := b.makeBundle(ctx, path)
	if err != nil {
		return err
	}
	floor, packed, unpacked, err := unzipAndHash(path)
	if err != nil {
		return err
	}
	verifying, err := b.verifyBundle(ctx, path)
	if err != nil {
		return err
	}

	b.table(fmt.Sprintf("%d events: %.0f MB, or %.0f MB unzipped", b.Events, megabytes(packed), megabytes(unpacked)), "Time", "CPU time", "Peak memory")
	b.row("Making it: the server", inSeconds(making.Elapsed), "", b.atMost("the server's peak memory", megabytes(serverPeak), maxBundleMB, "MB"))
	b.row("Making it: ballast export", "", "", b.atMost("export's peak memory", megabytes(making.Peak), maxBundleMB, "MB"))
	b.row("Unzip and hash (the floor)", inSeconds(floor.Elapsed), inSeconds(floor.CPU), "")
	b.row("ballast verify", inSeconds(verifying.Elapsed), inSeconds(verifying.CPU), b.atMost("verify's peak memory", megabytes(verifying.Peak), maxBundleMB, "MB"))
	b.row("To the floor",
		b.atMost("verify's time to the floor", verifying.Elapsed.Seconds()/floor.Elapsed.Seconds(), maxVerifyRatio, "x"),
		b.atMost("verify's CPU time to the floor", verifying.CPU.Seconds()/floor.CPU.Seconds(), maxVerifyRatio, "x"), "")
	return nil
}

// makeBundle has a Postgres of its own, so that it can load the chain with COPY.
func (b *bench) makeBundle(ctx context.Context, path string) (making harness.Usage, serverPeak int64, err error) {
	dir, err := os.MkdirTemp("", "ballast-chain-")
	if err != nil {
		return making, 0, err
	}
	defer os.RemoveAll(dir)
	database, err := localdb.Start(ctx, localdb.Options{Dir: dir, Offline: true, Throwaway: true, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return making, 0, err
	}
	defer func() { err = errors.Join(err, database.Stop()) }()
	server, err := b.binary.Serve(harness.Options{
		Flags: []string{"--rate-limit", unreachedRateLimit},
		Env:   []string{"DATABASE_URL=" + database.URL(), "BALLAST_SECRET=" + rand.Text() + rand.Text()},
	})
	if err != nil {
		return making, 0, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	account := harness.NewAccount()
	if _, err := b.loadBook(ctx, server, account, modelTrades); err != nil {
		return making, 0, err
	}
	owner, err := server.SignIn(ctx, account)
	if err != nil {
		return making, 0, err
	}
	if err := server.Stop(); err != nil {
		return making, 0, err
	}
	if err := stretchChain(ctx, database.URL(), b.Events); err != nil {
		return making, 0, err
	}
	if err := server.Restart(); err != nil {
		return making, 0, err
	}
	if _, making, err = b.binary.Measure(ctx, []string{"BALLAST_URL=" + server.URL, "BALLAST_TOKEN=" + owner.Token}, "export", "--out", path); err != nil {
		return making, 0, err
	}
	memory, err := server.Memory()
	return making, memory.Peak, err
}

func (b *bench) verifyBundle(ctx context.Context, path string) (harness.Usage, error) {
	output, usage, err := b.binary.Measure(ctx, nil, "verify", "--json", path)
	if err != nil {
		return usage, err
	}
	var verdict bundle.Verdict
	if err := json.Unmarshal(output, &verdict); err != nil {
		return usage, err
	}
	return usage, atLeast("the events verified under a checkpoint", int(verdict.SealedThrough), b.Events)
}

// unzipAndHash is the least that any verifier does, with the same inflater and SHA-256 as ballast's.
func unzipAndHash(path string) (usage harness.Usage, packed, unpacked int64, err error) {
	started, cpuBefore := time.Now(), ownCPU()
	archive, err := zip.OpenReader(path)
	if err != nil {
		return usage, 0, 0, err
	}
	defer archive.Close()
	if _, err := fs.Stat(archive, "statements/main.json"); err != nil {
		return usage, 0, 0, err
	}
	for _, entry := range archive.File {
		content, err := entry.Open()
		if err != nil {
			return usage, 0, 0, err
		}
		size, err := io.Copy(sha256.New(), content)
		if err := errors.Join(err, content.Close()); err != nil {
			return usage, 0, 0, err
		}
		packed, unpacked = packed+int64(entry.CompressedSize64), unpacked+size
	}
	return harness.Usage{Elapsed: time.Since(started), CPU: ownCPU() - cpuBefore}, packed, unpacked, nil
}

func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func megabytes(bytes int64) float64       { return float64(bytes) / 1e6 }
func inSeconds(took time.Duration) string { return fmt.Sprintf("%.1f s", took.Seconds()) }
