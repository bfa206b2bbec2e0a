package binance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	attempts = 3
	// firstBackoff doubles after each failed attempt.
	firstBackoff = 200 * time.Millisecond
	// maxReplyBytes is over ten times a full page.
	maxReplyBytes = 4 << 20

	codeIllegalCharacters = -1100
	codeInvalidSymbol     = -1121
)

var (
	errSymbol  = errors.New("invalid symbol")
	errNoRoute = unavailable("Binance's address answered 404 Not Found: check --binance-url")
)

// get retries only temporary failures: a lost connection, a fault at Binance, or a rate limit that ends soon.
func (c *Client) get(ctx context.Context, path string, reply any) error {
	for attempt := 1; ; attempt++ {
		if err := c.awaitTurn(ctx); err != nil {
			return err
		}
		retry, err := c.attempt(ctx, path, reply)
		if !retry || attempt == attempts {
			return err
		}
		if err := sleep(ctx, firstBackoff<<(attempt-1)); err != nil {
			return err
		}
	}
}

func (c *Client) attempt(ctx context.Context, path string, reply any) (retry bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.url+path, nil)
	if err != nil {
		return false, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return true, unreachable(err)
	}
	defer response.Body.Close()
	held, err := c.heed(ctx, response)
	if err != nil {
		return false, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return true, unreachable(err)
	}

	switch status := response.StatusCode; {
	case status == http.StatusOK:
		if err := json.Unmarshal(body, reply); err != nil {
			return false, garbled(err)
		}
		return false, nil
	case status == http.StatusTooManyRequests:
		return held <= patience, limited(held)
	case status == http.StatusTeapot:
		return false, banned(held)
	case status == http.StatusUnavailableForLegalReasons:
		return false, unavailable("Binance cannot be reached from this server's location (HTTP 451), and trying again will not help")
	case status == http.StatusForbidden:
		return held <= patience, comeBack("Binance's firewall refused this server (HTTP 403), as it does for a rate limit or a block", held)
	case status == http.StatusNotFound:
		return false, errNoRoute
	case status >= http.StatusInternalServerError:
		return true, unavailable("Binance cannot be reached: it failed with HTTP %d", status)
	default:
		return false, refusal(status, body)
	}
}

func refusal(status int, body []byte) error {
	var problem struct {
		Code int    `json:"code"`
		Msg  string `json:"msg"`
	}
	_ = json.Unmarshal(body, &problem) // if the body is anything else, the HTTP status is reported
	switch problem.Code {
	case codeInvalidSymbol, codeIllegalCharacters:
		return errSymbol
	case 0:
		return unavailable("Binance's address answered HTTP %d: check --binance-url", status)
	default:
		return unavailable("Binance refused the request with code %d, %.200q", problem.Code, problem.Msg)
	}
}

func unavailable(format string, args ...any) *op.Error {
	return &op.Error{Code: op.Unavailable, Message: fmt.Sprintf(format, args...)}
}

// unreachable keeps the cause out of the message and only for the log, since it may reveal the server's own network.
func unreachable(cause error) error {
	failure := unavailable("Binance cannot be reached: the connection failed")
	if network, ok := errors.AsType[net.Error](cause); ok && network.Timeout() {
		failure = unavailable("Binance cannot be reached: it did not answer in time")
	}
	failure.Cause = cause
	return failure
}

func garbled(cause error) error {
	return unavailable("Binance's answer could not be used (%.200s)", cause.Error())
}

func sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return unavailable("the call was cancelled while it waited for Binance")
	}
}
