package app

import (
	"cmp"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/risk"
)

// mostStorageMB is a petabyte, which is far from overflowing as bytes.
const mostStorageMB = 1_000_000_000

var hostName = regexp.MustCompile(`^[A-Za-z0-9.-]+$`)

// Settings are the flags of ballast serve, each of which can also be given as a variable.
type Settings struct {
	Addr      string     `env:"BALLAST_ADDR" default:"127.0.0.1:8080" help:"The address to listen on."`
	PublicURL string     `env:"BALLAST_PUBLIC_URL" placeholder:"URL" help:"The address that clients use, when behind a proxy."`
	DataDir   string     `env:"BALLAST_DATA_DIR" placeholder:"DIR" help:"The folder for the managed Postgres and the generated secret. Defaults to the user's data folder."`
	Signup    string     `env:"BALLAST_SIGNUP" placeholder:"open|invite" help:"Who may make a team. Defaults to open on a loopback address with no proxy before it, else invite."`
	Demo      bool       `env:"BALLAST_DEMO" help:"Add a team of synthetic data, once, and print its sign-in and an agent's MCP configuration."`
	Offline   bool       `env:"BALLAST_OFFLINE" help:"Contact only endpoints that are given explicitly."`
	RateLimit int        `env:"BALLAST_RATE_LIMIT" default:"100" help:"Calls a second per token, from which the other limits scale. 0 turns them all off."`
	LogLevel  slog.Level `env:"BALLAST_LOG_LEVEL" default:"info" help:"debug, info, warn or error."`

	StartWait  time.Duration  `env:"BALLAST_START_WAIT" default:"1m" help:"How long to wait at start for Postgres, and for Redis."`
	DrainDelay *time.Duration `env:"BALLAST_DRAIN_DELAY" placeholder:"3s" help:"How long to go on taking calls once /readyz says stopping. Defaults to 0s on a loopback address, else 3s."`

	StorageLimit   int64         `env:"BALLAST_STORAGE_LIMIT" placeholder:"MB" help:"What each team may store. Defaults to 100 MB for each call a second of --rate-limit."`
	MailFrom       string        `env:"BALLAST_MAIL_FROM" placeholder:"ADDRESS" help:"The sender of reset links and alerts, which go through the relay in BALLAST_SMTP_URL."`
	TrustedProxies []string      `env:"BALLAST_TRUSTED_PROXIES" placeholder:"CIDR" help:"The proxies whose X-Forwarded-For is believed. With none, only the connection's own address counts."`
	DemoCooldown   time.Duration `env:"BALLAST_DEMO_COOLDOWN" placeholder:"70s" help:"Shorten new cooldowns from 20 minutes, for a demonstration. Each event records it."`

	LLMURL         string `name:"llm-url" env:"BALLAST_LLM_URL" placeholder:"URL" help:"The Messages API to use with ANTHROPIC_API_KEY. Defaults to Anthropic's, or to none with --offline."`
	LLMModel       string `name:"llm-model" env:"BALLAST_LLM_MODEL" default:"claude-sonnet-5-5" help:"The model to ask. It must support structured outputs and effort."`
	LLMDailyTokens int64  `name:"llm-daily-tokens" env:"BALLAST_LLM_DAILY_TOKENS" default:"1000000" help:"The model's tokens that each team's lab may use in a UTC day."`

	BinanceURL       string   `name:"binance-url" env:"BALLAST_BINANCE_URL" placeholder:"URL" help:"Binance's spot API, for bars that a team has not uploaded. Defaults to its market-data address, or to none with --offline."`
	HyperliquidURL   string   `name:"hyperliquid-url" env:"BALLAST_HYPERLIQUID_URL" placeholder:"URL" help:"Hyperliquid's API, for feeds of its public accounts. Defaults to its own, or to none with --offline."`
	OAuthClientHosts []string `name:"oauth-client-hosts" env:"BALLAST_OAUTH_CLIENT_HOSTS" placeholder:"HOST" help:"The only hosts from which to fetch OAuth clients' metadata documents. Defaults to any public host, or to none with --offline."`

	AlertHosts []string `env:"BALLAST_ALERT_HOSTS" placeholder:"HOST[:PORT]" help:"Private or loopback hosts that every team's alert channels may reach. With --offline, the only hosts."`

	TSAURL     string `name:"tsa-url" env:"BALLAST_TSA_URL" placeholder:"URL|off" help:"The RFC 3161 authority that timestamps each day's root. Defaults to Sigstore's, or to off with --offline."`
	TSARoots   string `name:"tsa-roots" env:"BALLAST_TSA_ROOTS" placeholder:"FILE" help:"The PEM certificates that the authority must chain to. Defaults to Sigstore's root, which is built in."`
	SigningKey int    `env:"BALLAST_SIGNING_KEY" default:"1" help:"The generation of the key that signs checkpoints. Raise it to rotate the key."`

	MetricsAddr string `env:"BALLAST_METRICS_ADDR" placeholder:"HOST:PORT" help:"A second, private address that serves Prometheus metrics at /metrics. Off by default."`
}

