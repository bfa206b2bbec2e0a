// Package position keeps a book's fills, and the open positions and trades that follow from them.
//
// What each source says of a fill is stored as a [Report]: an agent's claim, or a row of a statement or a feed. The reports of one fill
// share a FillID and count once, with the confirmed figures and the claim's strategy and notes. Package lots pairs the fills,
// and package source makes the book's trades follow. A trade is known there by its closing fill.
//
// Every change is first a [Plan], which only reads, so a dry run and the write that follows it agree. Fills that come in
// order are paired against the stored lots, at a cost that does not depend on the history. Anything else pairs its
// instrument again, from the last time that it was flat. All writes need the book's lock.
package position
