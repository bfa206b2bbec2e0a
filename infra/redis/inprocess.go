package redis

import (
	"crypto/rand"
	"sync"
	"time"

	"github.com/alicebob/miniredis/v2"
)

// expiryTick is how late a key may expire in process. Each tick visits every key.
const expiryTick = 100 * time.Millisecond

// inProcess is a Redis on a loopback port, behind a password that only this
// process knows.
type inProcess struct {
	url  string
	stop func()
}

func startInProcess() (*inProcess, error) {
	password := rand.Text()
	server := miniredis.NewMiniRedis()
	server.RequireAuth(password)
	if err := server.Start(); err != nil {
		return nil, err
	}
	done := make(chan struct{})
	go expireKeys(server, done)
	return &inProcess{
		url: "redis://:" + password + "@" + server.Addr(),
		stop: sync.OnceFunc(func() {
			close(done)
			server.Close()
		}),
	}, nil
}

// expireKeys moves miniredis's clock, which otherwise stands still.
func expireKeys(server *miniredis.Miniredis, done <-chan struct{}) {
	ticker := time.NewTicker(expiryTick)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-done:
			return
		case now := <-ticker.C:
			server.FastForward(now.Sub(last))
			last = now
		}
	}
}
