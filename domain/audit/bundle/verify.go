package bundle

import (
	"bytes"
	"errors"
	"io"

	"github.com/ballast-desk/ballast/domain/audit"
)

// Trust is what a verifier knows from elsewhere than the bundle.
type Trust struct {
	// Tokens judges timestamps. It is required.
	Tokens audit.TokenChecker
	// Keys are the [audit.Fingerprint] of every key that may have signed. With none, the bundle's own are used, and the verdict says so.
	Keys []string
	// Kept are copies from earlier, which the history must still agree with.
	Kept []Kept
}

// Verify checks a bundle with no network and no clock, in bounded memory. It
// returns an error, and no verdict, if the file is not a bundle that this build can read within its limits.
func Verify(file io.ReaderAt, size int64, trust Trust) (Verdict, error) {
	archive, err := openArchive(file, size)
	if err != nil {
		return Verdict{}, err
	}
	v := &verifier{archive: archive, trust: trust, listed: map[string]File{}, keys: map[string]audit.PublicKey{}}

	body, err := archive.read(manifestFile)
	if err == nil {
		v.manifest, err = parseManifest(body)
	}
	if errors.Is(err, errVersion) {
		return Verdict{}, err
	} else if err != nil {
		v.find(BadManifest, manifestFile, 0, "%v", err)
		return v.verdict(), nil
	}

	v.checkFileList()
	v.checkGuide()
	v.loadKeys()
	if signature, err := archive.read(signatureFile); err != nil {
		v.find(BadFile, signatureFile, 0, "%v", err)
	} else {
		v.checkSignature(manifestFile, v.manifest.KeyID, body, signature)
	}
	v.loadCheckpoints()
	v.placeKept()
	if err := v.checkEvents(); err != nil {
		return Verdict{}, err
	}
	return v.verdict(), nil
}

// verifier is the state of one [Verify].
type verifier struct {
	*archive
	trust    Trust
	manifest Manifest
	listed   map[string]File
	keys     map[string]audit.PublicKey
	// signers are the ids of the keys that signed something, in order of appearance.
	signers []string
	// checkpoints and marks are in order of their last seq.
	checkpoints []checkpoint
	marks       []placedMark

	// statements are the books that have one.
	statements []string

	history  history
	findings []Finding
	// omitted counts the findings beyond maxFindings.
	omitted int
}

// checkFileList checks that the zip and the manifest have the same files, each once.
func (v *verifier) checkFileList() {
	for _, file := range v.manifest.Files {
		_, repeated := v.listed[file.Name]
		switch {
		case repeated:
			v.find(BadManifest, manifestFile, 0, "it lists %.80q twice", file.Name)
		case !isStream(file.Name) && !isSmallFile(file.Name) && (v.manifest.Version < notedVersion || !statementName.MatchString(file.Name)):
			v.find(BadManifest, manifestFile, 0, "it lists %.80q, which is no part of a bundle", file.Name)
		case v.files[file.Name] == nil:
			v.find(BadFile, file.Name, 0, "the manifest lists it, but it is missing")
		}
		v.listed[file.Name] = file
	}
	for _, name := range []string{eventsFile, chainFile, decisionsFile, guideFile} {
		if !v.lists(name) {
			v.find(BadManifest, manifestFile, 0, "it does not list %s", name)
		}
	}
	seen := map[string]bool{}
	for _, name := range v.names {
		switch {
		case seen[name]:
			v.find(BadFile, "", 0, "the zip holds %.80q twice", name)
		case !v.lists(name) && name != manifestFile && name != signatureFile:
			v.find(BadFile, "", 0, "the zip holds %.80q, which the manifest does not list", name)
		case !v.files[name].Mode().IsRegular():
			v.find(BadFile, "", 0, "the zip holds %.80q as something other than a file", name)
		}
		seen[name] = true
	}
}

func (v *verifier) lists(name string) bool {
	_, listed := v.listed[name]
	return listed
}

// content returns a small file if it is there and is what the manifest lists. If not, there is a finding.
func (v *verifier) content(name string) ([]byte, bool) {
	if v.lists(name) && v.files[name] == nil {
		return nil, false
	}
	content, err := v.read(name)
	if err != nil {
		v.find(BadFile, name, 0, "%v", err)
		return nil, false
	}
	return content, v.checkHash(name, audit.ContentHash(content))
}

func (v *verifier) checkHash(name, hash string) bool {
	listed := v.listed[name]
	same := listed.SHA256 == hash && uint64(listed.Bytes) == v.files[name].UncompressedSize64
	if !same {
		v.find(BadFile, name, 0, "its hash or size is not the manifest's")
	}
	return same
}

func (v *verifier) checkGuide() {
	if page, ok := v.content(guideFile); ok && !bytes.Equal(page, guide) {
		v.find(BadReadable, guideFile, 0, "it is not the page that every bundle carries: do not follow it")
	}
}
