package api

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
)

// pingTimeout answers a probe before the probe itself gives up.
const pingTimeout = 2 * time.Second

// Dependency is a server without which Ballast is not ready.
type Dependency struct {
	Name string
	Ping func(context.Context) error
}

type health struct {
	Status string   `json:"status"`
	Down   []string `json:"down,omitempty"`
}

func alive(c echo.Context) error { return c.JSON(http.StatusOK, health{Status: "ok"}) }

func ready(dependencies []Dependency) echo.HandlerFunc {
	return func(c echo.Context) error {
		var down []string
		for _, dependency := range dependencies {
			ctx, cancel := context.WithTimeout(c.Request().Context(), pingTimeout)
			if dependency.Ping(ctx) != nil {
				down = append(down, dependency.Name)
			}
			cancel()
		}
		if down != nil {
			return c.JSON(http.StatusServiceUnavailable, health{Status: "unavailable", Down: down})
		}
		return alive(c)
	}
}
