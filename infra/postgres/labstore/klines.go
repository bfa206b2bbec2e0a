package labstore

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// fullKlineBlock is the size past which a block is not extended. It equals one page of Binance's API.
const fullKlineBlock = 1000 * BarBytes

// Klines caches Binance's bars for all teams. Its transactions have no team, so all teams share its locks.
type Klines struct{}

func klinesOf(ctx context.Context, key market.Key) *gorm.DB {
	return postgres.Tx(ctx).Table("kline_blocks").Where("origin = ? AND symbol = ? AND timeframe = ?", key.Origin, key.Symbol, string(key.Timeframe))
}

// LockKlines locks the bars of one symbol and timeframe until the commit.
func (Klines) LockKlines(ctx context.Context, key market.Key) error {
	return postgres.LockName(ctx, fmt.Sprint("klines", key))
}

// Covered lists the blocks' spans.
func (Klines) Covered(ctx context.Context, key market.Key) ([]market.Span, error) {
	var spans []market.Span
	err := klinesOf(ctx, key).Select(`starts_at AS "start", ends_at AS "end"`).Order("starts_at").Scan(&spans).Error
	return spans, err
}

// AddKlines stores a page of bars. It extends the preceding block if that has room, so that
// a caller who asks every minute does not add a row for each bar.
func (Klines) AddKlines(ctx context.Context, key market.Key, span market.Span, page *bars.Series) error {
	values := []any{key.Origin, key.Symbol, string(key.Timeframe), span.Start, span.End, packBars(page)}
	extended := postgres.Tx(ctx).Exec(`
		UPDATE kline_blocks SET ends_at = $5, bars = bars || $6
		WHERE origin = $1 AND symbol = $2 AND timeframe = $3 AND ends_at = $4 AND length(bars) < $7`, append(values, fullKlineBlock)...)
	if extended.Error != nil || extended.RowsAffected > 0 {
		return extended.Error
	}
	return postgres.Tx(ctx).Exec(`INSERT INTO kline_blocks (origin, symbol, timeframe, starts_at, ends_at, bars) VALUES ($1, $2, $3, $4, $5, $6)`, values...).Error
}

// Klines reads the cached bars that open within the span.
func (Klines) Klines(ctx context.Context, key market.Key, span market.Span) (*bars.Series, error) {
	blocks := klinesOf(ctx, key).Where("ends_at > ? AND starts_at < ?", span.Start, span.End)
	return readBlocks(blocks, "starts_at", key.Symbol, key.Timeframe, span)
}

// NewestKline is when the newest cached bar opened, or zero.
func (Klines) NewestKline(ctx context.Context, key market.Key) (time.Time, error) {
	var blocks []struct{ Bars []byte }
	err := klinesOf(ctx, key).Select("bars").Where("length(bars) > 0").Order("starts_at DESC").Limit(1).Scan(&blocks).Error
	if err != nil || len(blocks) == 0 {
		return time.Time{}, err
	}
	packed := blocks[0].Bars
	return unpackBar(packed[len(packed)-BarBytes:]).Time, nil
}
