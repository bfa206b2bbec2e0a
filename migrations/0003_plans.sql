-- +goose Up

-- A plan's status follows from its times, so it expires with no job to mark it.
CREATE TABLE plans (
    id             id PRIMARY KEY,
    team_id        id NOT NULL,
    book_id        id NOT NULL,
    trigger_type   text NOT NULL,
    regime         text NOT NULL,
    atr_d1_min     numeric,
    atr_d1_max     numeric,
    planned_action text NOT NULL,
    reasoning      text NOT NULL,
    priority       numeric NOT NULL,
    created_at     timestamptz NOT NULL,
    expires_at     timestamptz,
    triggered_at   timestamptz,
    cancelled_at   timestamptz,
    cancel_reason  text NOT NULL,
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CREATE INDEX ON plans (book_id, id);
CREATE INDEX plans_armed ON plans (book_id, expires_at) WHERE triggered_at IS NULL AND cancelled_at IS NULL;
CREATE INDEX plans_triggered ON plans (book_id, triggered_at) WHERE triggered_at IS NOT NULL;
CALL protect_team_table('plans', 'SELECT, INSERT, UPDATE');
