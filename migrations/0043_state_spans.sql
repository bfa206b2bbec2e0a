-- +goose Up

-- A snapshot held the whole state, so a late entry outdated all that followed it. A span sums up only its own entries.
-- Spans are a cache: entries that have none are read, and the next late write stores theirs.
DROP TABLE state_snapshots;
CREATE TABLE state_spans (
    team_id id NOT NULL,
    book_id id NOT NULL,
    level   smallint NOT NULL,
    last_at timestamptz NOT NULL,
    last_id id NOT NULL,
    summary bytea NOT NULL,
    PRIMARY KEY (book_id, level, last_at, last_id),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
) WITH (fillfactor = 80);
CALL protect_team_table('state_spans', 'SELECT, INSERT, UPDATE, DELETE');

ALTER TABLE book_states ADD open_spans bytea NOT NULL DEFAULT '';
