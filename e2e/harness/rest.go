package harness

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Client calls one server with one token, or with none.
type Client struct {
	URL   string
	Team  string
	Token string
}

// On is the same caller at another replica, or at a server that has restarted.
func (c Client) On(server *Server) Client {
	c.URL = server.URL
	return c
}

// Problem is a reply with an error status.
type Problem struct {
	Status int         `json:"-"`
	Header http.Header `json:"-"`
	Code   string      `json:"code"`
	Detail string      `json:"detail"`
	Field  string      `json:"field"`
}

func (p *Problem) Error() string { return fmt.Sprintf("%d %s: %s", p.Status, p.Code, p.Detail) }

// None is the output of a call whose reply is of no interest.
type None struct{}

// REST sends in, unless it is nil, as JSON and decodes the reply. A path with no
// leading slash is under the client's team. An error status is returned as a *Problem.
func REST[Out any](ctx context.Context, c Client, method, path string, in any) (out Out, err error) {
	var body []byte
	if in != nil {
		if body, err = json.Marshal(in); err != nil {
			return out, err
		}
	}
	return send[Out](ctx, c, method, path, "application/json", body)
}

// Upload is [REST] for a file that is posted as the body.
func Upload[Out any](ctx context.Context, c Client, path string, file []byte) (Out, error) {
	return send[Out](ctx, c, http.MethodPost, path, "application/octet-stream", file)
}

func send[Out any](ctx context.Context, c Client, method, path, contentType string, body []byte) (out Out, err error) {
	if !strings.HasPrefix(path, "/") {
		path = "/api/v1/teams/" + c.Team + "/" + path
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := c.HTTP().Do(request)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return out, err
	}
	if response.StatusCode >= http.StatusBadRequest {
		problem := &Problem{Status: response.StatusCode, Header: response.Header, Detail: string(body)}
		_ = json.Unmarshal(body, problem) // any other kind of body stays whole in Detail
		return out, problem
	}
	if response.StatusCode != http.StatusNoContent {
		err = json.Unmarshal(body, &out)
	}
	return out, err
}

// HTTP sends the client's token with every request.
func (c Client) HTTP() *http.Client { return &http.Client{Transport: bearer(c.Token)} }

// connections keeps one open for each concurrent caller; the default keeps two.
var connections = &http.Transport{MaxIdleConnsPerHost: 64}

type bearer string

func (token bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	if token != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+string(token))
	}
	return connections.RoundTrip(request)
}

// Account is what a person signs up and in with.
type Account struct {
	Team     string `json:"team,omitempty"`
	Email    string `json:"email"`
	Password string `json:"password"`
	// Code comes from the first owner's link, where sign-up is by invitation.
	Code string `json:"code,omitempty"`
}

// NewAccount invents a team and an owner that no one else has.
func NewAccount() Account {
	team := "team-" + strings.ToLower(rand.Text()[:12])
	return Account{Team: team, Email: team + "@example.com", Password: rand.Text()}
}

// Person is a signed-in member of a team.
type Person struct {
	Client
	Email, Password string
}

// SignUp makes the account's team and returns its owner.
func (s *Server) SignUp(ctx context.Context, account Account) (Person, error) {
	return s.admit(ctx, "/api/v1/signup", account, account)
}

// SignIn returns the account's holder, working in the account's team.
func (s *Server) SignIn(ctx context.Context, account Account) (Person, error) {
	return s.admit(ctx, "/api/v1/sessions", account, Account{Email: account.Email, Password: account.Password})
}

func (s *Server) admit(ctx context.Context, path string, account, body Account) (Person, error) {
	session, err := REST[struct{ Token string }](ctx, Client{URL: s.URL}, http.MethodPost, path, body)
	return Person{Client: Client{URL: s.URL, Team: account.Team, Token: session.Token}, Email: account.Email, Password: account.Password}, err
}

// TokenRequest describes an agent's token.
type TokenRequest struct {
	Name   string   `json:"name"`
	Book   string   `json:"book,omitempty"`
	Scopes []string `json:"scopes,omitempty"`
}

// Agent holds an agent's token.
type Agent struct {
	Client
	TokenID string
}

// NewAgent makes a token.
func (p Person) NewAgent(ctx context.Context, request TokenRequest) (Agent, error) {
	made, err := REST[struct{ ID, Token string }](ctx, p.Client, http.MethodPost, "tokens", request)
	return Agent{Client: Client{URL: p.URL, Team: p.Team, Token: made.Token}, TokenID: made.ID}, err
}
