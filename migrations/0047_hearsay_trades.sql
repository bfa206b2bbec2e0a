-- +goose Up

-- In a book with a feed, an agent's unconfirmed loss counts in equity, but must not pass for a live record.
ALTER TABLE trades ADD hearsay boolean NOT NULL DEFAULT false;
GRANT UPDATE (hearsay) ON trades TO ballast_app;

ALTER TABLE trades NO FORCE ROW LEVEL SECURITY;
UPDATE trades SET hearsay = true WHERE withheld;
ALTER TABLE trades FORCE ROW LEVEL SECURITY;
