// Package source makes a book's trades follow from what its sources report.
//
// A [Report] is what one source says of one trade. A source is an import, the pairing of the book's fills,
// or remember_trade. A report is confirmed if it rests on a person's statement or feed, and is otherwise a claim.
//
// Reports with the same key are one entry, as when two files overlap. Entries of different ranks that tell of the same
// trade are matched, and the one with the better [Rank] leads. Each leader is one trade of the book: it has the leader's
// figures, and its followers' strategy, notes and tags.
// Where one side reports a position whole and the other in parts, the leaders decide how many trades there are.
//
// What a person decides about a trade is a [Ruling]. It is kept with the reports, and outlives them, so that it
// holds in whatever order sources come and go.
//
// [Service.Plan] works out what a [Change] does, and writes nothing. [Service.Apply] then stores it.
package source
