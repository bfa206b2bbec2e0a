package api

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/ballast-desk/ballast/domain/op"
)

const problemType = "application/problem+json"

// Problem is an RFC 9457 error. Its type is the default, about:blank, and code tells failures apart.
type Problem struct {
	Title     string  `json:"title"`
	Status    int     `json:"status"`
	Detail    string  `json:"detail" doc:"What was wrong, and what to send."`
	Code      op.Code `json:"code" doc:"Stable: invalid_argument, unauthenticated, forbidden, not_found, conflict, too_large, rate_limited, storage_full, unavailable or internal."`
	Field     string  `json:"field,omitempty" doc:"The argument at fault."`
	RequestID string  `json:"request_id"`

	Questions []op.Question `json:"questions,omitempty" doc:"What a file leaves open. Send it again with the answers."`
}

func writeProblem(c echo.Context, err error) error {
	failure := op.AsError(err)
	status := failure.Code.HTTPStatus()
	header := c.Response().Header()
	header.Set(echo.HeaderContentType, problemType)
	if failure.RetryAfter > 0 {
		header.Set(echo.HeaderRetryAfter, strconv.Itoa(failure.RetrySeconds()))
	}
	if failure.Code == op.Unauthenticated {
		header.Set(echo.HeaderWWWAuthenticate, `Bearer realm="ballast"`)
	}
	return c.JSON(status, Problem{
		Title: http.StatusText(status), Status: status, Detail: failure.Message,
		Code: failure.Code, Field: failure.Field, RequestID: op.RequestFrom(c.Request().Context()).ID, Questions: failure.Questions,
	})
}
