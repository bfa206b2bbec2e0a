package audit

import (
	"encoding/hex"
	"fmt"

	"github.com/transparency-dev/merkle/compact"
	"github.com/transparency-dev/merkle/rfc6962"
)

var ranges = &compact.RangeFactory{Hash: rfc6962.DefaultHasher.HashChildren}

// Tree computes an RFC 6962 tree hash in logarithmic memory. A leaf hashes as
// SHA-256(0x00 || leaf) and a node as SHA-256(0x01 || left || right), where left
// covers the largest power of two below the count. The zero value is an empty tree.
type Tree struct {
	leaves *compact.Range
}

// Add appends a leaf.
func (t *Tree) Add(leaf []byte) { t.addNode(rfc6962.DefaultHasher.HashLeaf(leaf)) }

// addNode appends a leaf's hash, or the root of a subtree as high as those before it.
func (t *Tree) addNode(hash []byte) {
	if t.leaves == nil {
		t.leaves = ranges.NewEmptyRange(0)
	}
	if err := t.leaves.Append(hash, nil); err != nil {
		panic(err) // only for a range that Append did not build
	}
}

// AddHash appends the raw 32 bytes of a hash in hex. A day's leaves are its events' data_hash, in order.
func (t *Tree) AddHash(hash string) error {
	leaf, err := HashBytes(hash)
	if err == nil {
		t.Add(leaf)
	}
	return err
}

// Root is the hash, in lower-case hex, of the leaves so far; more may follow. An empty tree has the root "".
func (t *Tree) Root() string {
	if t.leaves == nil {
		return ""
	}
	root, err := t.leaves.GetRootHash(nil)
	if err != nil {
		panic(err) // only for a range that does not begin at 0
	}
	return hex.EncodeToString(root)
}

// HashBytes decodes a SHA-256 hash from 64 hex characters.
func HashBytes(hash string) ([]byte, error) {
	raw, err := hex.DecodeString(hash)
	if err != nil || len(hash) != len(GenesisHash) {
		return nil, fmt.Errorf("%.70q is not a hash of 64 hex characters", hash)
	}
	return raw, nil
}
