package harness

import "os"

// OwnMemory is that of the calling process, for a benchmark that needs no server.
func OwnMemory() (Memory, error) { return memoryOf(os.Getpid()) }
