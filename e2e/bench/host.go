package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/localdb"
)

// host is a server on a real Redis, and a managed Postgres that the benchmark can reach too.
type host struct {
	*harness.Server
	databaseURL string

	binary   harness.Binary
	database *localdb.Server
	redis    *harness.Redis
	// temporary is the data's folder, unless that is kept.
	temporary string
}

// host keeps its data under name, if there is one and --data-dir was given.
func (b *bench) host(ctx context.Context, name string, flags ...string) (_ *host, err error) {
	h, dir := &host{binary: b.binary}, filepath.Join(b.DataDir, name)
	defer func() {
		if err != nil {
			err = errors.Join(err, h.Close())
		}
	}()
	if b.DataDir == "" || name == "" {
		if h.temporary, err = os.MkdirTemp("", "ballast-host-"); err != nil {
			return nil, err
		}
		dir = h.temporary
	}
	if h.database, err = localdb.Start(ctx, localdb.Options{Dir: dir, Offline: true, Logger: slog.New(slog.DiscardHandler)}); err != nil {
		return nil, err
	}
	h.databaseURL = h.database.URL()
	if h.redis, err = harness.NewRedis(); err != nil {
		return nil, err
	}
	if err := h.redis.Start(); err != nil {
		return nil, err
	}
	// Kept data needs the same secret each time. It guards only invented trades.
	secret := fmt.Sprintf("%x", sha256.Sum256([]byte("bench")))
	h.Server, err = b.binary.Serve(harness.Options{Flags: flags, Env: []string{"DATABASE_URL=" + h.databaseURL, "REDIS_URL=" + h.redis.URL(), "BALLAST_SECRET=" + secret}})
	return h, err
}

func (h *host) Close() (err error) {
	if h.Server != nil {
		err = h.Server.Close()
	}
	if h.redis != nil {
		h.redis.Kill()
	}
	if h.database != nil {
		err = errors.Join(err, h.database.Stop())
	}
	return errors.Join(err, os.RemoveAll(h.temporary))
}

// cpuTimes are those of this process, the server, Postgres and Redis.
type cpuTimes [4]time.Duration

// cpuTimes reads Linux's counts for this process and those that it started.
func (h *host) cpuTimes() (times cpuTimes, err error) {
	self := strconv.Itoa(os.Getpid())
	if times[0], err = cpuOf(self, false); err != nil {
		return times, err
	}
	for _, child := range childrenOf(self) {
		program, _ := os.Readlink("/proc/" + child + "/exe")
		part := 2
		if program == string(h.binary) {
			part = 1
		} else if strings.HasPrefix(filepath.Base(program), "redis") {
			part = 3
		}
		spent, err := cpuOf(child, true)
		if err != nil {
			return times, err
		}
		times[part] += spent
	}
	return times, nil
}

// cpuOf counts in Linux's ticks of 10 ms. A descendant that has ended is in its parent's figure.
func cpuOf(pid string, withDescendants bool) (spent time.Duration, err error) {
	const userTime = 11 // then the system's, and both again for children; counted from after the name
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil {
		return 0, err
	}
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))[userTime : userTime+4]
	if withDescendants {
		for _, child := range childrenOf(pid) {
			more, _ := cpuOf(child, true) // it may have just ended
			spent += more
		}
	} else {
		fields = fields[:2]
	}
	for _, field := range fields {
		ticks, err := strconv.Atoi(field)
		if err != nil {
			return 0, err
		}
		spent += time.Duration(ticks) * 10 * time.Millisecond
	}
	return spent, nil
}

func childrenOf(pid string) (children []string) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children") // the pattern is sound
	for _, list := range lists {
		pids, _ := os.ReadFile(list) // the thread may have just ended
		children = append(children, strings.Fields(string(pids))...)
	}
	return children
}
