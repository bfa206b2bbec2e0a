package app

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/api/cli"
)

// probeTimeout allows for /readyz to give up on both Postgres and Redis.
const probeTimeout = 5 * time.Second

// healthCommand is for an image that has no shell and no curl.
type healthCommand struct {
	Addr string `env:"BALLAST_ADDR" default:"127.0.0.1:8080" help:"The address that the server listens on."`
}

func (c *healthCommand) Run(ctx context.Context, stdout io.Writer) error {
	host, port, err := net.SplitHostPort(c.Addr)
	if err != nil {
		return fmt.Errorf("--addr must be a host and a port: %w", err)
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+net.JoinHostPort(host, port)+"/readyz", nil)
	if err != nil {
		return fmt.Errorf("--addr must be a host and a port: %w", err)
	}
	unproxied := http.Client{Timeout: probeTimeout, Transport: &http.Transport{}}
	reply, err := unproxied.Do(request)
	if err != nil {
		fmt.Fprintln(stdout, err)
		return cli.ErrFinding
	}
	defer reply.Body.Close()
	if _, err := io.Copy(stdout, reply.Body); err != nil || reply.StatusCode != http.StatusOK {
		return cli.ErrFinding
	}
	return nil
}
