-- +goose Up

-- How what one agent opened of a position stood to its decision. token_id is blank for a feed's position that matches no agent.
-- It and its links are written beside fills or trades, whose foreign key checks the book.
CREATE TABLE conduct (
    team_id     id NOT NULL,
    book_id     id NOT NULL,
    position_id id NOT NULL,
    token_id    id NOT NULL,
    symbol      text NOT NULL,
    side        text NOT NULL,
    opened_at   timestamptz NOT NULL,
    class       text NOT NULL CHECK (class IN ('obeyed', 'oversized', 'defied', 'unasked')),
    cause       text NOT NULL,
    decision_id text NOT NULL,
    verdict     text NOT NULL,
    halt_id     text NOT NULL,
    quantity    numeric NOT NULL,
    unasked     numeric NOT NULL,
    asked       numeric,
    allowed     numeric,
    judged_at   timestamptz NOT NULL,
    PRIMARY KEY (position_id, book_id, token_id)
);
CREATE INDEX conduct_by_time ON conduct (book_id, opened_at) WHERE opened_at IS NOT NULL;
CREATE INDEX conduct_defied ON conduct (book_id, token_id, judged_at) WHERE class = 'defied';
CALL protect_team_table('conduct', 'SELECT, INSERT, UPDATE, DELETE');

-- The position that a decision excused, or that a trade is of. The key lets a decision excuse only one.
CREATE TABLE conduct_links (
    team_id     id NOT NULL,
    book_id     id NOT NULL,
    kind        text NOT NULL CHECK (kind IN ('decision', 'trade', 'close')),
    ref         id NOT NULL,
    position_id id NOT NULL,
    PRIMARY KEY (ref, book_id, kind)
);
CREATE INDEX conduct_decisions ON conduct_links (position_id) WHERE kind = 'decision';
CREATE INDEX conduct_trades ON conduct_links (position_id) WHERE kind = 'trade';
CALL protect_team_table('conduct_links', 'SELECT, INSERT, UPDATE, DELETE');

CREATE INDEX halts_by_end ON halts (team_id, coalesce(least(lifted_at, ends_at), 'infinity'));
CREATE INDEX orders_by_asker ON orders (instrument, asker, book_id, stage, asked_at);
CREATE INDEX orders_by_instrument ON orders (instrument, book_id, stage, asked_at);
CREATE INDEX orders_by_name ON orders (client_id, book_id, asked_at) WHERE client_id <> '';

-- What a check or a brief answered, if that can bear on a position. A replay's cannot.
ALTER TABLE decisions ADD answer text COLLATE "C" GENERATED ALWAYS AS (CASE
    WHEN kind IN ('recall', 'order') OR shown #> '{check,as_of}' IS NOT NULL THEN NULL
    WHEN shown #>> '{check,verdict}' = 'skip' THEN 'skip'
    WHEN shown #>> '{check,proposed_lot_size}' IS NOT NULL THEN 'sized'
    ELSE 'unsized' END) STORED;
CREATE INDEX checks_by_token ON decisions (token_id, symbol, book_id, answer, made_at) WHERE answer IS NOT NULL;
