-- +goose Up

GRANT UPDATE (password_hash), DELETE ON users TO ballast_app;

-- An erased member keeps the row that events name, and loses the account behind it.
ALTER TABLE members
    ALTER user_id DROP NOT NULL,
    ADD CONSTRAINT erased_have_left CHECK (user_id IS NOT NULL OR left_at IS NOT NULL);
CREATE INDEX ON members (user_id);

-- secret is encrypted. The factor binds sign-in once confirmed_at is set.
CREATE TABLE second_factors (
    user_id      id PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    secret       bytea NOT NULL,
    confirmed_at timestamptz,
    last_step    bigint NOT NULL,
    attempts     integer NOT NULL,
    locked_until timestamptz
);
ALTER TABLE second_factors ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY directory ON second_factors USING (in_directory());
GRANT SELECT, INSERT, UPDATE, DELETE ON second_factors TO ballast_app;

CREATE TABLE recovery_codes (
    user_id   id NOT NULL REFERENCES second_factors ON DELETE CASCADE,
    code_hash bytea NOT NULL,
    PRIMARY KEY (user_id, code_hash)
);
ALTER TABLE recovery_codes ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY directory ON recovery_codes USING (in_directory());
GRANT SELECT, INSERT, DELETE ON recovery_codes TO ballast_app;

-- A request waits here for the job that looks its address up, and goes when that has run.
CREATE TABLE reset_requests (
    id         id PRIMARY KEY,
    email      text NOT NULL,
    expires_at timestamptz NOT NULL
);
ALTER TABLE reset_requests ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY directory ON reset_requests USING (in_directory());
GRANT SELECT, INSERT, DELETE ON reset_requests TO ballast_app;

CREATE TABLE reset_links (
    code_hash            bytea PRIMARY KEY,
    user_id              id NOT NULL REFERENCES users ON DELETE CASCADE,
    clears_second_factor boolean NOT NULL,
    expires_at           timestamptz NOT NULL
);
CREATE INDEX ON reset_links (user_id);
ALTER TABLE reset_links ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY directory ON reset_links USING (in_directory());
GRANT SELECT, INSERT, DELETE ON reset_links TO ballast_app;

-- The application's role can ask for a team's deletion and call it off, but can neither
-- carry it out nor hasten it: the notice is 30 days by this clock, less an hour for skew.
CREATE TABLE team_deletions (
    team_id      id PRIMARY KEY REFERENCES teams ON DELETE CASCADE,
    delete_after timestamptz NOT NULL
);
CALL protect_team_table('team_deletions', 'SELECT, INSERT, DELETE');
CREATE POLICY directory ON team_deletions FOR SELECT USING (in_directory());
CREATE POLICY full_notice ON team_deletions AS RESTRICTIVE FOR INSERT
    WITH CHECK (delete_after >= now() + interval '719 hours');
