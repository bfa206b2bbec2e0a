// Package imports turns what a platform's file says into a book's trades.
//
// A [Reader] gives a [Statement]: the closed trades that the file reports, or
// else its fills. [Statement.Settle] pairs those among themselves, and gives the [Outcome].
// Package intake instead has them paired with a book's, and calls [Statement.Sum].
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
// Such a row's key also has marks: its account, and its serial unless the serials count rows.
// [Match] knows the row again in a file that has more or fewer of those columns.
//
// There are two exceptions. A backtest's keys include its strategy, which the caller may name.
// A trade with no exit price or no size is also known by its net P&L.
package imports
