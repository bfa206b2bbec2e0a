package postgres

// Timeouts lets tests shorten them.
type Timeouts = timeouts

func (db *DB) SetTimeouts(limits Timeouts) { db.setTimeouts(limits) }
