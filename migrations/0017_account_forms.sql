-- +goose Up

-- The first answer to an account's form. id is a hash of the form, and answer is encrypted under another:
-- only the browser that sent the form can find it or read it.
CREATE TABLE form_answers (
    id         bytea PRIMARY KEY,
    answer     bytea NOT NULL,
    expires_at timestamptz NOT NULL
);
ALTER TABLE form_answers ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY directory ON form_answers USING (in_directory());
GRANT SELECT, INSERT, UPDATE, DELETE ON form_answers TO ballast_app;

-- The session that set an authenticator up is given the same secret until it is confirmed.
ALTER TABLE second_factors ADD started_in id NOT NULL DEFAULT '';

GRANT UPDATE (email) ON users TO ballast_app;

-- A new address waits here for its link to be opened. code_hash is null until the link is mailed.
CREATE TABLE email_changes (
    user_id    id PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    email      text NOT NULL,
    code_hash  bytea,
    expires_at timestamptz NOT NULL
);
ALTER TABLE email_changes ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY directory ON email_changes USING (in_directory());
GRANT SELECT, INSERT, UPDATE, DELETE ON email_changes TO ballast_app;
