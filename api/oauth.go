package api

import (
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/domain/op"
)

// maxOAuthFormBytes is several times the longest token request.
const maxOAuthFormBytes = 16 << 10

type oauthEndpoints struct {
	service *oauth.Service
	logger  *slog.Logger
}

// MountOAuth adds the OAuth endpoints that programs call. The one that people open is the console's consent page.
func MountOAuth(e *echo.Echo, service *oauth.Service, logger *slog.Logger) {
	o := oauthEndpoints{service: service, logger: logger}
	o.add(e, http.MethodGet, oauth.ServerMetadataPath, o.serverMetadata)
	o.add(e, http.MethodGet, oauth.ResourceMetadataPath+"*", o.resourceMetadata)
	o.add(e, http.MethodPost, oauth.RegistrationPath, o.register)
	o.add(e, http.MethodPost, oauth.TokenPath, o.token)
	o.add(e, http.MethodPost, oauth.RevocationPath, o.revoke)
}

// add opens an endpoint to pages of any origin. None reads a cookie, so a page can do no more than any program.
func (o oauthEndpoints) add(e *echo.Echo, method, path string, handle echo.HandlerFunc) {
	e.Any(path, func(c echo.Context) error {
		header := c.Response().Header()
		header.Set(echo.HeaderCacheControl, "no-store")
		header.Set(echo.HeaderAccessControlAllowOrigin, "*")
		header.Set(echo.HeaderAccessControlExposeHeaders, "Retry-After, WWW-Authenticate")
		switch c.Request().Method {
		case method:
			request := op.RequestFrom(c.Request().Context())
			request.Channel, request.Client = op.ChannelREST, op.ClientName(c.Request().UserAgent())
			c.SetRequest(c.Request().WithContext(op.WithRequest(c.Request().Context(), request)))
			if err := handle(c); err != nil {
				return o.refuse(c, err)
			}
			return nil
		case http.MethodOptions:
			header.Set(echo.HeaderAccessControlAllowMethods, method)
			header.Set(echo.HeaderAccessControlAllowHeaders, "Authorization, Content-Type, MCP-Protocol-Version")
			return c.NoContent(http.StatusNoContent)
		default:
			header.Set(echo.HeaderAllow, method+", "+http.MethodOptions)
			return c.JSON(http.StatusMethodNotAllowed, badRequest("the method must be "+method))
		}
	})
}

func (o oauthEndpoints) serverMetadata(c echo.Context) error {
	return c.JSON(http.StatusOK, o.service.ServerMetadata())
}

func (o oauthEndpoints) resourceMetadata(c echo.Context) error {
	metadata, ok := o.service.ResourceMetadata(strings.TrimPrefix(c.Request().URL.Path, oauth.ResourceMetadataPath))
	if !ok {
		return c.JSON(http.StatusNotFound, badRequest("each team's endpoint has its own metadata, at "+oauth.ResourceMetadataPath+"/t/TEAM/mcp"))
	}
	return c.JSON(http.StatusOK, metadata)
}

func (o oauthEndpoints) register(c echo.Context) error {
	var metadata oauth.ClientMetadata
	body, err := io.ReadAll(http.MaxBytesReader(c.Response(), c.Request().Body, oauth.MaxMetadataBytes))
	if err != nil || json.Unmarshal(body, &metadata) != nil {
		return &oauth.Error{
			Code:        oauth.InvalidClientMetadata,
			Description: "the body must be a JSON object of client metadata, in at most " + strconv.Itoa(oauth.MaxMetadataBytes) + " bytes",
		}
	}
	registration, err := o.service.RegisterClient(c.Request().Context(), metadata)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, registration)
}

func (o oauthEndpoints) token(c echo.Context) error {
	client, form, err := readClientForm(c)
	if err != nil {
		return err
	}
	tokens, err := o.service.Exchange(c.Request().Context(), client, form)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, tokens)
}

func (o oauthEndpoints) revoke(c echo.Context) error {
	client, form, err := readClientForm(c)
	if err != nil {
		return err
	}
	if err := o.service.Revoke(c.Request().Context(), client, form); err != nil {
		return err
	}
	return c.NoContent(http.StatusOK)
}

// readClientForm takes nothing from the address, where a secret would be logged on its way.
func readClientForm(c echo.Context) (oauth.Credentials, url.Values, error) {
	r := c.Request()
	r.Body = http.MaxBytesReader(c.Response(), r.Body, maxOAuthFormBytes)
	if kind, _, _ := mime.ParseMediaType(r.Header.Get(echo.HeaderContentType)); kind != echo.MIMEApplicationForm || r.ParseForm() != nil {
		return oauth.Credentials{}, nil, badRequest("the body must be a short, well-formed " + echo.MIMEApplicationForm)
	}
	inForm := oauth.Credentials{ID: r.PostForm.Get("client_id"), Secret: r.PostForm.Get("client_secret")}
	user, password, isBasic := r.BasicAuth()
	if !isBasic {
		return inForm, r.PostForm, nil
	}
	// The client form-encodes both the id and the secret. A badly encoded one decodes as empty, and is refused as empty.
	id, _ := url.QueryUnescape(user)
	secret, _ := url.QueryUnescape(password)
	if inForm.ID != "" && inForm.ID != id {
		return oauth.Credentials{}, nil, badRequest("client_id is not the client in the Authorization header")
	}
	return oauth.Credentials{ID: id, Secret: secret}, r.PostForm, nil
}

func badRequest(description string) *oauth.Error {
	return &oauth.Error{Code: oauth.InvalidRequest, Description: description}
}

// refuse writes an error in the form of RFC 6749. Some codes make a client drop its
// tokens, so a temporary failure never gets one of those.
func (o oauthEndpoints) refuse(c echo.Context, err error) error {
	if refusal, ok := errors.AsType[*oauth.Error](err); ok {
		if refusal.Code != oauth.InvalidClient {
			return c.JSON(http.StatusBadRequest, refusal)
		}
		c.Response().Header().Set(echo.HeaderWWWAuthenticate, `Basic realm="ballast"`)
		return c.JSON(http.StatusUnauthorized, refusal)
	}
	ctx, failure := c.Request().Context(), op.AsError(err)
	if failure.Cause != nil {
		o.logger.ErrorContext(ctx, "OAuth request failed", "request_id", op.RequestFrom(ctx).ID, "cause", failure.Cause)
	}
	code := "server_error"
	if failure.RetryAfter > 0 {
		code = "temporarily_unavailable"
		c.Response().Header().Set(echo.HeaderRetryAfter, strconv.Itoa(failure.RetrySeconds()))
	}
	return c.JSON(failure.Code.HTTPStatus(), oauth.Error{Code: code, Description: failure.Message})
}
