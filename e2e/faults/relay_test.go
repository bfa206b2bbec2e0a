//go:build linux

package faults

import (
	"bytes"
	"fmt"
	"net"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

var (
	// eventMark is in the bytes of every event, and so in each transaction that records one.
	eventMark = []byte(`"recorded_at"`)
	// committedMessage is the CommandComplete with which Postgres reports a commit.
	committedMessage = []byte("C\x00\x00\x00\x0bCOMMIT\x00")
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

	var recorded atomic.Bool
	go func() {
		defer client.Close()
		forward(client, server, func(reply []byte) bool {
			return bytes.Contains(reply, committedMessage) && recorded.Swap(false) && takeOne(&r.repliesToLose)
		})
	}()
	// The event is the last thing that a transaction sends, with its commit or just before it.
	forward(server, client, func(sent []byte) bool {
		return bytes.Contains(sent, eventMark) && !recorded.Swap(true) && takeOne(&r.commitsToLose)
	})
}

// forward copies until either end hangs up, or a piece is lost.
func forward(to, from net.Conn, lost func([]byte) bool) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil || lost(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func takeOne(left *atomic.Int64) bool {
	n := left.Load()
	return n > 0 && left.CompareAndSwap(n, n-1)
}
