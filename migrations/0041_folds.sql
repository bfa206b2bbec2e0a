-- +goose Up

-- A fold is a projection of a book's trades as of one change, stored so that a start need not read them all.
-- It is only a cache: any row may be deleted at any time.
CREATE TABLE folds (
    team_id   id NOT NULL,
    book_id   id NOT NULL,
    name      text NOT NULL,
    -- The program that made it, and the book's settings and bars at the time. It serves no others.
    build     text NOT NULL,
    basis     text NOT NULL,
    revision  bigint NOT NULL,
    change_id bigint NOT NULL,
    content   bytea NOT NULL,
    PRIMARY KEY (book_id, name),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
-- Most of a large one is hashes, which do not compress.
ALTER TABLE folds ALTER content SET STORAGE EXTERNAL;
CALL protect_team_table('folds', 'SELECT, INSERT, UPDATE');
