// Package wordindex is the inverted index behind recall and search. It stands in for a text
// index in Postgres, which row security keeps from being used: its operators are not leakproof.
package wordindex

import (
	"encoding/binary"
	"iter"
	"math"
	"strings"
)

// wordBytes estimates a word's entry in the map, with slack, and postingsBytes is the size of [Postings].
const wordBytes, postingsBytes = 45, 48

// Index lists the documents that hold each word. The caller numbers the documents, and splits them into words.
type Index struct {
	words map[string]*Postings
	bytes int64
}

// Postings are the documents that hold one word. The zero value has none.
type Postings struct {
	// gaps has a varint for each document: how far it is from the one before.
	gaps            []byte
	last, documents int32
	// Again has those of the documents that hold the word once more, or is nil.
	Again *Postings
}

// New returns an empty index.
func New() *Index { return &Index{words: map[string]*Postings{}} }

// Add notes that a document holds a word count times. Documents come in rising order, and a second call for the same two is ignored.
func (x *Index) Add(document int, word string, count int) {
	p := x.words[word]
	if p == nil {
		p = &Postings{}
		x.words[strings.Clone(word)] = p
		x.bytes += int64(wordBytes + postingsBytes + len(word))
	} else if int(p.last) == document {
		return
	}
	for {
		before := cap(p.gaps)
		p.Add(document)
		x.bytes += int64(cap(p.gaps) - before)
		if count--; count == 0 {
			return
		}
		if p.Again == nil {
			p.Again = &Postings{}
			x.bytes += postingsBytes
		}
		p = p.Again
	}
}

// Bytes estimates the memory that is held.
func (x *Index) Bytes() int64 { return x.bytes }

// Find returns a word's postings, which are empty for an unknown word.
func (x *Index) Find(word string) Postings {
	if p := x.words[word]; p != nil {
		return *p
	}
	return Postings{}
}

// EachContaining visits the documents of every word that has part in it.
func (x *Index) EachContaining(part string, visit func(document int)) {
	for word, p := range x.words {
		if strings.Contains(word, part) {
			for document := range p.All() {
				visit(document)
			}
		}
	}
}

// Add appends a document, which must come after the others.
func (p *Postings) Add(document int) {
	p.gaps = binary.AppendUvarint(p.gaps, uint64(document-int(p.last)))
	p.last, p.documents = int32(document), p.documents+1
}

// Len counts the documents.
func (p *Postings) Len() int { return int(p.documents) }

// All gives the documents in rising order.
func (p *Postings) All() iter.Seq[int] {
	c := p.Cursor()
	return c.Before(math.MaxInt)
}

// Cursor reads postings in parts.
type Cursor struct {
	gaps []byte
	last int
}

// Cursor starts before the first document.
func (p *Postings) Cursor() Cursor { return Cursor{gaps: p.gaps} }

// Before gives the next documents that are less than end, and moves past them.
func (c *Cursor) Before(end int) iter.Seq[int] {
	return func(yield func(int) bool) {
		gaps, last, i := c.gaps, c.last, 0
		for i < len(gaps) {
			gap, size := int(gaps[i]), 1
			if gap >= 0x80 {
				long, n := binary.Uvarint(gaps[i:])
				gap, size = int(long), n
			}
			if last+gap >= end || !yield(last+gap) {
				break
			}
			last, i = last+gap, i+size
		}
		c.gaps, c.last = gaps[i:], last
	}
}
