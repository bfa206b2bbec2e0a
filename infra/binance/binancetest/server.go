// Package binancetest stands in for Binance's spot API on loopback, as its documentation describes it.
package binancetest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
)

const (
	defaultLimit, maxLimit = 500, 1000
	maxWeight              = 6000
)

var intervals = map[string]time.Duration{
	"1m": time.Minute, "5m": 5 * time.Minute, "15m": 15 * time.Minute, "30m": 30 * time.Minute,
	"1h": time.Hour, "4h": 4 * time.Hour, "1d": 24 * time.Hour, "1w": 7 * 24 * time.Hour,
}

// Server answers /api/v3/time and /api/v3/klines.
type Server struct {
	URL string

	mu       sync.Mutex
	clock    func() time.Time
	opens    map[string][]time.Time
	faults   []http.HandlerFunc
	requests []url.Values
	minute   time.Time
	weight   int
}

// New starts a server that lists no pair and takes its time from the clock.
func New(t testing.TB, clock func() time.Time) *Server {
	s := &Server{clock: clock, opens: map[string][]time.Time{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v3/time", s.serveTime)
	mux.HandleFunc("GET /api/v3/klines", s.serveKlines)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// List gives a pair a bar at each interval from one time up to another. Later calls add later bars.
// A bar is served once it has opened, and so while it is unfinished.
func (s *Server) List(symbol, interval string, from, until time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for t := from; t.Before(until); t = t.Add(intervals[interval]) {
		s.opens[symbol+interval] = append(s.opens[symbol+interval], t)
	}
}

// Close is the closing price of the finished bar that opened at a time. Until it finishes, it is 1 less.
func Close(opened time.Time) float64 { return 1000.25 + float64(opened.Unix()/60%97) }

// Script answers the next requests for klines, one each. A nil handler lets its request through.
func (s *Server) Script(faults ...http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, faults...)
}

// Fail answers with a status and, unless it is blank, a Retry-After.
func Fail(status int, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if retryAfter != "" {
			w.Header().Set("Retry-After", retryAfter)
		}
		w.WriteHeader(status)
	}
}

// Spend uses weight of this minute, as another program on the same address would.
func (s *Server) Spend(weight int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spend(weight)
}

// Requests returns the queries of the requests for klines since it was last called.
func (s *Server) Requests() []url.Values {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func (s *Server) spend(weight int) {
	if minute := s.clock().Truncate(time.Minute); !minute.Equal(s.minute) {
		s.minute, s.weight = minute, 0
	}
	s.weight += weight
}

// admit counts a request, and refuses it if the minute's weight is spent.
func (s *Server) admit(w http.ResponseWriter, weight int) bool {
	s.spend(weight)
	w.Header().Set("Date", s.clock().UTC().Format(http.TimeFormat))
	w.Header().Set("X-MBX-USED-WEIGHT-1M", strconv.Itoa(s.weight))
	if s.weight > maxWeight {
		w.Header().Set("Retry-After", strconv.Itoa(60-s.clock().Second()))
		refuse(w, http.StatusTooManyRequests, -1003, "Too much request weight used.")
	}
	return s.weight <= maxWeight
}

func (s *Server) serveTime(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.admit(w, 1) {
		answer(w, http.StatusOK, map[string]int64{"serverTime": s.clock().UnixMilli()})
	}
}

func (s *Server) nextFault(query url.Values) (fault http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, query)
	if len(s.faults) > 0 {
		fault, s.faults = s.faults[0], s.faults[1:]
	}
	return fault
}

func (s *Server) serveKlines(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if fault := s.nextFault(query); fault != nil {
		fault(w, r)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.admit(w, 2) {
		return
	}
	interval, known := intervals[query.Get("interval")]
	opens, listed := s.opens[query.Get("symbol")+query.Get("interval")]
	switch {
	case !known:
		refuse(w, http.StatusBadRequest, -1120, "Invalid interval.")
	case !listed:
		refuse(w, http.StatusBadRequest, -1121, "Invalid symbol.")
	default:
		rows := [][]any{}
		for _, opened := range page(opens, query, s.clock()) {
			rows = append(rows, kline(opened, interval, s.clock()))
		}
		answer(w, http.StatusOK, rows)
	}
}

// page includes both bounds. It is the oldest bars from startTime, or without one the newest.
func page(opens []time.Time, query url.Values, now time.Time) []time.Time {
	number := func(name string, fallback int64) int64 {
		if value, err := strconv.ParseInt(query.Get(name), 10, 64); err == nil {
			return value
		}
		return fallback
	}
	first, last := number("startTime", 0), min(number("endTime", now.UnixMilli()), now.UnixMilli())
	opens = slices.DeleteFunc(slices.Clone(opens), func(t time.Time) bool { return t.UnixMilli() < first || t.UnixMilli() > last })
	limit := min(int(number("limit", defaultLimit)), maxLimit, len(opens))
	if query.Has("startTime") {
		return opens[:limit]
	}
	return opens[len(opens)-limit:]
}

func kline(opened time.Time, interval time.Duration, now time.Time) []any {
	closes, last := opened.Add(interval).UnixMilli()-1, Close(opened)
	if closes >= now.UnixMilli() {
		last--
	}
	text := func(value float64) string { return strconv.FormatFloat(value, 'f', 8, 64) }
	return []any{opened.UnixMilli(), text(1050), text(1100), text(990), text(last), text(12.5), closes, text(13125), 42, text(6), text(6300), "0"}
}

func refuse(w http.ResponseWriter, status, code int, message string) {
	answer(w, status, struct {
		Code int    `json:"code"`
		Msg  string `json:"msg"`
	}{code, message})
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}
