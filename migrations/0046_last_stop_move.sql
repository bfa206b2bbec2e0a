-- +goose Up

-- Each recording asks when its instruments' stops were last moved.
CREATE INDEX fills_stop_moves ON fills (book_id, provenance, instrument, paired_at, id) WHERE kind = 'stop';
