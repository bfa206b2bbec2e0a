-- +goose Up

-- The application may only add rows here. What ends a lesson or a ban is a row in another table.
CREATE TABLE lessons (
    id           id PRIMARY KEY,
    team_id      id NOT NULL REFERENCES teams ON DELETE CASCADE,
    strategy     text NOT NULL,
    strategy_key id NOT NULL,
    category     id NOT NULL,
    description  text NOT NULL,
    evidence     text NOT NULL,
    severity     text NOT NULL CHECK (severity IN ('critical', 'high', 'medium', 'low')),
    source       text NOT NULL,
    source_id    id NOT NULL,
    -- The book of a trade that is the source.
    book_id      id,
    fingerprint  id NOT NULL,
    member_id    id NOT NULL,
    actor_kind   text NOT NULL,
    created_at   timestamptz NOT NULL,
    UNIQUE (team_id, id),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CREATE UNIQUE INDEX lessons_once ON lessons (team_id, fingerprint, severity, source_id, coalesce(book_id, ''));
CREATE INDEX lessons_critical ON lessons (team_id, strategy_key) WHERE severity = 'critical';
CREATE INDEX lessons_by_source ON lessons (team_id, source_id) WHERE source_id <> '';
CALL protect_team_table('lessons', 'SELECT, INSERT');

CREATE TABLE supersessions (
    team_id        id NOT NULL,
    lesson_id      id NOT NULL,
    replacement_id id NOT NULL CHECK (replacement_id <> lesson_id),
    reason         text NOT NULL,
    member_id      id NOT NULL,
    created_at     timestamptz NOT NULL,
    PRIMARY KEY (team_id, lesson_id),
    FOREIGN KEY (team_id, lesson_id) REFERENCES lessons (team_id, id) ON DELETE CASCADE,
    FOREIGN KEY (team_id, replacement_id) REFERENCES lessons (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('supersessions', 'SELECT, INSERT');

-- Each ban and each lift takes the team's next revision, so a revision names one set of bans for ever.
CREATE TABLE bans (
    id         id PRIMARY KEY,
    team_id    id NOT NULL REFERENCES teams ON DELETE CASCADE,
    revision   bigint NOT NULL,
    pattern    text NOT NULL,
    -- Null for an imported ban, until a lesson bans the same pattern.
    lesson_id  id,
    created_at timestamptz NOT NULL,
    UNIQUE (team_id, id),
    UNIQUE (team_id, revision),
    FOREIGN KEY (team_id, lesson_id) REFERENCES lessons (team_id, id) ON DELETE CASCADE
);
CREATE INDEX ON bans (team_id, lesson_id);
CALL protect_team_table('bans', 'SELECT, INSERT, UPDATE (lesson_id)');
CREATE POLICY explained_once ON bans AS RESTRICTIVE FOR UPDATE USING (lesson_id IS NULL) WITH CHECK (true);

CREATE TABLE ban_lifts (
    team_id    id NOT NULL,
    ban_id     id NOT NULL,
    revision   bigint NOT NULL,
    lesson_id  id NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (team_id, ban_id),
    UNIQUE (team_id, revision),
    FOREIGN KEY (team_id, ban_id) REFERENCES bans (team_id, id) ON DELETE CASCADE,
    FOREIGN KEY (team_id, lesson_id) REFERENCES lessons (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('ban_lifts', 'SELECT, INSERT');

-- The code itself is never stored.
CREATE TABLE scans (
    id           id PRIMARY KEY,
    team_id      id NOT NULL REFERENCES teams ON DELETE CASCADE,
    code_sha256  id NOT NULL,
    language     text NOT NULL,
    ban_revision bigint NOT NULL,
    violations   integer NOT NULL,
    problems     integer NOT NULL,
    created_at   timestamptz NOT NULL
);
CREATE INDEX ON scans (team_id, code_sha256);
CALL protect_team_table('scans', 'SELECT, INSERT');

CREATE TABLE iterations (
    id             id PRIMARY KEY,
    team_id        id NOT NULL REFERENCES teams ON DELETE CASCADE,
    name           text NOT NULL,
    blueprint      text NOT NULL,
    blueprint_key  id NOT NULL,
    dimension      text NOT NULL,
    hypothesis     text NOT NULL,
    hypothesis_key id NOT NULL,
    status         text NOT NULL CHECK (status IN ('success', 'failed', 'early_stop')),
    drawdown       numeric CHECK (drawdown BETWEEN 0 AND 1),
    code_sha256    text NOT NULL,
    -- What was known of the code when the attempt was recorded.
    code_check     text NOT NULL,
    lesson_id      id,
    created_at     timestamptz NOT NULL,
    FOREIGN KEY (team_id, lesson_id) REFERENCES lessons (team_id, id) ON DELETE CASCADE
);
CREATE INDEX ON iterations (team_id, id);
CREATE INDEX ON iterations (team_id, hypothesis_key);
CALL protect_team_table('iterations', 'SELECT, INSERT');
