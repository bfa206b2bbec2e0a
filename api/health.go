package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/ballast-desk/ballast/domain/op"
)

// pingTimeout is short, so that /readyz answers before the probe gives up.
const pingTimeout = 2 * time.Second

// Dependency is a server that Ballast needs.
type Dependency struct {
	Name string
	// Ping's failure is shown only if it is an [op.Error]: any other may name a host or a login.
	Ping func(context.Context) error
	// Optional means that most calls work without this dependency, so its failure does not make the server unready. All
	// replicas share it, so they would all become unready and those calls would fail too.
	Optional bool
}

type health struct {
	Status string   `json:"status"`
	Down   []string `json:"down,omitempty"`
	Cause  string   `json:"cause,omitempty"`
}

func alive(c echo.Context) error { return c.JSON(http.StatusOK, health{Status: "ok"}) }

func ready(dependencies []Dependency) echo.HandlerFunc {
	return func(c echo.Context) error {
		status, report := http.StatusOK, health{Status: "ok"}
		for _, dependency := range dependencies {
			ctx, cancel := context.WithTimeout(c.Request().Context(), pingTimeout)
			if err := dependency.Ping(ctx); err != nil {
				if coded, ok := errors.AsType[*op.Error](err); ok && report.Cause == "" {
					report.Cause = coded.Message
				}
				report.Status, report.Down = "degraded", append(report.Down, dependency.Name)
				if !dependency.Optional {
					status = http.StatusServiceUnavailable
				}
			}
			cancel()
		}
		if status != http.StatusOK {
			report.Status = "unavailable"
		}
		return c.JSON(status, report)
	}
}

// UnreadyAfter makes /readyz answer 503 once stopping is closed, and passes all else on.
func UnreadyAfter(stopping <-chan struct{}, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-stopping:
			if r.URL.Path == "/readyz" {
				w.Header().Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
				w.WriteHeader(http.StatusServiceUnavailable)
				_ = json.NewEncoder(w).Encode(health{Status: "stopping"}) // the probe may have gone
				return
			}
		default:
		}
		next.ServeHTTP(w, r)
	})
}
