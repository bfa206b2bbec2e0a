package market

import "github.com/ballast-desk/ballast/domain/op"

// The types here are hashed into the chain: their JSON is a released format.

type seriesValue struct {
	Symbol    string `json:"symbol"`
	Timeframe string `json:"timeframe"`
	Source    Source `json:"source"`
	barsValue
	// WarmUpBars came before a fetch's first, and are in its hash. An upload has none.
	WarmUpBars int `json:"warm_up_bars,omitempty"`
	// File is what an upload brought. The rest is the whole series after it.
	File *fileValue `json:"file,omitempty"`
}

type barsValue struct {
	Count   int        `json:"bars_count"`
	FirstAt op.Instant `json:"first_at"`
	LastAt  op.Instant `json:"last_at"`
	Hash    string     `json:"bars_hash"`
}

type fileValue struct {
	SHA256 string `json:"sha256"`
	barsValue
	New      int `json:"new"`
	Replaced int `json:"replaced"`
}

func barsValueOf(s Summary) barsValue {
	return barsValue{Count: s.BarsCount, FirstAt: op.At(s.StartDate), LastAt: op.At(s.EndDate), Hash: s.BarsHash}
}

func seriesEvent(eventType string, s Series, file *fileValue) op.Event {
	return op.Event{Type: eventType, SubjectID: s.SeriesID, Value: seriesValue{
		Symbol: s.Symbol, Timeframe: string(s.Timeframe), Source: s.Source, barsValue: barsValueOf(s.Summary), WarmUpBars: s.WarmUpBars, File: file,
	}}
}
