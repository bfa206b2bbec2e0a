// Package pause makes a rash order wait for a person. docs/pause.md is its manual.
//
// An order starts as an intent, which moves by the table in machine.go. Each
// step is an event, and so is each step that was refused: a refusal is a result,
// since an error would roll its own evidence back.
//
// The rules are plain functions in three packages: sentence reads an order,
// policy judges it, and paper prices and books it.
package pause
