-- +goose Up

-- Every query of the application runs as this role, whatever the login may do.
-- Roles belong to the cluster, so another database may have made it, even at this moment.
-- +goose StatementBegin
DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'ballast_app') THEN
        CREATE ROLE ballast_app NOLOGIN;
    END IF;
EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
DO $$
BEGIN
    BEGIN
        SET LOCAL ROLE ballast_app;
        RESET ROLE;
    EXCEPTION WHEN insufficient_privilege THEN
        GRANT ballast_app TO CURRENT_USER;
    END;
    EXECUTE format('GRANT USAGE ON SCHEMA %I TO ballast_app', current_schema());
END $$;
-- +goose StatementEnd

-- Ids and keys sort by their bytes, as they do in Go, whatever the database's locale.
CREATE DOMAIN id AS text COLLATE "C";

-- After a transaction that set them, these settings are '' rather than null.
CREATE FUNCTION current_team() RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
    RETURN nullif(current_setting('ballast.team_id', true), '');
CREATE FUNCTION in_directory() RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
    RETURN coalesce(current_setting('ballast.directory', true), '') = 'on';

-- Every table with a team_id goes through this: it shows only the open
-- transaction's team, and grants the application no more than it names.
-- +goose StatementBegin
CREATE PROCEDURE protect_team_table(team_table regclass, privileges text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('ALTER TABLE %s ALTER team_id SET DEFAULT current_team()', team_table);
    EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', team_table);
    EXECUTE format('CREATE POLICY own_team ON %s USING (team_id = current_team())', team_table);
    EXECUTE format('GRANT %s ON %s TO ballast_app', privileges, team_table);
END $$;
-- +goose StatementEnd

CREATE TABLE teams (
    id         id PRIMARY KEY,
    slug       id NOT NULL UNIQUE,
    demo       boolean NOT NULL,
    created_at timestamptz NOT NULL
);
ALTER TABLE teams ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY own_team ON teams USING (id = current_team());
CREATE POLICY directory ON teams FOR SELECT USING (in_directory());
GRANT SELECT, INSERT ON teams TO ballast_app;

CREATE TABLE users (
    id            id PRIMARY KEY,
    email         text NOT NULL UNIQUE,
    password_hash text NOT NULL,
    created_at    timestamptz NOT NULL
);

CREATE TABLE sessions (
    id         id PRIMARY KEY,
    user_id    id NOT NULL REFERENCES users ON DELETE CASCADE,
    created_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON sessions (user_id);
ALTER TABLE sessions ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY directory ON sessions USING (in_directory());
GRANT SELECT, INSERT, DELETE ON sessions TO ballast_app;

-- A member who leaves keeps the row, since events and tokens name it.
CREATE TABLE members (
    id        id PRIMARY KEY,
    team_id   id NOT NULL REFERENCES teams ON DELETE CASCADE,
    user_id   id NOT NULL REFERENCES users,
    role      text NOT NULL CHECK (role IN ('owner', 'admin', 'trader', 'auditor')),
    joined_at timestamptz NOT NULL,
    left_at   timestamptz,
    UNIQUE (team_id, id)
);
CREATE UNIQUE INDEX members_current ON members (user_id, team_id) WHERE left_at IS NULL;
CALL protect_team_table('members', 'SELECT, INSERT, UPDATE');
CREATE POLICY directory ON members FOR SELECT USING (in_directory());

ALTER TABLE users ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY directory ON users USING (in_directory());
CREATE POLICY teammates ON users FOR SELECT
    USING (EXISTS (SELECT FROM members m WHERE m.user_id = users.id AND m.team_id = current_team()));
GRANT SELECT, INSERT ON users TO ballast_app;

CREATE TABLE invitations (
    id          id PRIMARY KEY,
    team_id     id NOT NULL REFERENCES teams ON DELETE CASCADE,
    role        text NOT NULL,
    invited_by  id NOT NULL,
    created_at  timestamptz NOT NULL,
    expires_at  timestamptz NOT NULL,
    accepted_at timestamptz,
    revoked_at  timestamptz,
    FOREIGN KEY (team_id, invited_by) REFERENCES members (team_id, id) ON DELETE CASCADE
);
CREATE INDEX ON invitations (team_id, id);
CALL protect_team_table('invitations', 'SELECT, INSERT, UPDATE');

-- Foreign keys are checked without row security, so a table that names a book
-- refers to (team_id, id): it then cannot name another team's.
CREATE TABLE books (
    id              id PRIMARY KEY,
    team_id         id NOT NULL REFERENCES teams ON DELETE CASCADE,
    name            id NOT NULL,
    currency        text NOT NULL,
    starting_equity numeric NOT NULL CHECK (starting_equity > 0),
    time_zone       text NOT NULL,
    drawdown_limit  numeric NOT NULL CHECK (drawdown_limit > 0 AND drawdown_limit <= 1),
    created_at      timestamptz NOT NULL,
    UNIQUE (team_id, id),
    UNIQUE (team_id, name)
);
CALL protect_team_table('books', 'SELECT, INSERT, UPDATE');

-- The token itself is a signed JWT and is never stored.
CREATE TABLE tokens (
    id           id PRIMARY KEY,
    team_id      id NOT NULL REFERENCES teams ON DELETE CASCADE,
    member_id    id NOT NULL,
    book_id      id NOT NULL,
    name         text NOT NULL,
    scopes       jsonb NOT NULL,
    read_only    boolean NOT NULL,
    created_at   timestamptz NOT NULL,
    expires_at   timestamptz NOT NULL,
    revoked_at   timestamptz,
    last_used_at timestamptz,
    last_client  text NOT NULL,
    FOREIGN KEY (team_id, member_id) REFERENCES members (team_id, id) ON DELETE CASCADE,
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CREATE INDEX ON tokens (team_id, id);
CALL protect_team_table('tokens', 'SELECT, INSERT, UPDATE');

CREATE TABLE chain_heads (
    team_id    id PRIMARY KEY REFERENCES teams ON DELETE CASCADE,
    seq        bigint NOT NULL,
    data_hash  text NOT NULL,
    not_before timestamptz NOT NULL
) WITH (fillfactor = 20);
CALL protect_team_table('chain_heads', 'SELECT, INSERT, UPDATE');

-- body is the exact hashed bytes: jsonb would rewrite them. The columns before it are copies that find the event.
CREATE TABLE events (
    team_id      id NOT NULL REFERENCES teams ON DELETE CASCADE,
    seq          bigint NOT NULL CHECK (seq > 0),
    type         text NOT NULL,
    book_id      id NOT NULL,
    subject_id   id NOT NULL,
    chained_at   timestamptz NOT NULL,
    body         bytea NOT NULL,
    content_hash text NOT NULL,
    prev_hash    text NOT NULL,
    data_hash    text NOT NULL,
    PRIMARY KEY (team_id, seq)
);
CREATE INDEX events_by_subject ON events (team_id, subject_id);
CALL protect_team_table('events', 'SELECT, INSERT');

-- answer is encrypted, since it may hold a token that is shown once.
CREATE TABLE idempotency_keys (
    team_id    id NOT NULL REFERENCES teams ON DELETE CASCADE,
    owner      id NOT NULL,
    key        id NOT NULL,
    digest     bytea NOT NULL,
    answer     bytea NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (team_id, owner, key)
);
CALL protect_team_table('idempotency_keys', 'SELECT, INSERT, DELETE');
