package oauth

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// The endpoints' paths. A resource's own path follows ResourceMetadataPath.
const (
	ServerMetadataPath   = "/.well-known/oauth-authorization-server"
	ResourceMetadataPath = "/.well-known/oauth-protected-resource"
	AuthorizationPath    = "/oauth/authorize"
	TokenPath            = "/oauth/token"
	RegistrationPath     = "/oauth/register"
	RevocationPath       = "/oauth/revoke"
)

const (
	responseCode = "code"
	grantCode    = "authorization_code"
	grantRefresh = "refresh_token"
	methodS256   = "S256"

	authNone  = "none"
	authBasic = "client_secret_basic"
	authPost  = "client_secret_post"
)

func authMethods() []string { return []string{authNone, authBasic, authPost} }
func grantTypes() []string  { return []string{grantCode, grantRefresh} }
func allScopes() []op.Scope { return append(team.DefaultScopes(), op.ScopeConfirm, op.ScopeTeam) }

// ServerMetadata is the document of RFC 8414.
type ServerMetadata struct {
	Issuer                string     `json:"issuer"`
	AuthorizationEndpoint string     `json:"authorization_endpoint"`
	TokenEndpoint         string     `json:"token_endpoint"`
	RegistrationEndpoint  string     `json:"registration_endpoint"`
	RevocationEndpoint    string     `json:"revocation_endpoint"`
	Scopes                []op.Scope `json:"scopes_supported"`
	ResponseTypes         []string   `json:"response_types_supported"`
	ResponseModes         []string   `json:"response_modes_supported"`
	GrantTypes            []string   `json:"grant_types_supported"`
	ChallengeMethods      []string   `json:"code_challenge_methods_supported"`
	TokenAuthMethods      []string   `json:"token_endpoint_auth_methods_supported"`
	RevocationAuthMethods []string   `json:"revocation_endpoint_auth_methods_supported"`
	NamesIssuer           bool       `json:"authorization_response_iss_parameter_supported"`
	ReadsDocuments        bool       `json:"client_id_metadata_document_supported"`
}

// ServerMetadata describes this server.
func (s *Service) ServerMetadata() ServerMetadata {
	return ServerMetadata{
		Issuer:                s.Issuer,
		AuthorizationEndpoint: s.Issuer + AuthorizationPath,
		TokenEndpoint:         s.Issuer + TokenPath,
		RegistrationEndpoint:  s.Issuer + RegistrationPath,
		RevocationEndpoint:    s.Issuer + RevocationPath,
		Scopes:                allScopes(),
		ResponseTypes:         []string{responseCode},
		ResponseModes:         []string{"query"},
		GrantTypes:            grantTypes(),
		ChallengeMethods:      []string{methodS256},
		TokenAuthMethods:      authMethods(),
		RevocationAuthMethods: authMethods(),
		NamesIssuer:           true,
		ReadsDocuments:        s.Documents != nil,
	}
}

// ResourceMetadata is the document of RFC 9728.
type ResourceMetadata struct {
	Resource      string     `json:"resource"`
	Name          string     `json:"resource_name"`
	Servers       []string   `json:"authorization_servers"`
	Scopes        []op.Scope `json:"scopes_supported"`
	BearerMethods []string   `json:"bearer_methods_supported"`
}

// ResourceMetadata describes the MCP endpoint at a path, if the path has the form
// of one. It looks nothing up, so it cannot reveal which teams exist.
func (s *Service) ResourceMetadata(path string) (ResourceMetadata, bool) {
	return ResourceMetadata{
		Resource: s.Issuer + path, Name: "Ballast", Servers: []string{s.Issuer}, Scopes: team.DefaultScopes(), BearerMethods: []string{"header"},
	}, s.slugOf(s.Issuer+path) != ""
}

var endpointPath = regexp.MustCompile(`^/t/([a-z0-9_-]{1,40})/mcp/?$`)

// slugOf returns the team whose endpoint a resource indicator names, or "". Hosts and teams have no letter case.
func (s *Service) slugOf(resource string) string {
	path, ours := strings.CutPrefix(strings.ToLower(resource), strings.ToLower(s.Issuer))
	if found := endpointPath.FindStringSubmatch(path); ours && found != nil {
		return found[1]
	}
	return ""
}

// JoinScopes writes scopes as the protocol does.
func JoinScopes(scopes []op.Scope) string {
	names := make([]string, len(scopes))
	for i, scope := range scopes {
		names[i] = string(scope)
	}
	return strings.Join(names, " ")
}

// knownScopes drops what clients ask of every server, such as offline_access. With none left, it gives the defaults.
func knownScopes(asked string) []op.Scope {
	names := strings.Fields(asked)
	scopes := slices.DeleteFunc(allScopes(), func(scope op.Scope) bool { return !slices.Contains(names, string(scope)) })
	if len(scopes) == 0 {
		return team.DefaultScopes()
	}
	return scopes
}
