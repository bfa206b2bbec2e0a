package alert

import (
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

func TestTheOvernightLimitIsNamed(t *testing.T) {
	gauge := order.Gauge{Code: risk.Overnight, Unit: "money", Limit: op.Dec(decimal.NewFromInt(200)), Used: op.Dec(decimal.NewFromInt(170))}
	near := nearLimits(op.Book{Name: "main"}, order.BookRoom{Currency: "USD", Gauges: []order.Gauge{gauge}}, time.Time{})
	require.Equal(t, "The book main has used 85% of its limit on risk held overnight: 170 of 200 USD.", near.conditions[0].alert.Text)
}
