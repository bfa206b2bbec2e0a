package api

import (
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/ballast-desk/ballast/domain/op"
)

// Observe gives each request an id, turns a panic into a 500, and logs the
// request. It logs the route rather than the address, which may hold an invitation's code.
func Observe(logger *slog.Logger) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			started := time.Now()
			// The id goes into events, so a client's own X-Request-Id is not taken.
			request := op.Request{ID: op.NewID("request"), Address: throttledAs(c.RealIP())}
			ctx := op.WithRequest(c.Request().Context(), request)
			c.SetRequest(c.Request().WithContext(ctx))
			c.Response().Header().Set(echo.HeaderXRequestID, request.ID)

			if err := recovering(next, c, logger); err != nil {
				c.Error(err)
			}

			level := slog.LevelInfo
			if c.Path() == "/healthz" || c.Path() == "/readyz" {
				level = slog.LevelDebug
			}
			logger.LogAttrs(ctx, level, "request",
				slog.String("request_id", request.ID),
				slog.String("method", c.Request().Method),
				slog.String("route", c.Path()),
				slog.Int("status", c.Response().Status),
				slog.Duration("took", time.Since(started)))
			return nil
		}
	}
}

// CountStatuses tells count the status of each answer. It goes before [Observe], which turns errors into answers.
func CountStatuses(count func(status int)) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			err := next(c)
			count(c.Response().Status)
			return err
		}
	}
}

func recovering(next echo.HandlerFunc, c echo.Context, logger *slog.Logger) (err error) {
	defer func() {
		switch cause := recover(); cause {
		case nil:
		case http.ErrAbortHandler:
			panic(cause)
		default:
			logger.Error("panic", "request_id", op.RequestFrom(c.Request().Context()).ID, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			if !c.Response().Committed {
				err = writeProblem(c, fmt.Errorf("panic: %v", cause))
			}
		}
	}()
	return next(c)
}
