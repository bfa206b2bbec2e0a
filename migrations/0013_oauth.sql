-- +goose Up

-- A grant is a token with a client. Both columns are empty for a token that a member copied by hand.
ALTER TABLE tokens
    ADD client_id     text NOT NULL DEFAULT '',
    ADD redirect_host text NOT NULL DEFAULT '',
    ADD UNIQUE (team_id, id);

-- Registered clients, and the cache of clients' metadata documents. They belong to no team.
CREATE TABLE oauth_clients (
    id            id PRIMARY KEY,
    name          text NOT NULL,
    redirect_uris jsonb NOT NULL,
    secret_hash   bytea,
    approved      boolean NOT NULL DEFAULT false,
    created_at    timestamptz NOT NULL,
    expires_at    timestamptz NOT NULL
);
CREATE INDEX oauth_clients_unapproved ON oauth_clients (created_at) WHERE NOT approved;
ALTER TABLE oauth_clients ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY directory ON oauth_clients USING (in_directory());
GRANT SELECT, INSERT, UPDATE, DELETE ON oauth_clients TO ballast_app;

-- The secrets of a grant, as SHA-256 hashes. It stays one row however often it is refreshed.
CREATE TABLE oauth_grants (
    token_id        id PRIMARY KEY,
    team_id         id NOT NULL REFERENCES teams ON DELETE CASCADE,
    redirect_uri    text NOT NULL,
    code_challenge  text NOT NULL,
    code_hash       bytea NOT NULL UNIQUE,
    code_expires_at timestamptz NOT NULL,
    -- The rest is null until the code is redeemed.
    family_hash     bytea UNIQUE,
    refresh_hash    bytea,
    salt            bytea,
    rotated_at      timestamptz,
    FOREIGN KEY (team_id, token_id) REFERENCES tokens (team_id, id) ON DELETE CASCADE
);
CREATE INDEX ON oauth_grants (team_id);
CALL protect_team_table('oauth_grants', 'SELECT, INSERT, UPDATE');