// Validate refuses a value that is out of range, and tidies the public address. The parser calls it.
func (s *Settings) Validate() (err error) {
	switch {
	case s.Signup != "" && s.Signup != "open" && s.Signup != "invite":
		return fmt.Errorf("--signup must be open or invite; got %q", s.Signup)
	case s.DemoCooldown != 0 && (s.DemoCooldown < time.Second || s.DemoCooldown > risk.CooldownLength):
		return fmt.Errorf("--demo-cooldown must be from 1s to 20m; got %s", s.DemoCooldown)
	case s.LLMDailyTokens < 0:
		return fmt.Errorf("--llm-daily-tokens must be 0 or more; got %d", s.LLMDailyTokens)
	case s.StorageLimit < 0 || s.StorageLimit > mostStorageMB:
		return fmt.Errorf("--storage-limit must be from 1 to %d megabytes, or 0 for the default; got %d", mostStorageMB, s.StorageLimit)
	case s.RateLimit < 0:
		return fmt.Errorf("--rate-limit must be 0 or more; got %d", s.RateLimit)
	}
	for _, host := range s.OAuthClientHosts {
		if !hostName.MatchString(host) {
			return fmt.Errorf("--oauth-client-hosts must be host names with commas between them, such as claude.ai,chatgpt.com; got %q", host)
		}
	}
	for _, host := range s.AlertHosts {
		if parsed, ok := parseWebURL("http://" + host); net.ParseIP(host) == nil && (!ok || parsed.Host != host || strings.Contains(host, "*")) {
			return fmt.Errorf("--alert-hosts must be hosts with commas between them, each with or without a port, such as ntfy.internal,127.0.0.1:9000; got %q", host)
		}
	}
	if s.PublicURL != "" {
		s.PublicURL, err = cleanPublicURL(s.PublicURL)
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

// listeningOn fills in the defaults that depend on the listener's address. Sign-up is open by
// default only where nobody but this machine's users can reach the server.
func (s Settings) listeningOn(address *net.TCPAddr) Settings {
	if s.Signup == "" && address.IP.IsLoopback() && !s.behindProxy() {
		s.Signup = "open"
	}
	s.PublicURL = cmp.Or(s.PublicURL, listeningURL(address))
	return s
}

func listeningURL(listening *net.TCPAddr) string {
	if listening.IP == nil || listening.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d", listening.Port)
	}
	return "http://" + listening.String()
}

func (s Settings) openSignup() bool { return s.Signup == "open" }

// behindProxy reports whether the settings show that something passes others' requests on to the listener.
func (s Settings) behindProxy() bool {
	if strings.TrimSpace(strings.Join(s.TrustedProxies, "")) != "" {
		return true
	}
	public, given := parseWebURL(s.PublicURL)
	if !given {
		return false
	}
	onThisMachine := strings.EqualFold(public.Hostname(), "localhost") || net.ParseIP(public.Hostname()).IsLoopback()
	return public.Scheme == "https" || !onThisMachine
}

func (s Settings) dataDir() (string, error) { return dataDirOr(s.DataDir) }
