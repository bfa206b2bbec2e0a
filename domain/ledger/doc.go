// Package ledger keeps a book's closed trades and cash entries, and what follows from them:
// equity, drawdown, and each strategy's results.
//
// An entry is a live trade or an [Adjustment], which is a deposit, a withdrawal or a reset of the peak.
// A book's [State] is its entries applied in time order. A [Cell] is one strategy in one symbol and
// provenance, and its [Tally] holds exact sums of its trades. Both depend only on what is not voided,
// never on the order in which it arrived. Money is summed by trade, and evidence by [Position].
//
// Each operation is defined in the file that runs it, and package ledgerstore has the SQL.
// Recall, the checks, the reports and search follow the trades through package stream.
package ledger
