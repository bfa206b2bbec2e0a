// Package pause makes a rash order wait for a person. docs/reference/pause.md has the rules.
//
// An order starts as an intent, whose status changes by the table in machine.go. Each step is recorded as an event, and so
// is each step that was refused. A refusal is therefore returned as a result: an error would roll back its event.
//
// The rules are pure functions in three packages: sentence reads an order, risk judges it, and paper prices and books it.
package pause
