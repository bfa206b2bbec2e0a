-- +goose Up

-- confirmed and token_id say whose word a trade is. They are no part of its value in the audit chain.
ALTER TABLE trades
    ADD position_id id NOT NULL DEFAULT '',
    ADD stop_loss   numeric,
    ADD risk        numeric,
    ADD confirmed   boolean NOT NULL DEFAULT false,
    ADD token_id    id NOT NULL DEFAULT '';

-- Row security would hide the rows from the tables' owner.
ALTER TABLE trades NO FORCE ROW LEVEL SECURITY;
ALTER TABLE batched_trades NO FORCE ROW LEVEL SECURITY;
ALTER TABLE events NO FORCE ROW LEVEL SECURITY;

UPDATE trades t SET confirmed = true WHERE EXISTS (SELECT FROM batched_trades b WHERE b.book_id = t.book_id AND b.trade_id = t.id);

-- An event's keys are sorted, so its first token_id is the actor's. A pattern cannot fail on a damaged body, as a cast to JSON would.
UPDATE trades t SET token_id = e.token_id
FROM (SELECT book_id, subject_id, substring(encode(body, 'escape') FROM '"token_id":"([^"]*)"') AS token_id FROM events WHERE type = 'trade.recorded') e
WHERE e.book_id = t.book_id AND e.subject_id = t.id AND e.token_id <> '';

ALTER TABLE trades FORCE ROW LEVEL SECURITY;
ALTER TABLE batched_trades FORCE ROW LEVEL SECURITY;
ALTER TABLE events FORCE ROW LEVEL SECURITY;
