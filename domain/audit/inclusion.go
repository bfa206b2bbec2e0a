package audit

import (
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/transparency-dev/merkle/compact"
	"github.com/transparency-dev/merkle/proof"
	"github.com/transparency-dev/merkle/rfc6962"
)

// InclusionPath is the RFC 6962 audit path, from the leaf upwards, of the leaf at index
// (from 0) in a [Tree] of size leaves. feed must add them all in order, as hashes in hex.
func InclusionPath(index, size int64, feed func(add func(hash string) error) error) ([]string, error) {
	nodes, err := proof.Inclusion(uint64(index), uint64(size))
	if err != nil {
		return nil, err
	}
	leaves, found := ranges.NewEmptyRange(0), make([][]byte, len(nodes.IDs))
	keep := func(id compact.NodeID, hash []byte) {
		if i := slices.Index(nodes.IDs, id); i >= 0 {
			found[i] = hash
		}
	}
	err = feed(func(hash string) error {
		leaf, err := HashBytes(hash)
		if err != nil {
			return err
		}
		return leaves.Append(rfc6962.DefaultHasher.HashLeaf(leaf), keep)
	})
	if err != nil {
		return nil, err
	}
	if leaves.End() != uint64(size) {
		return nil, fmt.Errorf("a tree of %d leaves was given %d", size, leaves.End())
	}
	siblings, err := nodes.Rehash(found, rfc6962.DefaultHasher.HashChildren)
	path := make([]string, len(siblings))
	for i, sibling := range siblings {
		path[i] = hex.EncodeToString(sibling)
	}
	return path, err
}
