-- +goose Up

-- What each source says of a fill. A claim has no import_id. The reports of one fill share fill_id and paired_at.
CREATE TABLE fills (
    team_id     id NOT NULL,
    book_id     id NOT NULL,
    provenance  id NOT NULL,
    id          id NOT NULL,
    -- These follow from all the reports together.
    fill_id     id NOT NULL,
    instrument  id NOT NULL,
    paired_at   timestamptz NOT NULL,
    matched     boolean NOT NULL DEFAULT false,
    starts      boolean NOT NULL DEFAULT false,
    voided      boolean NOT NULL DEFAULT false,
    ended       boolean NOT NULL DEFAULT false,
    -- The rest is what the source said.
    import_id   id NOT NULL DEFAULT '',
    as_of       timestamptz NOT NULL,
    confirmed   boolean NOT NULL DEFAULT false,
    key         id NOT NULL,
    ref         text NOT NULL DEFAULT '',
    serial      text NOT NULL DEFAULT '',
    order_id    text NOT NULL DEFAULT '',
    fingerprint bytea,
    kind        id NOT NULL DEFAULT '',
    account     text NOT NULL,
    symbol      text NOT NULL,
    filled_at   timestamptz NOT NULL,
    quantity    numeric NOT NULL,
    price       numeric NOT NULL,
    fee         numeric NOT NULL DEFAULT 0,
    effect      text NOT NULL DEFAULT '',
    side        text NOT NULL DEFAULT '',
    multiplier  numeric NOT NULL,
    rate        numeric NOT NULL DEFAULT 0,
    inverse     boolean NOT NULL DEFAULT false,
    pair_rate   boolean NOT NULL DEFAULT false,
    stop        numeric,
    split_from  numeric NOT NULL DEFAULT 0,
    split_to    numeric NOT NULL DEFAULT 0,
    new_symbol  text NOT NULL DEFAULT '',
    since       timestamptz,
    mark        numeric,
    strategy    text NOT NULL DEFAULT '',
    note        text NOT NULL DEFAULT '',
    tag         text NOT NULL DEFAULT '',
    decision_id text NOT NULL DEFAULT '',
    token_id    text NOT NULL DEFAULT '',
    PRIMARY KEY (id),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CREATE INDEX fills_by_time ON fills (book_id, provenance, instrument, paired_at, id);
CREATE INDEX fills_by_key ON fills (book_id, key) WHERE import_id <> '';
CREATE UNIQUE INDEX fills_claimed ON fills (book_id, key) WHERE import_id = '';
CREATE INDEX fills_unclaimed ON fills (book_id, provenance, instrument, paired_at) WHERE import_id <> '' AND kind = '' AND NOT matched AND NOT voided;
CREATE INDEX fills_unconfirmed ON fills (book_id, provenance, instrument, paired_at) WHERE import_id = '' AND kind = '' AND NOT matched AND NOT voided;
CREATE INDEX fills_by_kind ON fills (book_id, provenance, kind) WHERE kind IN ('rename', 'held');
-- A migration leaves the instrument empty, and the server pairs such rows when it starts.
CREATE INDEX fills_to_adopt ON fills (book_id) WHERE instrument = '';
CALL protect_team_table('fills', 'SELECT, INSERT, DELETE, UPDATE (fill_id, instrument, paired_at, matched, starts, voided, ended, account, fee, multiplier, inverse, pair_rate)');

-- Open positions, their lots and their totals all follow from the fills.
CREATE TABLE positions (
    team_id     id NOT NULL,
    book_id     id NOT NULL,
    provenance  id NOT NULL,
    id          id NOT NULL,
    instrument  id NOT NULL,
    underlying  id NOT NULL,
    account     text NOT NULL,
    side        text NOT NULL,
    opened_at   timestamptz NOT NULL,
    strategy    text NOT NULL,
    note        text NOT NULL,
    tag         text NOT NULL,
    decision_id text NOT NULL,
    token_id    text NOT NULL,
    multiplier  numeric NOT NULL,
    rate        numeric NOT NULL,
    inverse     boolean NOT NULL,
    pair_rate   boolean NOT NULL,
    size        numeric NOT NULL,
    cost        numeric NOT NULL,
    worth       numeric NOT NULL,
    fee         numeric NOT NULL,
    carry       numeric NOT NULL,
    last_lot    bigint NOT NULL,
    claimed     bigint NOT NULL,
    first_stop  numeric,
    stop        numeric,
    -- mark_source is empty if there is no mark.
    mark        numeric NOT NULL,
    marked_at   timestamptz NOT NULL,
    mark_source text NOT NULL,
    entry_value numeric NOT NULL,
    open_loss   numeric NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
) WITH (fillfactor = 70);
CREATE INDEX positions_by_instrument ON positions (book_id, provenance, instrument);
-- The condition always holds. It keeps a planner with no statistics from using this index to find an instrument.
CREATE INDEX positions_by_underlying ON positions (book_id, provenance, underlying) WHERE underlying <> '';
CREATE INDEX positions_without_stop ON positions (book_id, provenance) WHERE stop IS NULL;
CALL protect_team_table('positions', 'SELECT, INSERT, UPDATE, DELETE');

CREATE TABLE lots (
    team_id     id NOT NULL,
    book_id     id NOT NULL,
    provenance  id NOT NULL,
    position_id id NOT NULL,
    number      bigint NOT NULL,
    fill_id     id NOT NULL,
    opened_at   timestamptz NOT NULL,
    size        numeric NOT NULL,
    cost        numeric NOT NULL,
    worth       numeric NOT NULL,
    fee         numeric NOT NULL,
    strategy    text NOT NULL,
    note        text NOT NULL,
    tag         text NOT NULL,
    decision_id text NOT NULL,
    token_id    text NOT NULL,
    confirmed   boolean NOT NULL,
    PRIMARY KEY (book_id, position_id, number),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('lots', 'SELECT, INSERT, UPDATE, DELETE');

CREATE TABLE position_totals (
    team_id       id NOT NULL,
    book_id       id NOT NULL,
    provenance    id NOT NULL,
    positions     bigint NOT NULL,
    unvalued      bigint NOT NULL,
    value         numeric NOT NULL,
    unrealized    numeric NOT NULL,
    open_loss     numeric NOT NULL,
    risk_to_stops numeric NOT NULL,
    fees          numeric NOT NULL,
    PRIMARY KEY (book_id, provenance),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('position_totals', 'SELECT, INSERT, UPDATE');

-- The latest price that was posted for each instrument.
CREATE TABLE marks (
    team_id    id NOT NULL,
    book_id    id NOT NULL,
    provenance id NOT NULL,
    instrument id NOT NULL,
    price      numeric NOT NULL,
    marked_at  timestamptz NOT NULL,
    source     text NOT NULL,
    token_id   text NOT NULL,
    PRIMARY KEY (book_id, provenance, instrument),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('marks', 'SELECT, INSERT, UPDATE');

-- A series' last close marks positions. Those that are already stored have none until they gain bars.
ALTER TABLE bar_series
    ADD instrument id NOT NULL DEFAULT '',
    ADD last_close float8 NOT NULL DEFAULT 0,
    ADD closed_at  timestamptz NOT NULL DEFAULT 'epoch';

-- A tenth of the usual sample shows well enough which books are large.
CREATE OR REPLACE FUNCTION measure_books() RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT SET default_statistics_target = 10
    AS 'ANALYZE (SKIP_LOCKED) trades (team_id, book_id, provenance, voided), batched_trades (team_id, book_id), batch_pages (team_id, book_id),
        trade_reports (team_id, book_id, rank), fills (team_id, book_id, provenance, instrument), positions (team_id, book_id, provenance, instrument, underlying)';
