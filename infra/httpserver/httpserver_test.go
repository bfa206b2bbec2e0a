package httpserver

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	brief = 200 * time.Millisecond
	// ample is never reached by a test that passes.
	ample = time.Minute
)

func start(t *testing.T, limits patience, handler http.HandlerFunc) (*Server, string) {
	t.Helper()
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := newServer(handler, limits)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.server.Close() })
	return server, listener.Addr().String()
}

func send(t *testing.T, address, text string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(ample)))
	_, err = io.WriteString(conn, text)
	require.NoError(t, err)
	return conn
}

func post(length int) string {
	return fmt.Sprintf("POST / HTTP/1.1\r\nHost: test\r\nConnection: close\r\nContent-Length: %d\r\n\r\n", length)
}

func readBody(w http.ResponseWriter, r *http.Request) {
	if _, err := io.Copy(io.Discard, r.Body); err != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
}

func TestAClientThatFallsSilentIsDropped(t *testing.T) {
	for name, silent := range map[string]struct {
		after   string
		handler http.HandlerFunc
	}{
		"in the headers":           {"POST / HTTP/1.1\r\nHo", readBody},
		"in the body":              {post(100) + "some", readBody},
		"in a body that is unread": {strings.Replace(post(100), "close", "keep-alive", 1), func(http.ResponseWriter, *http.Request) {}},
		"between requests":         {"GET / HTTP/1.1\r\nHost: test\r\n\r\n", readBody},
	} {
		t.Run(name, func(t *testing.T) {
			_, address := start(t, patience{Header: brief, Idle: brief, Read: brief, Write: ample}, silent.handler)
			_, err := io.ReadAll(send(t, address, silent.after))
			assert.NotErrorIs(t, err, os.ErrDeadlineExceeded)
		})
	}
}

func TestABodyThatTricklesIsDropped(t *testing.T) {
	failure := make(chan error, 1)
	_, address := start(t, patience{Read: 5 * brief, Write: ample}, func(_ http.ResponseWriter, r *http.Request) {
		_, err := io.Copy(io.Discard, r.Body)
		failure <- err
	})
	const length = 500
	conn := send(t, address, post(length))
	for sent := 0; sent < length && len(failure) == 0; sent++ {
		_, _ = conn.Write([]byte{'x'}) // the server is about to hang up
		time.Sleep(brief / 4)
	}
	assert.ErrorIs(t, <-failure, os.ErrDeadlineExceeded)
}

func TestASlowUploadAndALongCallOutlastEveryDeadline(t *testing.T) {
	const limit, parts, part = 2 * time.Second, 25, 4 << 10
	_, address := start(t, patience{Header: limit, Idle: limit, Read: limit, Write: limit}, func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		_, _ = r.Body.Read(make([]byte, 1)) // as a decoder does that looks for more
		time.Sleep(limit + brief)
		fmt.Fprintf(w, "read %d, context %v", size, r.Context().Err())
	})
	conn := send(t, address, post(parts*part))
	for range parts {
		_, err := conn.Write(bytes.Repeat([]byte{'x'}, part))
		require.NoError(t, err)
		time.Sleep(limit / 20)
	}
	reply, err := io.ReadAll(conn)
	require.NoError(t, err)
	assert.Contains(t, string(reply), "read 102400, context <nil>")
}

func TestAClientThatTakesNoReplyIsDropped(t *testing.T) {
	failure := make(chan error, 1)
	_, address := start(t, patience{Write: brief}, func(w http.ResponseWriter, _ *http.Request) {
		var err error
		for part := make([]byte, 1<<20); err == nil; {
			_, err = w.Write(part)
		}
		failure <- err
	})
	send(t, address, "GET / HTTP/1.1\r\nHost: test\r\n\r\n")
	select {
	case err := <-failure:
		assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
	case <-time.After(ample):
		t.Fatal("the handler is still writing")
	}
}

func TestDrainingCutsOffACallThatWillNotEnd(t *testing.T) {
	entered, cancelled := make(chan struct{}), make(chan struct{})
	server, address := start(t, defaultPatience, func(_ http.ResponseWriter, r *http.Request) {
		close(entered)
		<-r.Context().Done()
		close(cancelled)
	})
	send(t, address, "GET / HTTP/1.1\r\nHost: test\r\n\r\n")
	<-entered
	ctx, cancel := context.WithTimeout(t.Context(), brief)
	defer cancel()
	assert.ErrorContains(t, server.Drain(ctx), "cut off")
	select {
	case <-cancelled:
	case <-time.After(ample):
		t.Fatal("the call goes on")
	}
}
