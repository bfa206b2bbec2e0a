// Package hyperliquid reads a public account from Hyperliquid's info endpoint, which needs no key.
package hyperliquid

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/op"
)

// DefaultURL is Hyperliquid's own API.
const DefaultURL = "https://api.hyperliquid.xyz"

// mostBytes is several times a full page of 2,000 fills.
const mostBytes = 8 << 20

// Client is a feed.Exchange.
type Client struct{ URL string }

var web = &http.Client{Timeout: 10 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

type query struct {
	Type      string `json:"type"`
	User      string `json:"user"`
	StartTime *int64 `json:"startTime,omitempty"`
}

// Fills returns a page of an account's fills.
func (c Client) Fills(ctx context.Context, address string, from int64) ([]gjson.Result, error) {
	return c.list(ctx, query{"userFillsByTime", address, &from})
}

// Funding returns a page of an account's funding payments.
func (c Client) Funding(ctx context.Context, address string, from int64) ([]gjson.Result, error) {
	return c.list(ctx, query{"userFunding", address, &from})
}

// Positions returns an account's open perpetuals. It returns none from a provider that does not offer them.
func (c Client) Positions(ctx context.Context, address string) ([]gjson.Result, error) {
	state, err := c.ask(ctx, query{Type: "clearinghouseState", User: address})
	if errors.Is(err, errRefused) {
		return nil, nil
	}
	return state.Get("assetPositions.#.position").Array(), err
}

func (c Client) list(ctx context.Context, q query) ([]gjson.Result, error) {
	reply, err := c.ask(ctx, q)
	if err == nil && !reply.IsArray() {
		return nil, op.Errorf(op.Unavailable, "Hyperliquid's reply to %s is not a list", q.Type)
	}
	return reply.Array(), err
}

var errRefused = errors.New("the request was refused")

func (c Client) ask(ctx context.Context, q query) (gjson.Result, error) {
	unreachable := func(cause error) (gjson.Result, error) {
		return gjson.Result{}, &op.Error{Code: op.Unavailable, Message: "Hyperliquid could not be reached", Cause: cause}
	}
	body, _ := json.Marshal(q) // strings and numbers always encode
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+"/info", bytes.NewReader(body))
	if err != nil {
		return unreachable(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := web.Do(request)
	if err != nil {
		return unreachable(err)
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, mostBytes)); err != nil {
		return unreachable(err)
	}
	failure := &op.Error{Code: op.Unavailable, Message: "Hyperliquid answered " + strconv.Itoa(response.StatusCode)}
	switch status := response.StatusCode; {
	case status == http.StatusTooManyRequests:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		failure.Code, failure.RetryAfter = op.RateLimited, time.Duration(min(seconds, 3600))*time.Second
	case status >= http.StatusBadRequest && status < http.StatusInternalServerError:
		failure.Cause = errRefused
	case status != http.StatusOK:
	case op.CheckShape(body, mostBytes) != nil || !gjson.ValidBytes(body):
		failure.Message = "Hyperliquid's reply is not whole JSON"
	default:
		return gjson.ParseBytes(body), nil
	}
	return gjson.Result{}, failure
}
