package localdb

import "syscall"

// walSegment is the room that Postgres needs for another file of its write-ahead log. Without it, Postgres ends.
const walSegment = 16 << 20

// DiskFull reports whether the cluster's disk has too little room for Postgres to go on writing.
func (s *Server) DiskFull() bool {
	var disk syscall.Statfs_t
	// Some network file systems report no size at all.
	return syscall.Statfs(s.folder.path(clusterName), &disk) == nil && disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < walSegment
}
