package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOfflineDropsOnlyBinancesDefaultAddress(t *testing.T) {
	for _, c := range []struct {
		given   string
		offline bool
		want    string
	}{{"", false, "https://data-api.binance.vision"}, {"", true, ""}, {"http://127.0.0.1:9/", true, "http://127.0.0.1:9"}} {
		address, err := marketFlags{BinanceURL: c.given}.binanceURL(c.offline)
		require.NoError(t, err)
		assert.Equal(t, c.want, address)
	}
	for _, bad := range []string{"localhost:9", "http://me:hidden@127.0.0.1:9", "http://127.0.0.1:9?key=hidden"} {
		_, err := marketFlags{BinanceURL: bad}.binanceURL(false)
		require.ErrorContains(t, err, "--binance-url must be")
		assert.NotContains(t, err.Error(), "hidden")
	}
}
