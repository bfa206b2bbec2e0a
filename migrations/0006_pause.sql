-- +goose Up

-- Version 1 of each book's policy is the default, and has no row.
CREATE TABLE policies (
    team_id            id NOT NULL,
    book_id            id NOT NULL,
    version            bigint NOT NULL CHECK (version > 1),
    max_position_pct   numeric NOT NULL,
    max_symbol_pct     numeric NOT NULL,
    max_exposure_pct   numeric NOT NULL,
    require_stop       boolean NOT NULL,
    max_orders_per_day bigint NOT NULL,
    cooling_list       jsonb NOT NULL,
    set_at             timestamptz NOT NULL,
    actor_kind         text NOT NULL,
    member_id          id NOT NULL,
    reason             text NOT NULL,
    PRIMARY KEY (book_id, version),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('policies', 'SELECT, INSERT');

-- Ready and expired follow from an intent's times, so no job marks them.
CREATE TABLE intents (
    team_id             id NOT NULL,
    book_id             id NOT NULL,
    id                  id NOT NULL,
    text                text NOT NULL,
    symbol              id NOT NULL,
    side                text NOT NULL CHECK (side IN ('buy', 'sell')),
    measure             text NOT NULL,
    amount              numeric NOT NULL,
    quantity            numeric NOT NULL CHECK (quantity > 0),
    price               numeric NOT NULL,
    notional            numeric NOT NULL,
    currency            text NOT NULL,
    stop_loss           numeric,
    reduce_only         boolean NOT NULL,
    strategy            text NOT NULL,
    reasoning           text NOT NULL,
    created_at          timestamptz NOT NULL,

    stage               text NOT NULL CHECK (stage IN ('captured', 'passed', 'held', 'cooling', 'filled', 'abandoned')),
    preflight_id        id NOT NULL,
    held_for            jsonb NOT NULL,
    hold_until          timestamptz,
    cooldown_started_at timestamptz,
    cooldown_ends_at    timestamptz,
    cooldown_demo       boolean NOT NULL,
    expires_at          timestamptz NOT NULL,
    closed_at           timestamptz,
    abandon_reason      text NOT NULL,
    CHECK (stage <> 'cooling' OR cooldown_ends_at IS NOT NULL),
    PRIMARY KEY (book_id, id),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CREATE INDEX intents_unclosed ON intents (book_id, expires_at) WHERE closed_at IS NULL;
CREATE INDEX intents_holding ON intents (book_id, hold_until) WHERE hold_until IS NOT NULL;
-- The order that a preflight judged cannot be changed afterwards.
CALL protect_team_table('intents', 'SELECT, INSERT, UPDATE (stage, preflight_id, held_for, hold_until,
    cooldown_started_at, cooldown_ends_at, cooldown_demo, expires_at, closed_at, abandon_reason)');

-- A what-if has no row, so nothing can be bound to one.
CREATE TABLE preflights (
    team_id        id NOT NULL,
    book_id        id NOT NULL,
    id             id NOT NULL,
    intent_id      id NOT NULL,
    policy_version bigint NOT NULL,
    rules          jsonb NOT NULL,
    price          numeric NOT NULL,
    equity         numeric NOT NULL,
    held           numeric NOT NULL,
    ran_at         timestamptz NOT NULL,
    PRIMARY KEY (book_id, id),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('preflights', 'SELECT, INSERT');

CREATE TABLE paper_fills (
    team_id          id NOT NULL,
    book_id          id NOT NULL,
    number           bigint NOT NULL,
    id               id NOT NULL,
    intent_id        id NOT NULL,
    symbol           id NOT NULL,
    side             text NOT NULL CHECK (side IN ('buy', 'sell')),
    quantity         numeric NOT NULL CHECK (quantity > 0),
    price            numeric NOT NULL,
    currency         text NOT NULL,
    realized         numeric,
    -- A running sum, so that cash follows from the last fill and the open positions.
    realized_to_date numeric NOT NULL,
    overridden       jsonb NOT NULL,
    confirmed_by     text NOT NULL,
    member_id        id NOT NULL,
    trade_id         id NOT NULL,
    filled_at        timestamptz NOT NULL,
    CHECK (overridden = '[]' OR confirmed_by = 'person'),
    PRIMARY KEY (book_id, number),
    UNIQUE (book_id, intent_id),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CREATE INDEX paper_fills_by_time ON paper_fills (book_id, filled_at);
CALL protect_team_table('paper_fills', 'SELECT, INSERT');

-- Only open positions. A short has a negative quantity, cost and entered.
CREATE TABLE paper_positions (
    team_id     id NOT NULL,
    book_id     id NOT NULL,
    symbol      id NOT NULL,
    quantity    numeric NOT NULL CHECK (quantity <> 0),
    cost        numeric NOT NULL,
    stop_loss   numeric,
    entered     numeric NOT NULL,
    entry_value numeric NOT NULL,
    exit_value  numeric NOT NULL,
    risk        numeric,
    intent_id   id NOT NULL,
    strategy    text NOT NULL,
    reasoning   text NOT NULL,
    opened_at   timestamptz NOT NULL,
    PRIMARY KEY (book_id, symbol),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('paper_positions', 'SELECT, INSERT, DELETE');
