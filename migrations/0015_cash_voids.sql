-- +goose Up

-- A cash entry is never rewritten. A correction voids it, and adds the entry that replaces it.
ALTER TABLE adjustments
    ADD voided      boolean NOT NULL DEFAULT false,
    ADD void_reason text NOT NULL DEFAULT '',
    ADD replaces    id NOT NULL DEFAULT '',
    ADD import_id   id NOT NULL DEFAULT '';
GRANT UPDATE (voided, void_reason) ON adjustments TO ballast_app;
