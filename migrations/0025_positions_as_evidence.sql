-- +goose Up

-- With position_id, position_at finds the trades that may be of one position.
ALTER TABLE trades ADD position_at timestamptz GENERATED ALWAYS AS (CASE WHEN position_id = '' THEN entry_at ELSE timestamptz 'epoch' END) STORED;
CREATE INDEX trades_by_position ON trades (book_id, position_id, position_at) WHERE position_at IS NOT NULL;

ALTER TABLE book_states ADD recent bytea NOT NULL DEFAULT '';

-- A tally with no positions was summed trade by trade. A server rebuilds its book before it serves anything.
ALTER TABLE tallies ADD positions bigint NOT NULL DEFAULT 0, ADD parted bytea NOT NULL DEFAULT '';
