// Package imports turns what a platform's file says into a book's trades.
//
// A [Reader] gives a [Statement]: the closed trades that the file reports, or
// else its fills. [Statement.Settle] pairs the fills with those that the book
// already has, and gives the [Outcome]. Both are pure, so a dry run and the
// import that follows it agree.
//
// # Keys
//
// Every trade, fill and plan has a key that depends only on what the platform
// said of it: not on the file's name, layout, row order or spelling, on fees, or
// on the zone that its times were read in. A row with an id of the platform's
// is known by that. Any other is known by its content and by how many identical
// rows came before it in its file, so identical fills stay distinct, and a book
// ends up with as many of them as the one file that had the most.
//
// There are two exceptions. A backtest's keys include its strategy, which the caller may name.
// A trade with no exit price or no size is also known by its net P&L.
//
// # Storing
//
// Keys are unique within a book and provenance, among the imports that are not voided. Package intake does this:
//
//  1. Load the book's fills that have the statement's provenance and one of its
//     [Statement.Symbols], in the order that they were stored, and pass them to Settle.
//     Keep fills, not open lots: only the fills show which part of an overlapping
//     export is new, and what an older file changes.
//  2. If the statement is Foreign, store nothing.
//  3. If Outcome.Superseded is not empty, the file's fills come before ones that were
//     already paired. Void those trades in the same transaction, or refuse the file.
//  4. Store Outcome.NewFills in order, even those that are open or unmatched.
//  5. Store each of Outcome.Trades and Statement.Plans whose key the book lacks.
//     The rest are duplicates: leave them as they are, with their notes.
//
// Voiding an import removes its fills too. [Pair] on those that remain shows
// which trades of later imports rested on them: their keys are no longer among its trades.
package imports
