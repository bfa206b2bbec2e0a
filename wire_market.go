package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/infra/barfile"
	"github.com/ballast-desk/ballast/infra/binance"
	"github.com/ballast-desk/ballast/infra/postgres"
)

type marketFlags struct {
	BinanceURL string `name:"binance-url" env:"BALLAST_BINANCE_URL" placeholder:"URL" help:"Binance's spot API, for bars that a team has not uploaded. Defaults to its market-data address, or to none with --offline."`
}

// binanceURL is blank if Binance may not be contacted.
func (f marketFlags) binanceURL(offline bool) (string, error) {
	if f.BinanceURL == "" && offline {
		return "", nil
	}
	address := strings.TrimRight(cmp.Or(f.BinanceURL, binance.DefaultURL), "/")
	// The address names the cache's rows and Redis keys, so it may hold no secret. Nor is it quoted back.
	if parsed, ok := parseWebURL(address); !ok || parsed.User != nil || strings.ContainsAny(address, "?#") {
		return "", errors.New("--binance-url must be an http or https address with no login or query, such as " + binance.DefaultURL)
	}
	return address, nil
}

func (a *app) wireMarket() {
	a.market = &market.Service{
		Transactor: a.db, Clock: a.clock, Books: postgres.Books{}, Store: postgres.Bars{}, Reader: barfile.Reader{},
		Cache: postgres.Klines{}, Origin: cmp.Or(a.binanceURL, binance.DefaultURL),
	}
	if a.binanceURL != "" {
		a.market.Exchange = binance.New(binance.Config{URL: a.binanceURL, Shared: a.redis})
	}
	a.market.Register(a.runner)
}
