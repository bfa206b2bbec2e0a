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
	path, err := pathOf(index, size, func(add func(node []byte) error) error {
		return feed(func(hash string) error {
			leaf, err := HashBytes(hash)
			if err != nil {
				return err
			}
			return add(rfc6962.DefaultHasher.HashLeaf(leaf))
		})
	})
	return inHex(path), err
}

// pathAmong is the audit path of one of a level's nodes.
func pathAmong(index int, level [][]byte) ([][]byte, error) {
	return pathOf(int64(index), int64(len(level)), func(add func([]byte) error) error {
		for _, node := range level {
			if err := add(node); err != nil {
				return err
			}
		}
		return nil
	})
}

func pathOf(index, size int64, feed func(add func(node []byte) error) error) ([][]byte, error) {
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
	if err := feed(func(node []byte) error { return leaves.Append(node, keep) }); err != nil {
		return nil, err
	}
	if leaves.End() != uint64(size) {
		return nil, fmt.Errorf("a tree of %d leaves was given %d", size, leaves.End())
	}
	return nodes.Rehash(found, rfc6962.DefaultHasher.HashChildren)
}

func inHex(hashes [][]byte) []string {
	texts := make([]string, len(hashes))
	for i, hash := range hashes {
		texts[i] = hex.EncodeToString(hash)
	}
	return texts
}
