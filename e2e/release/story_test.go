package release

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/pquerna/otp/totp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/demo"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause/chat"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
	"github.com/ballast-desk/ballast/mcp"
)

// pinnedPair is the one that the stand-in for Binance lists.
const pinnedPair = "BTCUSDT"

// addWhatTheDemoLacks is the place to give a new table its rows.
func (d *demoDesk) addWhatTheDemoLacks() {
	firstOf := func(path, id string) string { return gjson.Get(d.must(http.MethodGet, path, ""), id).Str }
	d.must(http.MethodPost, "imports?timezone=UTC&strategy=Imported", pinnedFills)
	d.must(http.MethodPost, "imports", d.tradeMemoryFile())
	d.must(http.MethodPost, "fills", `{"fills": [{"fill_id": "pinned", "symbol": "KO", "side": "buy", "quantity": 10, "price": 60, "stop_loss": 58}], "marks": [{"symbol": "KO", "price": 61}]}`)
	d.must(http.MethodPost, "bars/fetches", `{"symbol": "`+pinnedPair+`", "timeframe": "1d", "days": 30}`)
	d.must(http.MethodPost, "cash-movements", `{"kind": "deposit", "amount": 1000.25, "reason": "More capital."}`)
	d.must(http.MethodPost, "trades/"+firstOf("trades", "trades.3.trade_id")+"/void", `{"reason": "Entered twice."}`)
	d.must(http.MethodPatch, "policy", `{"max_orders_per_day": 3, "reason": "Slow down."}`)
	d.must(http.MethodPost, "orders", `{"symbol": "NVDA", "side": "buy", "price": 50, "stop_loss": 48, "client_order_id": "pinned"}`)
	d.must(http.MethodPost, "scans", `{"code": "self.SetHoldings('SPY', 1)", "language": "python"}`)
	d.must(http.MethodPost, "lessons/"+firstOf("lessons", "lessons.0.lesson_id")+"/supersede", `{"reason": "Measured again.", "description": "Wait five minutes."}`)
	d.must(http.MethodPost, "bans/"+firstOf("bans", "bans.0.ban_id")+"/lift", `{"reason": "It is now wrapped in a check of risk."}`)
	d.must(http.MethodPost, "books", `{"name": "euros", "currency": "EUR"}`)
	d.must(http.MethodPost, "books", `{"name": "busy", "currency": "USD"}`)
	d.must(http.MethodPost, "imports?book=busy&currency=USD&strategy=Busy", enoughForAFold())
	d.must(http.MethodPost, "thesaurus", `{"terms": ["big Friday", "NFP"]}`)
	receiver := httptest.NewServer(http.NotFoundHandler())
	defer receiver.Close()
	channel := d.must(http.MethodPost, "channels", `{"kind": "webhook", "url": "`+receiver.URL+`"}`)
	d.must(http.MethodPost, "channels/"+gjson.Get(channel, "id").Str+"/test", "")
	address := gjson.Get(d.must(http.MethodPost, "feeds", `{"name": "Alerts", "format": "tradingview"}`), "url").Str
	status, _ := d.Send(d.t, http.MethodPost, address, "", `{"ticker": "KO"}`)
	require.Equal(d.t, http.StatusBadRequest, status, "a delivery is kept")

	owner, err := d.Teams.Authenticate(d.t.Context(), d.owner, demo.Team)
	require.NoError(d.t, err)
	book, err := team.GetBook.Call(d.t.Context(), d.Runner, owner, op.InBook{})
	require.NoError(d.t, err)
	// A greeting calls no tool.
	require.NoError(d.t, d.Chat.Say(d.t.Context(), owner, book, nil, "first", chat.Message{Text: "hello"}))
}

func enoughForAFold() string {
	file := []string{"symbol,side,exit time,entry price,exit price,quantity,net pnl"}
	for hour := range stream.WorthStoring {
		file = append(file, "KO,long,"+time.Date(2020, 1, 1, hour, 0, 0, 0, time.UTC).Format(time.RFC3339)+",60,61,1,1")
	}
	return strings.Join(file, "\n")
}

