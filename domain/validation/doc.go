// Package validation says whether a track record shows more than luck.
//
// A returns file, a platform's trade log or a book's trades become one
// [Series], and [Judge] puts it through four tests. The deflated Sharpe ratio
// is the gate. The other three look at the same data again, and the best of many
// worthless backtests nearly always clears them, so they can only lower the verdict.
package validation
