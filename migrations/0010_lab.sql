-- +goose Up

CREATE TABLE lab_runs (
    id           id PRIMARY KEY,
    team_id      id NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    actor_kind   text NOT NULL,
    member_id    id NOT NULL,
    token_id     id NOT NULL,
    symbol       text NOT NULL,
    timeframe    text NOT NULL,
    source       text NOT NULL,
    bars_count   integer NOT NULL,
    first_at     timestamptz NOT NULL,
    last_at      timestamptz NOT NULL,
    gaps         integer NOT NULL,
    warm_up_bars integer NOT NULL,
    bars_hash    text NOT NULL,
    generator    text NOT NULL,
    seed         bigint NOT NULL,
    generations  integer NOT NULL,
    population   integer NOT NULL,
    fee_pct      double precision NOT NULL,
    slippage_pct double precision NOT NULL,
    started_at   timestamptz NOT NULL,

    status       text NOT NULL CHECK (status IN ('running', 'completed', 'failed', 'cancelled')),
    -- Rises with each change that a reader could see, so that a stale entry in Redis is known.
    revision     integer NOT NULL,
    -- The worker that made the latest attempt holds the run until leased_until.
    attempt      integer NOT NULL,
    leased_until timestamptz NOT NULL,
    completed_at timestamptz CHECK ((completed_at IS NULL) = (status = 'running')),
    failure      text NOT NULL,
    warnings     json NOT NULL,
    outcome      json NOT NULL,
    -- When the held-out bars begin, if any finalist met them.
    judged_from  timestamptz,
    UNIQUE (team_id, id)
);
CALL protect_team_table('lab_runs', 'SELECT, INSERT, UPDATE');

CREATE TABLE lab_graveyard (
    team_id       id NOT NULL,
    run_id        id NOT NULL,
    hypothesis_id id NOT NULL,
    generation    integer NOT NULL,
    finalist      boolean NOT NULL,
    cause         text NOT NULL,
    hypothesis    json NOT NULL,
    PRIMARY KEY (run_id, hypothesis_id),
    FOREIGN KEY (team_id, run_id) REFERENCES lab_runs (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('lab_graveyard', 'SELECT, INSERT, DELETE');

-- These two tables let an interrupted run be repeated exactly. Their rows go when it ends.
-- The bars are packed as in bar_blocks.
CREATE TABLE lab_run_bars (
    team_id id NOT NULL,
    run_id  id PRIMARY KEY,
    bars    bytea NOT NULL CHECK (length(bars) % 48 = 0),
    FOREIGN KEY (team_id, run_id) REFERENCES lab_runs (team_id, id) ON DELETE CASCADE
);
ALTER TABLE lab_run_bars ALTER bars SET STORAGE EXTERNAL;
CALL protect_team_table('lab_run_bars', 'SELECT, INSERT, DELETE');

CREATE TABLE lab_proposals (
    team_id    id NOT NULL,
    run_id     id NOT NULL,
    generation integer NOT NULL,
    model      text NOT NULL,
    tokens     bigint NOT NULL,
    patterns   json NOT NULL,
    errors     json NOT NULL,
    PRIMARY KEY (run_id, generation),
    FOREIGN KEY (team_id, run_id) REFERENCES lab_runs (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('lab_proposals', 'SELECT, INSERT, DELETE');

-- The model's tokens that a team has spent, or has set aside for a question in flight, in a UTC day.
CREATE TABLE lab_spending (
    team_id id NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    day     date NOT NULL,
    tokens  bigint NOT NULL,
    PRIMARY KEY (team_id, day)
);
CALL protect_team_table('lab_spending', 'SELECT, INSERT, UPDATE');
