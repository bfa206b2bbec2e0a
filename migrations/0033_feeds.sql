-- +goose Up

CREATE TABLE feeds (
    id            id PRIMARY KEY,
    team_id       id NOT NULL,
    book_id       id NOT NULL,
    -- A delivery finds its feed before it knows its team, when it cannot read the books.
    book_name     text NOT NULL,
    member_id     id NOT NULL,
    name          text NOT NULL,
    format        text NOT NULL,
    provenance    text NOT NULL,
    -- The SHA-256 of the secret in its address. A feed that is polled has none, and names the account instead.
    digest        bytea UNIQUE,
    address       text NOT NULL,
    quiet_minutes integer NOT NULL,
    rates         jsonb NOT NULL,
    created_at    timestamptz NOT NULL,
    revoked_at    timestamptz,
    heard_at      timestamptz,
    recorded      bigint NOT NULL,
    note          text NOT NULL,
    poll_at       timestamptz,
    failures      integer NOT NULL,
    failure       text NOT NULL,
    progress      jsonb NOT NULL,
    UNIQUE (team_id, id),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CREATE INDEX feeds_by_book ON feeds (book_id);
CALL protect_team_table('feeds', 'SELECT, INSERT, UPDATE');
CREATE POLICY directory ON feeds FOR SELECT USING (in_directory());

-- The deliveries that are not in the ledger, until a person replays or dismisses them.
CREATE TABLE feed_deliveries (
    id          id PRIMARY KEY,
    team_id     id NOT NULL,
    feed_id     id NOT NULL,
    digest      bytea NOT NULL,
    body        bytea NOT NULL,
    kind        text NOT NULL,
    cause       text NOT NULL,
    received_at timestamptz NOT NULL,
    last_at     timestamptz NOT NULL,
    UNIQUE (feed_id, digest),
    FOREIGN KEY (team_id, feed_id) REFERENCES feeds (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('feed_deliveries', 'SELECT, INSERT, UPDATE, DELETE');
CREATE POLICY directory ON feed_deliveries FOR SELECT USING (in_directory() AND kind = 'pending');

-- A book is witnessed while it has a live feed. These columns hold back what only its agents say.
ALTER TABLE books ADD witnessed boolean NOT NULL DEFAULT false;
ALTER TABLE trades ADD withheld boolean NOT NULL DEFAULT false;
ALTER TABLE fills ADD hearsay boolean NOT NULL DEFAULT false;
ALTER TABLE orders ADD claimed numeric NOT NULL DEFAULT 0, ADD released_at timestamptz;
GRANT UPDATE (witnessed) ON books TO ballast_app;
GRANT UPDATE (withheld) ON trades TO ballast_app;
GRANT UPDATE (hearsay) ON fills TO ballast_app;
GRANT UPDATE (claimed, released_at) ON orders TO ballast_app;

-- A feed's fills have its id as their import_id.
CREATE INDEX fills_of_feeds ON fills (book_id, provenance, instrument, paired_at) WHERE starts_with(import_id, 'feed_');
