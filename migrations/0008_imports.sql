-- +goose Up

CREATE TABLE imports (
    id          id PRIMARY KEY,
    team_id     id NOT NULL,
    book_id     id NOT NULL,
    created_at  timestamptz NOT NULL,
    member_id   id NOT NULL,
    filename    text NOT NULL,
    file_sha256 text NOT NULL,
    format      text NOT NULL,
    provenance  id NOT NULL,
    trades      bigint NOT NULL,
    duplicates  bigint NOT NULL,
    fills       bigint NOT NULL,
    plans       bigint NOT NULL,
    net_pnl     numeric NOT NULL,
    reconciled  boolean NOT NULL,
    -- The file had rows that an earlier import had added.
    overlapping boolean NOT NULL,
    voided_at   timestamptz,
    void_reason text NOT NULL,
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CREATE INDEX ON imports (book_id, id);
CALL protect_team_table('imports', 'SELECT, INSERT, UPDATE (voided_at, void_reason)');

-- A batch is the records that one event commits to, and its id is that event's subject.
-- records is a run of them, as exact bytes with a line feed after each, and root is their tree hash.
CREATE TABLE batch_pages (
    team_id  id NOT NULL,
    book_id  id NOT NULL,
    batch_id id NOT NULL,
    page     integer NOT NULL,
    root     text NOT NULL,
    records  bytea NOT NULL,
    PRIMARY KEY (batch_id, page),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('batch_pages', 'SELECT, INSERT');

-- Where a trade's record is. key is what a later file knows an imported trade by, until its import lets go of it.
CREATE TABLE batched_trades (
    team_id  id NOT NULL,
    book_id  id NOT NULL,
    batch_id id NOT NULL,
    page     integer NOT NULL,
    line     integer NOT NULL,
    trade_id id NOT NULL,
    key      id,
    PRIMARY KEY (batch_id, page, line),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CREATE INDEX batched_trades_by_trade ON batched_trades (book_id, trade_id);
CREATE UNIQUE INDEX batched_trades_by_key ON batched_trades (book_id, key) WHERE key IS NOT NULL;
CALL protect_team_table('batched_trades', 'SELECT, INSERT, UPDATE (key)');

-- The fills of the imports that stand. Open lots are what pairing these leaves.
CREATE TABLE import_fills (
    team_id    id NOT NULL,
    book_id    id NOT NULL,
    provenance id NOT NULL,
    symbol     id NOT NULL,
    ordinal    bigint GENERATED ALWAYS AS IDENTITY,
    import_id  id NOT NULL,
    key        id NOT NULL,
    ref        text NOT NULL,
    account    text NOT NULL,
    currency   text NOT NULL,
    filled_at  timestamptz NOT NULL,
    quantity   numeric NOT NULL,
    price      numeric NOT NULL,
    multiplier numeric NOT NULL,
    fee        numeric NOT NULL,
    effect     text NOT NULL,
    strategy   text NOT NULL,
    note       text NOT NULL,
    PRIMARY KEY (book_id, provenance, symbol, ordinal),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('import_fills', 'SELECT, INSERT, DELETE');

CREATE TABLE import_plans (
    team_id   id NOT NULL,
    book_id   id NOT NULL,
    key       id NOT NULL,
    import_id id NOT NULL,
    plan_id   id NOT NULL,
    PRIMARY KEY (book_id, key),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('import_plans', 'SELECT, INSERT, DELETE');

-- A file that waits between its preview and its import, where every replica finds it.
CREATE TABLE import_files (
    team_id    id NOT NULL REFERENCES teams ON DELETE CASCADE,
    member_id  id NOT NULL,
    sha256     id NOT NULL,
    expires_at timestamptz NOT NULL,
    content    bytea NOT NULL,
    PRIMARY KEY (team_id, member_id, sha256)
);
CALL protect_team_table('import_files', 'SELECT, INSERT, UPDATE (expires_at), DELETE');

-- lz4 is several times quicker than the default, but not every Postgres is built with it.
-- +goose StatementBegin
DO $$
BEGIN
    ALTER TABLE batch_pages ALTER records SET COMPRESSION lz4;
    ALTER TABLE import_files ALTER content SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;
-- +goose StatementEnd

-- Until autovacuum comes by, the planner takes a book that an import has just filled for an empty one, and reads
-- all of it to find one trade. Only a table's owner may analyse it, so the application asks through this.
CREATE FUNCTION measure_books() RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT
    AS 'ANALYZE (SKIP_LOCKED) trades (team_id, book_id, provenance, voided), batched_trades (team_id, book_id), batch_pages (team_id, book_id)';
REVOKE ALL ON FUNCTION measure_books FROM PUBLIC;
GRANT EXECUTE ON FUNCTION measure_books TO ballast_app;
