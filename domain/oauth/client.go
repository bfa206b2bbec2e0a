package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"regexp"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// MaxMetadataBytes bounds a registration or a document. The draft for documents suggests 5 kB.
	MaxMetadataBytes = 5 << 10
	maxRedirects     = 10
	// maxUnapproved bounds the unapproved clients that strangers can register. The oldest are dropped first, so
	// a flood cannot close registration.
	maxUnapproved = 10_000
	// unapprovedLifetime lets a person come back next week to a connection that was left half made.
	unapprovedLifetime = 7 * 24 * time.Hour
	// approvedAfterlife keeps a client past its last grant, so that it can ask again under the same id.
	approvedAfterlife = 90 * 24 * time.Hour
	// registrationShare divides RateLimit to give the registrations a minute for an address, and the document fetches for a person.
	registrationShare = 5
)

// Client is a program that may ask for a grant.
type Client struct {
	// ID is one that this server gave out, or the address of the client's metadata document.
	ID string
	// Name is the client's own claim.
	Name         string
	RedirectURIs []string
	// SecretHash is empty for a public client.
	SecretHash []byte
	CreatedAt  time.Time
	ExpiresAt  time.Time
}

// ClientStore holds the clients, in the directory.
type ClientStore interface {
	// SaveClient adds or replaces a client, and drops all but the newest of those that nobody has approved.
	SaveClient(ctx context.Context, client Client, keepUnapproved int) error
	// ClientByID fails with NotFound if there is none, or it has expired.
	ClientByID(ctx context.Context, id string, now time.Time) (Client, error)
	// ApproveClient keeps a client until at least the time.
	ApproveClient(ctx context.Context, id string, until time.Time) error
	DropExpiredClients(ctx context.Context, now time.Time) error
}

// ClientMetadata is what this server uses of RFC 7591's. It ignores the rest, and never fetches a logo.
type ClientMetadata struct {
	Name          string   `json:"client_name"`
	RedirectURIs  []string `json:"redirect_uris"`
	AuthMethod    string   `json:"token_endpoint_auth_method"`
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
}

// client drops the redirects that are not allowed and does not fail on them, since some clients list both allowed and other kinds.
func (m ClientMetadata) client(id string, now time.Time, lifetime time.Duration) (Client, *Error) {
	redirects := slices.DeleteFunc(slices.Clone(m.RedirectURIs), func(address string) bool { return !mayRedirectTo(address) })
	switch {
	case len(redirects) == 0:
		return Client{}, refusal(InvalidRedirectURI,
			"redirect_uris needs an https address, or an http one on localhost, 127.0.0.1 or [::1], in at most %d ASCII characters with no login or fragment", maxAddressBytes)
	case len(redirects) > maxRedirects:
		return Client{}, refusal(InvalidRedirectURI, "redirect_uris may hold at most %d addresses", maxRedirects)
	case len(m.GrantTypes) > 0 && !slices.Contains(m.GrantTypes, grantCode):
		return Client{}, refusal(InvalidClientMetadata, "grant_types must include authorization_code")
	case len(m.ResponseTypes) > 0 && !slices.Contains(m.ResponseTypes, responseCode):
		return Client{}, refusal(InvalidClientMetadata, "response_types must include code")
	}
	name := cmp.Or(op.ClientName(m.Name), "Unnamed client")
	return Client{ID: id, Name: name, RedirectURIs: redirects, CreatedAt: now, ExpiresAt: now.Add(lifetime)}, nil
}

// Registration is a new client, with the metadata that the server settled on.
type Registration struct {
	ClientID string `json:"client_id"`
	IssuedAt int64  `json:"client_id_issued_at"`
	Secret   string `json:"client_secret,omitempty"`
	// SecretExpiresAt is 0, for never, if there is a secret.
	SecretExpiresAt *int64 `json:"client_secret_expires_at,omitempty"`
	ClientMetadata
}

// RegisterClient is dynamic registration (RFC 7591). Anyone may register; it opens nothing until a member consents.
func (s *Service) RegisterClient(ctx context.Context, metadata ClientMetadata) (Registration, error) {
	if err := s.throttle(ctx, "registrations", op.RequestFrom(ctx).Address, s.RateLimit/registrationShare); err != nil {
		return Registration{}, err
	}
	method := cmp.Or(metadata.AuthMethod, authBasic)
	if !slices.Contains(authMethods(), method) {
		return Registration{}, refusal(InvalidClientMetadata, "token_endpoint_auth_method must be none, client_secret_basic or client_secret_post")
	}
	client, refused := metadata.client(op.NewID("client"), s.Clock.Now(), unapprovedLifetime)
	if refused != nil {
		return Registration{}, refused
	}
	registration := Registration{ClientID: client.ID, IssuedAt: client.CreatedAt.Unix(), ClientMetadata: ClientMetadata{
		Name: client.Name, RedirectURIs: client.RedirectURIs, AuthMethod: method, GrantTypes: grantTypes(), ResponseTypes: []string{responseCode},
	}}
	if method != authNone {
		registration.Secret, registration.SecretExpiresAt = rand.Text(), new(int64)
		client.SecretHash = hash(registration.Secret)
	}
	return registration, s.saveClient(ctx, client)
}

// DropExpiredClients removes the clients that were never approved or whose grants ended long ago, and stale documents.
func (s *Service) DropExpiredClients(ctx context.Context) error {
	return s.inDirectory(ctx, func(ctx context.Context) error { return s.Clients.DropExpiredClients(ctx, s.Clock.Now()) })
}

func (s *Service) saveClient(ctx context.Context, client Client) error {
	return s.inDirectory(ctx, func(ctx context.Context) error { return s.Clients.SaveClient(ctx, client, maxUnapproved) })
}

var registeredID = regexp.MustCompile(`^client_[0-9a-z]{26}$`)

// storedClient fails with NotFound for an unknown id. A malformed id gets the same error, and never reaches the database.
func (s *Service) storedClient(ctx context.Context, id string) (client Client, err error) {
	if !registeredID.MatchString(id) && !namesDocument(id) {
		return Client{}, op.Errorf(op.NotFound, "no client has an id of this form")
	}
	err = s.inDirectory(ctx, func(ctx context.Context) error {
		client, err = s.Clients.ClientByID(ctx, id, s.Clock.Now())
		return err
	})
	return client, err
}

// Credentials are what a client says of itself at the token and revocation endpoints.
type Credentials struct{ ID, Secret string }

// authenticate needs no fetch for a client with a document, which is always a public one.
func (s *Service) authenticate(ctx context.Context, sent Credentials) error {
	const secondsInMinute = 60
	if err := s.throttle(ctx, "requests", op.RequestFrom(ctx).Address, s.RateLimit*secondsInMinute); err != nil {
		return err
	}
	if namesDocument(sent.ID) {
		return nil
	}
	client, err := s.storedClient(ctx, sent.ID)
	switch {
	case op.Is(err, op.NotFound):
		return refusal(InvalidClient, "client_id is missing, or names no registered client: register again")
	case err == nil && len(client.SecretHash) > 0 && !matches(client.SecretHash, sent.Secret):
		return refusal(InvalidClient, "the client's secret is missing or wrong")
	}
	return err
}
