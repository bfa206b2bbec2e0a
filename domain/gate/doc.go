// Package gate tells an agent what size its record has earned. docs/reference/checks.md gives the rules.
//
// The rules are pure functions of a book's trades and state. [Service] applies
// them to the stored book, and [Replay] to any history, at any point in it.
package gate
