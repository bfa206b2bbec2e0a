// Package binance reads spot klines from Binance's public REST API, within the weight limit that all replicas share.
package binance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
)

// DefaultURL is Binance's address for market data alone, which needs no key.
const DefaultURL = "https://data-api.binance.vision"

const (
	// pageSize is the most klines that one request may ask for.
	pageSize = 1000
	// defaultTimeout lets every attempt at a request fail within the minute that MCP clients wait.
	defaultTimeout = 10 * time.Second
)

var symbolForm = regexp.MustCompile(`^[\p{L}0-9._-]{1,50}$`)

// Config says how to reach Binance.
type Config struct {
	// URL has no slash at the end.
	URL    string
	Shared Shared
	// Timeout bounds each attempt. It has a default.
	Timeout time.Duration
}

// Client is a [market.Exchange].
type Client struct {
	url    string
	shared Shared
	http   *http.Client
}

// New returns a client. It makes no request.
func New(config Config) *Client {
	if config.Timeout == 0 {
		config.Timeout = defaultTimeout
	}
	return &Client{url: config.URL, shared: config.Shared, http: &http.Client{
		Timeout: config.Timeout,
		// The server contacts only the address that it was given.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Now is Binance's time, or ours if the address is a proxy that serves only klines.
func (c *Client) Now(ctx context.Context) (time.Time, error) {
	var reply struct {
		ServerTime int64 `json:"serverTime"`
	}
	err := c.get(ctx, "/api/v3/time", &reply)
	switch {
	case errors.Is(err, errNoRoute):
		return time.Now().UTC(), nil
	case err == nil && reply.ServerTime <= 0:
		err = garbled(errors.New("it has no serverTime"))
	}
	return time.UnixMilli(reply.ServerTime).UTC(), err
}

// Oldest is the first page of bars that open within the span.
func (c *Client) Oldest(ctx context.Context, symbol string, timeframe bars.Timeframe, span market.Span) (*bars.Series, error) {
	first, last := millisecondFrom(span.Start), millisecondFrom(span.End)-1
	if first > last {
		return bars.New(symbol, timeframe, 0), nil
	}
	return c.klines(ctx, symbol, timeframe, span, url.Values{"startTime": {strconv.FormatInt(first, 10)}, "limit": {strconv.Itoa(pageSize)}})
}

// Newest is the last page of bars that open before a time.
func (c *Client) Newest(ctx context.Context, symbol string, timeframe bars.Timeframe, before time.Time) (*bars.Series, error) {
	return c.klines(ctx, symbol, timeframe, market.Span{End: before}, url.Values{"limit": {strconv.Itoa(pageSize)}})
}

// millisecondFrom is the first whole millisecond at or after t.
func millisecondFrom(t time.Time) int64 { return t.Add(time.Millisecond - 1).UnixMilli() }

func (c *Client) klines(ctx context.Context, symbol string, timeframe bars.Timeframe, span market.Span, query url.Values) (*bars.Series, error) {
	if !symbolForm.MatchString(symbol) {
		return nil, unknownSymbol(symbol)
	}
	query.Set("symbol", symbol)
	query.Set("interval", string(timeframe))
	// Binance includes a bar that opens at endTime.
	query.Set("endTime", strconv.FormatInt(millisecondFrom(span.End)-1, 10))

	// A json.Number takes the decimal strings as well as the times.
	var rows [][]json.Number
	if err := c.get(ctx, "/api/v3/klines?"+query.Encode(), &rows); errors.Is(err, errSymbol) {
		return nil, unknownSymbol(symbol)
	} else if err != nil {
		return nil, err
	}
	if rows == nil {
		return nil, garbled(errors.New("it is not a list"))
	}
	page := bars.New(symbol, timeframe, len(rows))
	for _, row := range rows {
		bar, err := parseKline(row)
		if err == nil {
			err = page.Append(bar)
		}
		if err != nil {
			return nil, garbled(err)
		}
	}
	// An empty result is cached as a period with no bars, so it is accepted only if Binance's page was itself empty.
	within := span.Of(page)
	if within.Len() == 0 && page.Len() > 0 {
		return nil, garbled(errors.New("its bars are not of the period asked for"))
	}
	return within, nil
}

func parseKline(row []json.Number) (bar bars.Bar, err error) {
	values := [...]*float64{&bar.Open, &bar.High, &bar.Low, &bar.Close, &bar.Volume}
	if len(row) <= len(values) {
		return bar, fmt.Errorf("a kline has only %d values", len(row))
	}
	opened, err := row[0].Int64()
	bar.Time = time.UnixMilli(opened).UTC()
	for i := 0; err == nil && i < len(values); i++ {
		*values[i], err = row[i+1].Float64()
	}
	return bar, err
}

func unknownSymbol(symbol string) error {
	return op.Errorf(op.NotFound, "Binance has no spot pair %s: it writes them as BTCUSDT", symbol)
}
