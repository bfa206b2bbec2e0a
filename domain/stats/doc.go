// Package stats tells an edge from luck: the Sharpe ratio and its deflation
// for the number of trials, drawdown, stability over time and over regimes,
// and the probability of backtest overfitting. It also has the Kelly fraction.
//
// Every function is pure. Returns are simple, in time order, and over a
// risk-free rate of zero. Every ratio is per period: see [Annualise].
package stats
