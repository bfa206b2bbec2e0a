-- +goose Up

-- A person lets an open claim stand, although no statement has it.
ALTER TABLE fills ADD accepted boolean NOT NULL DEFAULT false;
GRANT UPDATE (accepted) ON fills TO ballast_app;
