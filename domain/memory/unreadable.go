package memory

import "fmt"

// UnreadableTradeError is a store's answer for a row that was edited into something that no trade can hold, such as a P&L of NaN.
type UnreadableTradeError struct {
	ID    string
	Cause error
}

func (e *UnreadableTradeError) Error() string { return fmt.Sprintf("read trade %q: %v", e.ID, e.Cause) }

func (e *UnreadableTradeError) Unwrap() error { return e.Cause }
