package limit

import (
	"bytes"
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/ballast-desk/ballast/domain/op"
)

// A replica's memory for files is 2 GiB, in three parts. Large files wait in a line of their own, so they never hold up small ones.
const (
	// receivedMemory holds the files themselves. It is taken as their bytes arrive, so a slow sender reserves nothing.
	receivedMemory = 512 << 20
	// smallMemory is for parsing files that need up to mostSmall each, and largeMemory for the rest.
	smallMemory, largeMemory = 512 << 20, 1024 << 20
	mostSmall                = smallMemory / 2
)

// The most memory that parsing a file takes is a fixed amount, plus an amount for each byte. Very short rows cost the most.
const (
	plainLeast, plainPerByte = 16 << 20, 125
	// A packed file is a zip, a workbook or a gzip.
	packedLeast, packedPerByte = 64 << 20, 800
)

// files shares out the memory. A person, with their agents, has one call with files at a time in all of their teams together.
type files struct {
	people                 *lines
	received, small, large *semaphore.Weighted
}

func newFiles() files {
	return files{
		people: newLines(1, patience), received: semaphore.NewWeighted(receivedMemory),
		small: semaphore.NewWeighted(smallMemory), large: semaphore.NewWeighted(largeMemory),
	}
}

// Room waits for the person's turn to send a file. It keeps the replica from running out of memory, so it
// applies even when limits are off.
func (s *Service) Room(ctx context.Context, actor op.Actor) (op.Room, error) {
	r := &room{files: &s.files}
	if !r.places.take(ctx, s.files.people, actor.UserID) {
		return nil, op.Throttle(ctx, heavyRetry, "you and your agents may have one file read at a time, in all of your teams, and this one's turn did not come")
	}
	return r, nil
}

type room struct {
	files  *files
	places places
	// arrived is the bytes so far, and counted the part of them that was taken from the replica's memory.
	arrived, counted int64
}

// Hold reserves memory for bytes that have arrived. It fails rather than waits, since two files that each waited for the other's
// memory would deadlock. The first [op.MaxCallBytes] are not counted, so a small file always gets in.
func (r *room) Hold(size int) error {
	r.arrived += int64(size)
	more := max(0, r.arrived-op.MaxCallBytes) - r.counted
	if !r.files.received.TryAcquire(more) {
		return busyWithFiles()
	}
	r.counted += more
	return nil
}

// Parse waits for the memory that parsing the uploads needs. If they need more than largeMemory they take all of it, so no other large
// file is parsed at the same time.
func (r *room) Parse(ctx context.Context, uploads ...op.Upload) error {
	need, from := min(toParse(uploads), largeMemory), r.files.small
	if need > mostSmall {
		from = r.files.large
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if from.Acquire(ctx, need) != nil {
		return busyWithFiles()
	}
	r.places = append(r.places, func() { from.Release(need) })
	return nil
}

func (r *room) Leave() {
	r.files.received.Release(r.counted)
	r.places.leave()
}

func toParse(uploads []op.Upload) (need int64) {
	for _, file := range uploads {
		if size := int64(len(file)); bytes.HasPrefix(file, []byte("PK")) || bytes.HasPrefix(file, []byte("\x1f\x8b")) {
			need += packedLeast + packedPerByte*size
		} else {
			need += plainLeast + plainPerByte*size
		}
	}
	return need
}

func busyWithFiles() error {
	return op.Throttled(heavyRetry, "the server is reading as many large files as its memory allows")
}
