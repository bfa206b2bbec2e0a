package main

import (
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"time"
)

type serveCommand struct {
	Addr      string     `env:"BALLAST_ADDR" default:"127.0.0.1:8080" help:"The address to listen on."`
	PublicURL string     `env:"BALLAST_PUBLIC_URL" placeholder:"URL" help:"The address that clients use, when behind a proxy."`
	DataDir   string     `env:"BALLAST_DATA_DIR" placeholder:"DIR" help:"The folder for the managed Postgres and the generated secret. Defaults to the user's data folder."`
	Signup    string     `env:"BALLAST_SIGNUP" placeholder:"open|invite" help:"Who may make a team. Defaults to open on a loopback address, else invite."`
	Demo      bool       `env:"BALLAST_DEMO" help:"Add a team of synthetic data, once, and print its sign-in and an agent's MCP configuration."`
	Offline   bool       `env:"BALLAST_OFFLINE" help:"Contact only endpoints that are given explicitly."`
	RateLimit int        `env:"BALLAST_RATE_LIMIT" default:"100" help:"Calls a second per token, from which the other limits scale. 0 turns them all off."`
	LogLevel  slog.Level `env:"BALLAST_LOG_LEVEL" default:"info" help:"debug, info, warn or error."`

	StartWait  time.Duration  `env:"BALLAST_START_WAIT" default:"1m" help:"How long to wait at start for Postgres, and for Redis."`
	DrainDelay *time.Duration `env:"BALLAST_DRAIN_DELAY" placeholder:"3s" help:"How long to go on taking calls once /readyz says stopping. Defaults to 0s on a loopback address, else 3s."`

	limitFlags
	accountFlags
	pauseFlags
	modelFlags
	marketFlags
	labFlags
	oauthFlags
	proofFlags
	metricsFlags
}

// Help adds the settings that have no flag: they are secrets, and any user of a machine can read a command line.
func (*serveCommand) Help() string {
	return "DATABASE_URL, REDIS_URL and BALLAST_SECRET select real servers and a secret instead of the managed ones. ANTHROPIC_API_KEY turns the model on. " +
		"BALLAST_SMTP_URL names the relay for reset links. BALLAST_RETIRED_SECRET and BALLAST_ARCHIVED_SECRET hold former secrets."
}

// Validate is called by the parser.
func (c *serveCommand) Validate() error {
	if c.Signup != "" && c.Signup != "open" && c.Signup != "invite" {
		return fmt.Errorf("--signup must be open or invite; got %q", c.Signup)
	}
	if err := c.checkDemoCooldown(); err != nil {
		return err
	}
	if err := c.checkClientHosts(); err != nil {
		return err
	}
	if err := c.checkDailyTokens(); err != nil {
		return err
	}
	if err := c.checkStorageLimit(); err != nil {
		return err
	}
	if c.RateLimit < 0 {
		return fmt.Errorf("--rate-limit must be 0 or more; got %d", c.RateLimit)
	}
	var err error
	if c.PublicURL != "" {
		c.PublicURL, err = cleanPublicURL(c.PublicURL)
	}
	return err
}

func cleanPublicURL(given string) (string, error) {
	address := strings.TrimRight(given, "/")
	if parsed, ok := parseWebURL(address); !ok || address != parsed.Scheme+"://"+parsed.Host {
		return "", fmt.Errorf("--public-url must be a scheme and a host, such as https://ballast.example.com; got %q", given)
	}
	return address, nil
}

// parseWebURL accepts an http or https address that has a host.
func parseWebURL(address string) (parsed *url.URL, ok bool) {
	parsed, err := url.Parse(address)
	return parsed, err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != ""
}

// publicURL is the address that clients use to reach the listener.
func (c *serveCommand) publicURL(listening *net.TCPAddr) string {
	switch {
	case c.PublicURL != "":
		return c.PublicURL
	case listening.IP.IsUnspecified():
		return fmt.Sprintf("http://localhost:%d", listening.Port)
	default:
		return "http://" + listening.String()
	}
}

func (c *serveCommand) openSignup(listening *net.TCPAddr) bool {
	return c.Signup == "open" || c.Signup == "" && listening.IP.IsLoopback()
}
