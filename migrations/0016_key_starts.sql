-- +goose Up

-- The key that a server last started with names the secret that the database is in use with.
-- A key from before this column counts as started when it was added.
ALTER TABLE signing_keys ADD started_at timestamptz;
CREATE POLICY restarted ON signing_keys FOR UPDATE USING (in_directory());
GRANT UPDATE (started_at) ON signing_keys TO ballast_app;
