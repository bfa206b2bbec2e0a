package app

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"

	"github.com/ballast-desk/ballast/domain/llm"
	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/binance"
	"github.com/ballast-desk/ballast/infra/claude"
	"github.com/ballast-desk/ballast/infra/clientdoc"
	"github.com/ballast-desk/ballast/infra/hyperliquid"
	"github.com/ballast-desk/ballast/infra/smtp"
	"github.com/ballast-desk/ballast/infra/tsa"
)

// outside is what the settings and the environment say about the world beyond Postgres and Redis.
// Reading it contacts nothing, so a mistake is reported before any database starts.
type outside struct {
	// model, mailer and clientDocuments are nil, and the addresses blank, for a service that is off.
	model           llm.Model
	mailer          team.Mailer
	clientDocuments oauth.DocumentFetcher
	binanceURL      string
	hyperliquidURL  string
	authorityURL    string

	// timestamps checks what the authority signs.
	timestamps tsa.Checker
	// rootsKnown is false for an authority of the operator's choice whose roots were not given.
	rootsKnown bool
	proxies    []*net.IPNet
	// former holds the retired secrets and the archived ones.
	retired, former []secret
}

func (s Settings) readOutside(logger *slog.Logger) (o outside, err error) {
	if s.SigningKey < 1 {
		return o, fmt.Errorf("--signing-key must be 1 or more; got %d", s.SigningKey)
	}
	if o.authorityURL, err = s.authorityURL(); err != nil {
		return o, err
	}
	if o.timestamps, err = tsa.NewChecker(s.TSARoots); err != nil {
		return o, err
	}
	if o.former, err = formerSecrets(formerKinds...); err != nil {
		return o, err
	}
	if o.retired, err = formerSecrets(retiredSecrets); err != nil {
		return o, err
	}
	if o.proxies, err = parseProxies(s.TrustedProxies); err != nil {
		return o, err
	}
	if o.mailer, err = s.mailer(); err != nil {
		return o, err
	}
	if o.model, err = s.model(logger); err != nil {
		return o, err
	}
	o.rootsKnown = s.TSARoots != "" || o.authorityURL == tsa.DefaultURL
	o.clientDocuments = s.clientDocuments()
	if o.hyperliquidURL, err = s.publicAPI("--hyperliquid-url", s.HyperliquidURL, hyperliquid.DefaultURL); err != nil {
		return o, err
	}
	o.binanceURL, err = s.publicAPI("--binance-url", s.BinanceURL, binance.DefaultURL)
	return o, err
}

// authorityURL is empty when anchoring is off.
func (s Settings) authorityURL() (string, error) {
	switch {
	case s.TSAURL == "off", s.TSAURL == "" && s.Offline:
		return "", nil
	case s.TSAURL == "":
		return tsa.DefaultURL, nil
	}
	// The value is not quoted back: it may hold a password.
	if _, ok := parseWebURL(s.TSAURL); !ok {
		return "", fmt.Errorf("--tsa-url must be off, or an http or https address such as %s", tsa.DefaultURL)
	}
	return s.TSAURL, nil
}

// mailer is nil if no relay is given.
func (s Settings) mailer() (team.Mailer, error) {
	relay := os.Getenv("BALLAST_SMTP_URL")
	if (relay == "") != (s.MailFrom == "") {
		return nil, errors.New("mail needs both BALLAST_SMTP_URL and --mail-from: give both or neither")
	}
	if relay == "" {
		return nil, nil
	}
	mailer, err := smtp.New(relay, s.MailFrom)
	if err != nil {
		return nil, fmt.Errorf("read BALLAST_SMTP_URL and --mail-from: %w", err)
	}
	return mailer, nil
}

// model is nil without a key or an endpoint.
func (s Settings) model(logger *slog.Logger) (llm.Model, error) {
	// The value is not quoted back: it may hold a password.
	if _, ok := parseWebURL(s.LLMURL); s.LLMURL != "" && !ok {
		return nil, errors.New("--llm-url must be an http or https address, such as " + claude.DefaultURL)
	}
	switch key := strings.TrimSpace(os.Getenv("ANTHROPIC_API_KEY")); {
	case key == "" && s.LLMURL != "":
		logger.Warn("no model is used: --llm-url needs ANTHROPIC_API_KEY")
	case key == "":
	case s.Offline && s.LLMURL == "":
		logger.Info("no model is used: with --offline, it needs --llm-url")
	case s.LLMModel == "":
		return nil, errors.New("--llm-model must name a model")
	default:
		return claude.New(claude.Config{URL: cmp.Or(s.LLMURL, claude.DefaultURL), Key: key, Model: s.LLMModel}), nil
	}
	return nil, nil
}

// clientDocuments is nil if no OAuth client's metadata document may be fetched.
func (s Settings) clientDocuments() oauth.DocumentFetcher {
	if s.Offline && len(s.OAuthClientHosts) == 0 {
		return nil
	}
	return clientdoc.New(s.OAuthClientHosts...)
}

// publicAPI is the address of an exchange's API, or blank if it may not be contacted.
func (s Settings) publicAPI(flag, given, usual string) (string, error) {
	if given == "" && s.Offline {
		return "", nil
	}
	address := strings.TrimRight(cmp.Or(given, usual), "/")
	// The address becomes part of cache keys and logs, so it must hold no secret. For the same reason the error does not quote it.
	if parsed, ok := parseWebURL(address); !ok || parsed.User != nil || strings.ContainsAny(address, "?#") {
		return "", fmt.Errorf("%s must be an http or https address with no login or query, such as %s", flag, usual)
	}
	return address, nil
}

func parseProxies(given []string) (networks []*net.IPNet, err error) {
	for _, text := range given {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		_, network, err := net.ParseCIDR(text)
		if err != nil {
			return nil, fmt.Errorf("--trusted-proxies must be networks such as 10.0.0.0/8, or 127.0.0.1/32 for one address; got %q", text)
		}
		networks = append(networks, network)
	}
	return networks, nil
}
