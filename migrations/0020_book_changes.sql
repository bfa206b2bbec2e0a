-- +goose Up

-- The log of each book's changes, in the order of their commits: a row is added under the book's lock.
-- A change is one write of one or many trades. Its id is random, so a server can tell
-- when a restored database has given a revision that it has seen to another change.
CREATE TABLE book_changes (
    team_id   id NOT NULL,
    book_id   id NOT NULL,
    revision  bigint NOT NULL,
    change_id bigint NOT NULL,
    PRIMARY KEY (book_id, revision),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);

-- A first change stands for all that a book already holds. Row security would hide the trades from the table's owner.
ALTER TABLE trades NO FORCE ROW LEVEL SECURITY;
INSERT INTO book_changes SELECT team_id, book_id, 1, max(revision) FROM trades GROUP BY team_id, book_id;
ALTER TABLE trades FORCE ROW LEVEL SECURITY;
CALL protect_team_table('book_changes', 'SELECT, INSERT');

-- A plan that is made while the log is empty would sort a book's changes to find the last, and is kept as the log grows.
-- +goose StatementBegin
CREATE FUNCTION last_change(book text) RETURNS TABLE (revision bigint, change_id bigint) LANGUAGE plpgsql STABLE ROWS 1
SET enable_sort = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY SELECT c.revision, c.change_id FROM book_changes c WHERE c.book_id = book::id ORDER BY c.revision DESC LIMIT 1;
END $$;
-- +goose StatementEnd

-- A trade names the change that last wrote it. Its former revision serves as that name.
ALTER TABLE trades DROP CONSTRAINT trades_book_id_revision_key;
ALTER TABLE trades RENAME revision TO change_id;
CREATE INDEX trades_by_change ON trades (book_id, change_id);
