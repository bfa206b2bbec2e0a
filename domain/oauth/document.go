package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// maxDocumentAge lets a client withdraw a redirect within the hour, whatever its cache headers said.
const maxDocumentAge = time.Hour

// DocumentFetcher gets a client-id metadata document, of at most MaxMetadataBytes, from a public address.
type DocumentFetcher interface {
	// Fetch also says how long the document may be cached. Its error is shown to the person.
	Fetch(ctx context.Context, address string) (document []byte, freshFor time.Duration, err error)
}

// namesDocument reports whether a client id is an address of the form that the draft allows.
func namesDocument(id string) bool {
	address, err := url.Parse(id)
	if err != nil || !wellFormed(id, webAddress) || strings.Trim(address.Path, "/") == "" {
		return false
	}
	segments := strings.Split(address.Path, "/")
	return !slices.Contains(segments, ".") && !slices.Contains(segments, "..")
}

// findClient fetches only for a person who is signed in, so a stranger cannot make the server call out.
func (s *Service) findClient(ctx context.Context, person op.Actor, id string) (Client, error) {
	client, err := s.storedClient(ctx, id)
	switch {
	case !op.Is(err, op.NotFound):
		return client, err
	case !namesDocument(id):
		return Client{}, op.Errorf(op.InvalidArgument, "this server does not know the client that sent you here: remove the connection in that client, and add it again")
	case s.Documents == nil:
		return Client{}, op.Errorf(op.InvalidArgument, "this server is offline, so it cannot read the client's document: let the client register instead")
	}
	if err := s.throttle(ctx, "fetches", person.UserID, s.RateLimit/registrationShare); err != nil {
		return Client{}, err
	}
	if client, err = s.fetchClient(ctx, id); err != nil {
		return Client{}, op.Errorf(op.InvalidArgument, "the client's document at %s cannot be used: %v", hostOf(id), err)
	}
	return client, s.saveClient(ctx, client)
}

func (s *Service) fetchClient(ctx context.Context, id string) (Client, error) {
	body, freshFor, err := s.Documents.Fetch(ctx, id)
	if err != nil {
		return Client{}, err
	}
	var document struct {
		ClientMetadata
		ID     string  `json:"client_id"`
		Secret *string `json:"client_secret"`
		// OtherMethods may list "none", which admits a client that prefers to sign its requests but can do without.
		OtherMethods []string `json:"token_endpoint_auth_methods_supported"`
	}
	switch {
	case json.Unmarshal(body, &document) != nil:
		return Client{}, errors.New("it is not a JSON object of client metadata")
	case document.ID != id:
		return Client{}, errors.New("its client_id is not its own address")
	case op.ClientName(document.Name) == "":
		return Client{}, errors.New("it has no client_name")
	case document.Secret != nil:
		return Client{}, errors.New("it publishes a client_secret")
	case document.AuthMethod != "" && document.AuthMethod != authNone && !slices.Contains(document.OtherMethods, authNone):
		return Client{}, errors.New("its token_endpoint_auth_method must be none")
	}
	client, refused := document.client(id, s.Clock.Now(), min(freshFor, maxDocumentAge))
	if refused != nil {
		return Client{}, errors.New(refused.Description)
	}
	return client, nil
}
