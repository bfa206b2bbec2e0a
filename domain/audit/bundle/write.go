package bundle

import (
	"archive/zip"
	"bufio"
	"compress/flate"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/period"
	"github.com/ballast-desk/ballast/domain/op"
)

// Contents is what goes into a bundle.
type Contents struct {
	TeamID string
	Range
	CreatedAt time.Time
	// Seals are those of the range's days, and Keys those that signed them.
	Seals []audit.Seal
	Keys  []audit.PublicKey
	// EachLink visits the range's links in order. It is called once for each file that is made of them.
	EachLink func(visit func(audit.Link) error) error
	// EachImported visits in order the records of the event at seq, which [audit.HasBatch]. Only a range that has one needs it.
	EachImported func(seq int64, visit func(record []byte) error) error
	// Notes are nil in a bundle of the first two versions. Statements, if set, needs them.
	Notes      *Notes
	Statements func() ([]period.Statement, error)
}

// Write streams a bundle, signed with the ring's current key. It copies what is
// stored and judges nothing, so a chain that was tampered with gives a bundle that shows where.
func Write(w io.Writer, contents Contents, ring *audit.Keyring) error {
	b := &writer{Contents: contents, zip: zip.NewWriter(w), buffer: bufio.NewWriterSize(nil, streamBuffer), manifest: Manifest{
		Type: audit.ManifestType, TeamID: contents.TeamID, Range: contents.Range,
		CreatedAt: op.At(contents.CreatedAt), KeyID: ring.Current().ID,
	}}
	// One compressor serves every file: each takes a megabyte to set up.
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	b.zip.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	})

	b.add(guideFile, guide)
	b.stream(eventsFile, b.writeEvents)
	b.stream(chainFile, b.writeChain)
	if len(b.imports) > 0 {
		b.stream(importsFile, b.writeImports)
	}
	b.stream(decisionsFile, b.writeDecisions)
	b.addStatements()
	b.addSeals()
	b.addKeys(ring.Current())

	manifest, err := audit.Canonical(b.manifest)
	if err != nil {
		return err
	}
	b.add(manifestFile, manifest)
	b.add(signatureFile, ring.Sign(manifest))
	if b.err != nil {
		return b.err
	}
	return b.zip.Close()
}

// streamBuffer makes the calls for each line cheap.
const streamBuffer = 64 << 10

// writer does nothing more after its first error.
type writer struct {
	Contents
	zip      *zip.Writer
	buffer   *bufio.Writer
	manifest Manifest
	// imports are the seqs of the events that have records.
	imports []int64
	// newBatches means that one of those has a type which the first verifiers do not know.
	newBatches bool
	err        error
}

func (b *writer) stream(name string, fill func(io.Writer) error) {
	if b.err != nil {
		return
	}
	entry, err := b.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: b.CreatedAt})
	digest, size := sha256.New(), new(byteCount)
	if err == nil {
		b.buffer.Reset(io.MultiWriter(entry, digest, size))
		err = fill(b.buffer)
	}
	if err == nil {
		err = b.buffer.Flush()
	}
	if err != nil {
		b.err = fmt.Errorf("write %s: %w", name, err)
	}
	b.manifest.Files = append(b.manifest.Files, File{Name: name, Bytes: int64(*size), SHA256: hex.EncodeToString(digest.Sum(nil))})
}

func (b *writer) add(name string, content []byte) {
	b.stream(name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

func (b *writer) writeEvents(w io.Writer) error {
	return b.EachLink(func(link audit.Link) error {
		if audit.HasBatch(link.Type) {
			b.imports = append(b.imports, link.Seq)
			b.newBatches = b.newBatches || link.Type != audit.TradesImported && link.Type != audit.TradesVoided
		}
		return writeLine(w, link.Body)
	})
}

func (b *writer) writeChain(w io.Writer) error {
	var line []byte
	return b.EachLink(func(link audit.Link) error {
		if line == nil {
			b.manifest.PrevHash = link.PrevHash
		}
		b.manifest.LastDataHash = link.DataHash
		line = appendLink(line[:0], link.Seq, link.DataHash)
		return writeLine(w, line)
	})
}

func (b *writer) writeImports(w io.Writer) error {
	if b.EachImported == nil {
		return fmt.Errorf("event %d is an import, and its records were not given", b.imports[0])
	}
	for _, seq := range b.imports {
		if err := b.EachImported(seq, func(record []byte) error { return writeLine(w, record) }); err != nil {
			return err
		}
	}
	return nil
}

// writeDecisions leaves out what is not JSON: the verifier stops at it in any case.
func (b *writer) writeDecisions(w io.Writer) error {
	table, err := NewTable(w, b.Notes)
	if err != nil {
		return err
	}
	writeRecord := func(record []byte) error {
		if readable := table.fields.readRecord(record) == nil; !readable {
			return nil
		}
		return table.writeRow()
	}
	err = b.EachLink(func(link audit.Link) error {
		wanted := (hasRow(link.Type) || audit.HasBatch(link.Type)) && table.fields.readEvent(link.Body) == nil
		switch {
		case !wanted:
			return nil
		case audit.HasBatch(link.Type):
			return b.EachImported(link.Seq, writeRecord)
		default:
			return table.writeRow()
		}
	})
	if err == nil {
		err = table.Flush()
	}
	if b.manifest.Version = table.version; b.newBatches {
		b.manifest.Version = guardedVersion
	}
	if b.Notes != nil {
		b.manifest.Version = notedVersion
	}
	return err
}

func (b *writer) addSeals() {
	for _, seal := range b.Seals {
		stem := checkpointStem(seal.Day, seal.LastSeq, seal.Final)
		b.add(stem+".json", seal.Body)
		b.add(stem+".sig", seal.Signature)
		if seal.Token != nil {
			b.add(stem+".tsr", seal.Token)
		}
	}
}

func (b *writer) addKeys(current audit.PublicKey) {
	added := map[string]bool{}
	for _, key := range append([]audit.PublicKey{current}, b.Keys...) {
		// An id becomes a path when the zip is unpacked.
		if !added[key.ID] && keyID.MatchString(key.ID) {
			added[key.ID] = true
			b.add(keyFile(key.ID), key.PEM())
		}
	}
}

var lineFeed = []byte{'\n'}

func writeLine(w io.Writer, line []byte) error {
	if _, err := w.Write(line); err != nil {
		return err
	}
	_, err := w.Write(lineFeed)
	return err
}

type byteCount int64

func (c *byteCount) Write(p []byte) (int, error) {
	*c += byteCount(len(p))
	return len(p), nil
}
