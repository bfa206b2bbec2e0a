// Package memory keeps a book's trades and all that follows from them: beliefs,
// behaviour, the agent's state, and recall. docs/memory.md gives the formulas.
//
// Everything derived is a function of the trades and adjustments that stand,
// whatever order they arrived in. [State] is a fold over them in time order, a
// [Tally] is a set of exact sums, and recall ranks every trade of a symbol.
package memory
