-- +goose Up

-- What a team uploaded of a symbol and timeframe, or what it last fetched of them from Binance.
CREATE TABLE bar_series (
    id           id PRIMARY KEY,
    team_id      id NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    symbol       text NOT NULL,
    timeframe    text NOT NULL,
    source       text NOT NULL CHECK (source IN ('upload', 'synthetic', 'binance')),
    bars_count   integer NOT NULL,
    first_at     timestamptz NOT NULL,
    last_at      timestamptz NOT NULL,
    gaps         integer NOT NULL,
    -- The bars before first_at that were fetched for indicators, and that the hash covers too.
    warm_up_bars integer NOT NULL,
    bars_hash    text NOT NULL,
    updated_at   timestamptz NOT NULL,
    UNIQUE (team_id, id)
);
CREATE UNIQUE INDEX ON bar_series (team_id, symbol, timeframe, (source = 'binance'));
CALL protect_team_table('bar_series', 'SELECT, INSERT, UPDATE, DELETE');

-- Uploaded bars, some thousands to a row. A bar is 48 big-endian bytes, as it is hashed: its open time in Unix
-- microseconds, then its open, high, low, close and volume as doubles. They compress too little to be worth the time.
CREATE TABLE bar_blocks (
    team_id   id NOT NULL,
    series_id id NOT NULL,
    number    integer NOT NULL,
    first_at  timestamptz NOT NULL,
    last_at   timestamptz NOT NULL,
    bars      bytea NOT NULL CHECK (length(bars) % 48 = 0),
    PRIMARY KEY (series_id, number),
    FOREIGN KEY (team_id, series_id) REFERENCES bar_series (team_id, id) ON DELETE CASCADE
);
ALTER TABLE bar_blocks ALTER bars SET STORAGE EXTERNAL;
CALL protect_team_table('bar_blocks', 'SELECT, INSERT, DELETE');

-- Binance's public bars, for all teams, and so with no word of who asked. A row has every bar that opened
-- from starts_at up to ends_at, which may be none. Any rows may be deleted: they are fetched again.
CREATE TABLE kline_blocks (
    origin    text NOT NULL,
    symbol    text NOT NULL,
    timeframe text NOT NULL,
    starts_at timestamptz NOT NULL,
    ends_at   timestamptz NOT NULL CHECK (ends_at > starts_at),
    bars      bytea NOT NULL CHECK (length(bars) % 48 = 0),
    PRIMARY KEY (origin, symbol, timeframe, starts_at)
);
ALTER TABLE kline_blocks ALTER bars SET STORAGE EXTERNAL;
ALTER TABLE kline_blocks ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY everyone ON kline_blocks USING (true);
GRANT SELECT, INSERT, UPDATE ON kline_blocks TO ballast_app;