// leaveWorkUnfinished fills the tables whose rows last only until something has been done.
func (d *demoDesk) leaveWorkUnfinished(authority *tsatest.Authority) {
	d.must(http.MethodPost, "invitations", `{"role": "auditor"}`)
	d.must(http.MethodPost, "import-files", pinnedFills)
	d.must(http.MethodPost, "lab/runs", `{"symbol": "`+demo.Symbol+`", "generator": "search", "generations": 5, "population_size": 50, "seed": 2, "wait_seconds": 0}`)
	_, err := d.Teams.IssueResetLink(d.t.Context(), demo.Email, false)
	require.NoError(d.t, err)
	authority.Down.Store(true)
	d.must(http.MethodPost, "audit/days/"+d.Clock.Now().Format(time.DateOnly)+"/root", `{"rebuild": true, "request_tsa": true}`)
}

// tradeMemoryFile is the only kind of import that holds plans.
func (d *demoDesk) tradeMemoryFile() string {
	path := filepath.Join(d.t.TempDir(), "tradememory.db")
	db, err := sqlite3.Open(path)
	require.NoError(d.t, err)
	require.NoError(d.t, db.Exec(`
		CREATE TABLE trade_records (id, timestamp, symbol, direction, strategy, reasoning, market_context, exit_price REAL, pnl REAL, lessons);
		INSERT INTO trade_records VALUES ('T-1', '2020-02-06T10:00:00Z', 'XAUUSD', 'long', 'Breakout', 'A spike', '{"entry_price": 1560}', 1572, 120, 'Held well');
		CREATE TABLE prospective_memory (id, trigger_type, trigger_condition, planned_action, status, priority REAL, expiry, reasoning, triggered_at, created_at);
		INSERT INTO prospective_memory VALUES
			('p1', 'market', '{"regime": "volatile"}', '{"type": "skip_trade"}', 'active', 0.9, NULL, 'Whipsaw', NULL, '2020-02-06T00:00:00Z')`))
	require.NoError(d.t, db.Close())
	content, err := os.ReadFile(path)
	require.NoError(d.t, err)
	return string(content)
}

// addSecondFactor returns the authenticator's secret and a recovery code.
func (d *demoDesk) addSecondFactor(password string) (authenticator, recoveryCode string) {
	authenticator = gjson.Get(d.must(http.MethodPost, "/api/v1/account/totp", `{"password": "`+password+`"}`), "secret").Str
	codes := d.must(http.MethodPost, "/api/v1/account/totp/confirm", `{"otp": "`+d.codeOf(authenticator, 0)+`"}`)
	return authenticator, gjson.Get(codes, "recovery_codes.0").Str
}

// codeOf is what the authenticator shows so many steps from now. Each code works once.
func (d *demoDesk) codeOf(authenticator string, steps int) string {
	code, err := totp.GenerateCode(authenticator, d.Clock.Now().Add(time.Duration(steps)*30*time.Second))
	require.NoError(d.t, err)
	return code
}

// addGrant takes a client through OAuth.
func (d *demoDesk) addGrant() (clientID, refreshToken string) {
	const redirect = "http://127.0.0.1/callback"
	clientID = gjson.Get(d.must(http.MethodPost, oauth.RegistrationPath, `{"redirect_uris": ["`+redirect+`"], "token_endpoint_auth_method": "none"}`), "client_id").Str
	verifier := strings.Repeat("v", 43)
	challenge := sha256.Sum256([]byte(verifier))
	request := url.Values{
		"response_type": {"code"}, "client_id": {clientID}, "redirect_uri": {redirect}, "resource": {apptest.URL + mcp.Path(demo.Team)},
		"code_challenge_method": {"S256"}, "code_challenge": {base64.RawURLEncoding.EncodeToString(challenge[:])},
	}
	answer, err := url.Parse(gjson.Get(d.must(http.MethodPost, "grants", `{"request": "`+request.Encode()+`"}`), "redirect_url").Str)
	require.NoError(d.t, err)
	return clientID, d.exchange(url.Values{
		"client_id": {clientID}, "grant_type": {"authorization_code"}, "code": {answer.Query().Get("code")}, "code_verifier": {verifier},
	})
}

// exchange posts to OAuth's token endpoint, and returns the new refresh token.
func (d *demoDesk) exchange(form url.Values) string {
	request := httptest.NewRequestWithContext(d.t.Context(), http.MethodPost, oauth.TokenPath, strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	reply := httptest.NewRecorder()
	d.Handler.ServeHTTP(reply, request)
	require.Equal(d.t, http.StatusOK, reply.Code, reply.Body)
	return gjson.Get(reply.Body.String(), "refresh_token").Str
}
