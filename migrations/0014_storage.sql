-- +goose Up

-- The length of all the team's events. Every append updates this row anyway, so counting costs nothing.
ALTER TABLE chain_heads ADD event_bytes bigint NOT NULL DEFAULT 0;

-- These let a team's storage be measured without reading any other team's rows.
CREATE INDEX ON batch_pages (team_id);
CREATE INDEX ON imports (team_id);
