-- +goose Up

-- Risk is now measured against the equity before each trade, which no sum of a cell's P&L can give.
ALTER TABLE tallies DROP pnl_with_r;
