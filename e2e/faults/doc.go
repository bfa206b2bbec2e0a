// Package faults breaks what the built binary depends on while callers use it, and holds it to docs/reference/server.md.
// Its tests start their own Postgres and redis-server, signal no other process, and run on Linux only.
package faults
