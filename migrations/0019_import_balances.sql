-- +goose Up

-- An import that recorded cash keeps its statement's period, and the opening balance if the file gives one.
-- When the import that opened the book is voided, the earliest of the others opens it instead.
ALTER TABLE imports
    ADD cash_from timestamptz,
    ADD cash_to   timestamptz,
    ADD opening   numeric;
