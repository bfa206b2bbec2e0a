-- +goose Up

-- The aliases and terms that people gave a book's symbols. Every call reads them with the book.
ALTER TABLE books ADD COLUMN catalog jsonb;

-- Rows keep their symbols as they were typed. These find a book's different spellings without reading every row.
CREATE INDEX trades_by_symbol ON trades (book_id, symbol);
CREATE INDEX decisions_by_symbol ON decisions (book_id, symbol);
