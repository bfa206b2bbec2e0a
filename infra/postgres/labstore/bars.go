package labstore

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/infra/postgres"
)

const (
	// BarBytes is the size of one packed bar: its time and five figures.
	BarBytes = 48
	// blockBars is how many bars one row holds. A million bars take 245 rows, and a short read discards under 400 kB.
	blockBars = 4096
)

// Bars stores teams' series.
type Bars struct{}

type seriesRow struct {
	ID         string
	Symbol     string
	Timeframe  bars.Timeframe
	Source     market.Source
	BarsCount  int
	FirstAt    time.Time
	LastAt     time.Time
	Gaps       int
	WarmUpBars int
	BarsHash   string
	Instrument string
	LastClose  float64
	ClosedAt   time.Time
	UpdatedAt  time.Time `gorm:"autoUpdateTime:false"`
}

func (seriesRow) TableName() string { return "bar_series" }

func (r seriesRow) series() market.Series {
	return market.Series{SeriesID: r.ID, UpdatedAt: r.UpdatedAt, Summary: market.Summary{
		Symbol: r.Symbol, Timeframe: r.Timeframe, Source: r.Source, BarsCount: r.BarsCount,
		StartDate: r.FirstAt, EndDate: r.LastAt, Gaps: r.Gaps, WarmUpBars: r.WarmUpBars, BarsHash: r.BarsHash, LastClose: r.LastClose,
	}}
}

// LockSeries locks the team's series until the commit.
func (Bars) LockSeries(ctx context.Context) error { return postgres.LockName(ctx, "bars") }

// AllSeries lists the team's series.
func (Bars) AllSeries(ctx context.Context) ([]market.Series, error) {
	var rows []seriesRow
	err := postgres.Tx(ctx).Order("symbol, timeframe, source DESC").Find(&rows).Error
	return postgres.Convert(rows, seriesRow.series), err
}

// SaveSeries adds or replaces an entry of the list.
func (Bars) SaveSeries(ctx context.Context, s market.Series) error {
	closedAt := s.EndDate.Add(s.Timeframe.Duration())
	if closedAt.After(s.UpdatedAt) {
		closedAt = s.UpdatedAt // the last bar was still open
	}
	return postgres.Tx(ctx).Clauses(clause.OnConflict{UpdateAll: true}).Create(&seriesRow{
		ID: s.SeriesID, Symbol: s.Symbol, Timeframe: s.Timeframe, Source: s.Source, BarsCount: s.BarsCount,
		FirstAt: s.StartDate, LastAt: s.EndDate, Gaps: s.Gaps, WarmUpBars: s.WarmUpBars, BarsHash: s.BarsHash, UpdatedAt: s.UpdatedAt,
		Instrument: instrument.Of(s.Symbol).Name, LastClose: s.LastClose, ClosedAt: closedAt,
	}).Error
}

// DeleteSeries removes a series with its bars.
func (Bars) DeleteSeries(ctx context.Context, id string) error {
	return postgres.Tx(ctx).Exec(`DELETE FROM bar_series WHERE id = ?`, id).Error
}

// Bars reads the span and the given number of earlier bars. It can count back in blocks, because all but the last are full.
func (Bars) Bars(ctx context.Context, s market.Series, span market.Span, earlier int) (*bars.Series, error) {
	blocks := postgres.Tx(ctx).Table("bar_blocks").Where("series_id = ? AND first_at < ?", s.SeriesID, span.End).
		Where("number >= (SELECT min(number) FROM bar_blocks WHERE series_id = ? AND last_at >= ?) - ?", s.SeriesID, span.Start, (earlier+blockBars-1)/blockBars)
	series, err := readBlocks(blocks, "number", s.Symbol, s.Timeframe, market.Span{End: span.End})
	if err != nil {
		return nil, err
	}
	return series.Slice(max(series.Index(span.Start)-earlier, 0), series.Len()), nil
}

// SaveBars rewrites the blocks from the first that changed.
func (Bars) SaveBars(ctx context.Context, id string, all *bars.Series, unchanged int) error {
	first := unchanged / blockBars
	if err := postgres.Tx(ctx).Exec(`DELETE FROM bar_blocks WHERE series_id = ? AND number >= ?`, id, first).Error; err != nil {
		return err
	}
	for number := first; number*blockBars < all.Len(); number++ {
		block := all.Slice(number*blockBars, min((number+1)*blockBars, all.Len()))
		err := postgres.Tx(ctx).Exec(`INSERT INTO bar_blocks (series_id, number, first_at, last_at, bars) VALUES ($1, $2, $3, $4, $5)`,
			id, number, block.OpenTime(0), block.OpenTime(block.Len()-1), packBars(block)).Error
		if err != nil {
			return err
		}
	}
	return nil
}

func packBars(s *bars.Series) []byte {
	packed := make([]byte, 0, s.Len()*BarBytes)
	for i, opened := range s.Time {
		packed = binary.BigEndian.AppendUint64(packed, uint64(opened))
		for _, value := range [...]float64{s.Open[i], s.High[i], s.Low[i], s.Close[i], s.Volume[i]} {
			packed = binary.BigEndian.AppendUint64(packed, math.Float64bits(value))
		}
	}
	return packed
}

func unpackBar(packed []byte) bars.Bar {
	word := func(i int) uint64 { return binary.BigEndian.Uint64(packed[8*i:]) }
	value := func(i int) float64 { return math.Float64frombits(word(i)) }
	return bars.Bar{Time: time.UnixMicro(int64(word(0))).UTC(), Open: value(1), High: value(2), Low: value(3), Close: value(4), Volume: value(5)}
}

// readBlocks unpacks one block at a time, into columns that are sized once.
func readBlocks(blocks *gorm.DB, order, symbol string, timeframe bars.Timeframe, span market.Span) (*bars.Series, error) {
	rows, err := blocks.Select("bars, sum(length(bars)) OVER ()").Order(order).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	series := bars.New(symbol, timeframe, 0)
	for rows.Next() {
		var packed []byte
		var total int
		if err := rows.Scan(&packed, &total); err != nil {
			return nil, err
		}
		if series.Len() == 0 {
			series = bars.New(symbol, timeframe, total/BarBytes)
		}
		for ; len(packed) > 0; packed = packed[BarBytes:] {
			if err := series.Append(unpackBar(packed)); err != nil {
				return nil, fmt.Errorf("the stored %s %s bars are damaged: %w", symbol, timeframe, err)
			}
		}
	}
	return span.Of(series), rows.Err()
}
