-- +goose Up

-- A trade as it now stands. Its history is in the chain.
CREATE TABLE trades (
    team_id               id NOT NULL,
    book_id               id NOT NULL,
    id                    id NOT NULL,
    -- Rises with each write, under the book's lock, so that a recall index can ask what is new.
    revision              bigint NOT NULL,
    symbol                id NOT NULL,
    direction             text NOT NULL CHECK (direction IN ('long', 'short')),
    strategy              id NOT NULL,
    provenance            id NOT NULL CHECK (provenance IN ('live', 'paper', 'backtest', 'mock')),
    entry_price           numeric NOT NULL,
    exit_price            numeric NOT NULL,
    pnl                   numeric NOT NULL,
    lot_size              numeric,
    fees                  numeric,
    max_adverse_excursion numeric,
    pnl_r                 double precision,
    atr_d1                double precision,
    confidence            double precision NOT NULL,
    market_context        text NOT NULL,
    regime                text NOT NULL,
    reflection            text NOT NULL,
    tags                  jsonb NOT NULL,
    stated_at             timestamptz,
    entry_at              timestamptz,
    exit_at               timestamptz,
    recorded_at           timestamptz NOT NULL,
    closed_at             timestamptz NOT NULL GENERATED ALWAYS AS (coalesce(exit_at, stated_at, recorded_at)) STORED,
    corrected             boolean NOT NULL,
    voided                boolean NOT NULL,
    fingerprint           bytea NOT NULL,
    PRIMARY KEY (book_id, id),
    UNIQUE (book_id, revision),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CREATE INDEX trades_in_order ON trades (book_id, closed_at, id);
CALL protect_team_table('trades', 'SELECT, INSERT, UPDATE');

CREATE TABLE adjustments (
    team_id     id NOT NULL,
    book_id     id NOT NULL,
    occurred_at timestamptz NOT NULL,
    id          id NOT NULL,
    kind        text NOT NULL CHECK (kind IN ('deposit', 'withdrawal', 'peak_reset')),
    amount      numeric NOT NULL CHECK (amount >= 0),
    reason      text NOT NULL,
    member_id   id NOT NULL,
    recorded_at timestamptz NOT NULL,
    PRIMARY KEY (book_id, occurred_at, id),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('adjustments', 'SELECT, INSERT');

-- The recalls and checks that a trade may cite.
CREATE TABLE decisions (
    team_id  id NOT NULL,
    book_id  id NOT NULL,
    id       id NOT NULL,
    kind     text NOT NULL,
    token_id id NOT NULL,
    symbol   id NOT NULL,
    made_at  timestamptz NOT NULL,
    shown    jsonb NOT NULL,
    PRIMARY KEY (book_id, id),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CREATE INDEX decisions_by_token ON decisions (book_id, token_id, symbol, made_at, id);
CALL protect_team_table('decisions', 'SELECT, INSERT');

-- The remaining tables are derived: they can be rebuilt from trades and adjustments.

CREATE TABLE book_states (
    team_id            id NOT NULL,
    book_id            id PRIMARY KEY,
    last_at            timestamptz NOT NULL,
    last_id            id NOT NULL,
    entries            bigint NOT NULL,
    trades             bigint NOT NULL,
    equity             numeric NOT NULL,
    peak               numeric NOT NULL,
    confidence         double precision NOT NULL,
    consecutive_wins   bigint NOT NULL,
    consecutive_losses bigint NOT NULL,
    held_winners       bigint NOT NULL,
    held_losers        bigint NOT NULL,
    winner_seconds     numeric NOT NULL,
    loser_seconds      numeric NOT NULL,
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
) WITH (fillfactor = 50);
CALL protect_team_table('book_states', 'SELECT, INSERT, UPDATE');

CREATE TABLE state_snapshots (
    LIKE book_states,
    PRIMARY KEY (book_id, last_at, last_id),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('state_snapshots', 'SELECT, INSERT, DELETE');

CREATE TABLE tallies (
    team_id          id NOT NULL,
    book_id          id NOT NULL,
    provenance       id NOT NULL,
    strategy         id NOT NULL,
    symbol           id NOT NULL,
    trades           bigint NOT NULL,
    wins             bigint NOT NULL,
    losses           bigint NOT NULL,
    gross_profit     numeric NOT NULL,
    gross_loss       numeric NOT NULL,
    best_id          id NOT NULL,
    best_pnl         numeric NOT NULL,
    worst_id         id NOT NULL,
    worst_pnl        numeric NOT NULL,
    held_winners     bigint NOT NULL,
    held_losers      bigint NOT NULL,
    winner_seconds   numeric NOT NULL,
    loser_seconds    numeric NOT NULL,
    -- In millionths.
    evidence_for     bigint NOT NULL,
    evidence_against bigint NOT NULL,
    lots             bigint NOT NULL,
    lot_sum          numeric NOT NULL,
    lot_squares      numeric NOT NULL,
    pnl_with_r       numeric NOT NULL,
    r_histogram      bytea NOT NULL,
    PRIMARY KEY (book_id, provenance, strategy, symbol),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
) WITH (fillfactor = 50);
CALL protect_team_table('tallies', 'SELECT, INSERT, UPDATE, DELETE');
