-- +goose Up

-- Each order that check_order was asked about. Expired follows from expires_at, so no job marks it.
CREATE TABLE orders (
    team_id         id NOT NULL,
    book_id         id NOT NULL,
    id              id NOT NULL,
    -- The agent's token or, if token_id is blank, the member.
    asker           id NOT NULL,
    client_id       text COLLATE "C" NOT NULL,
    token_id        id NOT NULL,
    member_id       id NOT NULL,
    terms           jsonb NOT NULL,
    reasoning       text NOT NULL,
    instrument      text COLLATE "C" NOT NULL,
    underlying      text COLLATE "C" NOT NULL,
    asked_at        timestamptz NOT NULL,

    stage           text NOT NULL CHECK (stage IN ('answered', 'held', 'approved', 'rejected', 'reserved', 'filled', 'released')),
    reply           jsonb NOT NULL,
    price           numeric NOT NULL,
    closes          numeric NOT NULL,
    opens           numeric NOT NULL,
    value           numeric NOT NULL,
    risk            numeric NOT NULL,
    filled          numeric NOT NULL CHECK (filled BETWEEN 0 AND closes + opens),
    allowed_at      timestamptz,
    -- Numbers the asker's allowed orders from 1, so that its rate is checked without counting them.
    ordinal         bigint NOT NULL,
    expires_at      timestamptz NOT NULL,
    decided_by      id NOT NULL,
    note            text NOT NULL,
    -- What is still reserved, so that the room is one sum.
    reserved_closes numeric NOT NULL CHECK (reserved_closes >= 0),
    reserved_value  numeric NOT NULL CHECK (reserved_value >= 0),
    reserved_risk   numeric NOT NULL CHECK (reserved_risk >= 0),
    PRIMARY KEY (book_id, id),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CREATE INDEX orders_standing ON orders (book_id, stage, expires_at) WHERE stage IN ('held', 'approved', 'rejected', 'reserved');
CREATE INDEX orders_by_client ON orders (book_id, asker, client_id, id) WHERE client_id <> '' AND stage <> 'answered';
CREATE INDEX orders_counted ON orders (book_id, allowed_at) WHERE allowed_at IS NOT NULL AND (stage <> 'released' OR filled > 0);
CREATE INDEX orders_allowed ON orders (book_id, asker, ordinal) WHERE ordinal > 0;
-- The terms that a person approves cannot be changed afterwards.
CALL protect_team_table('orders', 'SELECT, INSERT, UPDATE (stage, reply, price, closes, opens, value, risk, filled,
    allowed_at, ordinal, expires_at, decided_by, note, reserved_closes, reserved_value, reserved_risk)');

-- A hold on a paper order remembers the policy that it broke and the fills before it, so that neither a looser
-- policy nor smaller orders get round it.
ALTER TABLE intents ADD hold_policy bigint NOT NULL DEFAULT 1, ADD hold_fills bigint NOT NULL DEFAULT 0;
GRANT UPDATE (hold_policy, hold_fills) ON intents TO ballast_app;
