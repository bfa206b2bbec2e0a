-- +goose Up

CREATE TABLE channels (
    id             id PRIMARY KEY,
    team_id        id NOT NULL REFERENCES teams ON DELETE CASCADE,
    name           text NOT NULL,
    kind           text NOT NULL,
    member_id      id NOT NULL,
    types          jsonb NOT NULL,
    silent_minutes integer NOT NULL,
    -- The address and the signing secret, encrypted.
    sealed         bytea NOT NULL,
    created_at     timestamptz NOT NULL,

    -- What it has been told.
    cursor         bigint NOT NULL,
    scanned_at     timestamptz NOT NULL,
    told           jsonb NOT NULL,
    numbered       bigint NOT NULL,

    -- When it may send, and how that has gone.
    next_at        timestamptz NOT NULL,
    busy_until     timestamptz NOT NULL,
    queued_until   timestamptz NOT NULL,
    rested_at      timestamptz NOT NULL,
    failures       integer NOT NULL,
    last_error     text NOT NULL,
    last_sent_at   timestamptz,
    UNIQUE (team_id, id)
) WITH (fillfactor = 50);
CALL protect_team_table('channels', 'SELECT, INSERT, UPDATE, DELETE');

-- Each channel's queue, and its log.
CREATE TABLE channel_deliveries (
    team_id    id NOT NULL,
    channel_id id NOT NULL,
    number     bigint NOT NULL,
    alert_id   id NOT NULL,
    type       text NOT NULL,
    at         timestamptz NOT NULL,
    book       text NOT NULL,
    text       text NOT NULL,
    path       text NOT NULL,
    figures    bytea NOT NULL,
    status     text NOT NULL CHECK (status IN ('waiting', 'sent', 'failed')),
    message_id id NOT NULL,
    attempts   integer NOT NULL,
    error      text NOT NULL,
    sent_at    timestamptz,
    PRIMARY KEY (channel_id, number),
    UNIQUE (alert_id, channel_id),
    FOREIGN KEY (team_id, channel_id) REFERENCES channels (team_id, id) ON DELETE CASCADE
);
CREATE INDEX channel_deliveries_waiting ON channel_deliveries (channel_id, number) WHERE status = 'waiting';
CALL protect_team_table('channel_deliveries', 'SELECT, INSERT, DELETE, UPDATE (status, message_id, attempts, error, sent_at)');
