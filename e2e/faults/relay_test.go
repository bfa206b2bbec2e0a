//go:build linux

package faults

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

var (
	// eventMark is in the bytes of every event, and so in each transaction that records one.
	eventMark = []byte(`"recorded_at"`)
	// commitMessage is the simple query with which the driver commits.
	commitMessage = []byte("Q\x00\x00\x00\x0bcommit\x00")
)

// relay is the network between the replicas and Postgres. It can break at the
// worst moment: either side of a commit, which the replica cannot tell apart.
type relay struct {
	url string
	// commitsToLose and repliesToLose count down the next transactions that record an event.
	commitsToLose, repliesToLose atomic.Int64
	// closed makes it hang up on new connections, and count them in turnedAway.
	closed     atomic.Bool
	turnedAway atomic.Int64
}

func startRelay(t *testing.T, to *postgres) *relay {
	t.Helper()
	config, err := pgconn.ParseConfig(to.url)
	require.NoError(t, err)
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })

	// A throwaway server would acknowledge a commit before it has written it. Only a lost machine would need fsync too.
	r := &relay{url: fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable&synchronous_commit=on", config.User, listener.Addr(), config.Database)}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.join(client, network, address)
		}
	}()
	return r
}

func (r *relay) join(client net.Conn, network, address string) {
	defer client.Close()
	if r.closed.Load() {
		r.turnedAway.Add(1)
		return
	}
	server, err := net.Dial(network, address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}()
	r.forward(server, client)
}

func (r *relay) forward(server, client net.Conn) {
	buffer, recorded := make([]byte, 64<<10), false
	for {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		sent := buffer[:n]
		recorded = recorded || bytes.Contains(sent, eventMark)
		if recorded && bytes.HasSuffix(sent, commitMessage) {
			recorded = false
			if takeOne(&r.commitsToLose) {
				return
			}
			if takeOne(&r.repliesToLose) {
				_ = client.Close()
			}
		}
		if _, err := server.Write(sent); err != nil {
			return
		}
	}
}

func takeOne(left *atomic.Int64) bool {
	n := left.Load()
	return n > 0 && left.CompareAndSwap(n, n-1)
}
