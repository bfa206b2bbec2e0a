package api

import (
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/ballast-desk/ballast/domain/feed"
	"github.com/ballast-desk/ballast/domain/op"
)

// MountFeeds takes deliveries at the feeds' secret addresses. They need no header, and may have any content type.
func MountFeeds(e *echo.Echo, feeds *feed.Service, logger *slog.Logger) {
	e.POST(feed.Path+":secret", func(c echo.Context) error {
		request := op.RequestFrom(c.Request().Context())
		request.Channel = op.ChannelREST
		c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
		answer, err := feeds.Receive(op.WithRequest(c.Request().Context(), request), c.Param("secret"), c.Request().Body)
		switch {
		case op.Is(err, op.Internal):
			logger.Error("a delivery failed", "request_id", request.ID, "cause", err)
			return writeProblem(c, err)
		case err != nil:
			return writeProblem(c, err)
		case answer.Queued:
			return c.JSON(http.StatusAccepted, answer)
		default:
			return c.JSON(http.StatusOK, answer)
		}
	})
}
