-- +goose Up

CREATE INDEX events_by_time ON events (team_id, chained_at, seq);

-- body is the exact signed bytes. The columns before it are copies that find the checkpoint.
CREATE TABLE checkpoints (
    team_id   id NOT NULL REFERENCES teams ON DELETE CASCADE,
    day       date NOT NULL,
    last_seq  bigint NOT NULL,
    final     boolean NOT NULL,
    body      bytea NOT NULL,
    signature bytea NOT NULL,
    PRIMARY KEY (team_id, day, last_seq, final)
);
CREATE UNIQUE INDEX checkpoints_one_final ON checkpoints (team_id, day) WHERE final;
CALL protect_team_table('checkpoints', 'SELECT, INSERT');

-- An authority's answer for a checkpoint's root. Like the checkpoint, it is never changed.
-- trusted means that it chained to a known root when it came. Such a token is shown in place of an earlier one that did not.
CREATE TABLE anchors (
    team_id  id NOT NULL,
    day      date NOT NULL,
    last_seq bigint NOT NULL,
    final    boolean NOT NULL,
    trusted  boolean NOT NULL,
    token    bytea NOT NULL,
    PRIMARY KEY (team_id, day, last_seq, final, trusted),
    FOREIGN KEY (team_id, day, last_seq, final) REFERENCES checkpoints ON DELETE CASCADE
);
CALL protect_team_table('anchors', 'SELECT, INSERT');

-- A checkpoint that waits for its token.
CREATE TABLE anchor_requests (
    team_id         id NOT NULL,
    day             date NOT NULL,
    last_seq        bigint NOT NULL,
    final           boolean NOT NULL,
    attempts        integer NOT NULL DEFAULT 0,
    failure         text NOT NULL DEFAULT '',
    next_attempt_at timestamptz NOT NULL,
    PRIMARY KEY (team_id, day, last_seq, final),
    FOREIGN KEY (team_id, day, last_seq, final) REFERENCES checkpoints ON DELETE CASCADE
);
CALL protect_team_table('anchor_requests', 'SELECT, INSERT, UPDATE, DELETE');

-- Public keys, kept to be served after their secret is gone. The server trusts none of them.
CREATE TABLE signing_keys (
    id         id PRIMARY KEY,
    public_key bytea NOT NULL,
    added_at   timestamptz NOT NULL
);
ALTER TABLE signing_keys ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY anyone ON signing_keys FOR SELECT USING (true);
CREATE POLICY directory ON signing_keys FOR INSERT WITH CHECK (in_directory());
GRANT SELECT, INSERT ON signing_keys TO ballast_app;

-- The teams with an unsealed event from before midnight, and those with a timestamp due at a time.
-- It enters each team in turn, so a sweep takes one round trip and needs no way around row security.
-- +goose StatementBegin
CREATE FUNCTION teams_due(midnight timestamptz, at timestamptz) RETURNS TABLE (team text, to_seal boolean, to_anchor boolean) LANGUAGE plpgsql AS $$
DECLARE
    entered text := current_team();
BEGIN
    FOREACH team IN ARRAY ARRAY(SELECT id::text FROM teams ORDER BY id) LOOP
        PERFORM set_config('ballast.team_id', team, true);
        to_seal := coalesce(midnight > (
            SELECT chained_at FROM events
            WHERE seq > coalesce((SELECT last_seq FROM checkpoints WHERE final ORDER BY day DESC LIMIT 1), 0)
            ORDER BY seq LIMIT 1), false);
        to_anchor := EXISTS (SELECT FROM anchor_requests WHERE next_attempt_at <= at);
        IF to_seal OR to_anchor THEN
            RETURN NEXT;
        END IF;
    END LOOP;
    PERFORM set_config('ballast.team_id', coalesce(entered, ''), true);
END $$;
-- +goose StatementEnd
