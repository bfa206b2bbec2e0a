-- +goose Up

-- A halt with no book binds every book. limit_code is empty unless a limit raised it.
CREATE TABLE halts (
    id         id PRIMARY KEY,
    team_id    id NOT NULL REFERENCES teams ON DELETE CASCADE,
    book_id    id,
    scope      text NOT NULL CHECK (scope IN ('team', 'book', 'agent', 'strategy', 'symbol')),
    target     id NOT NULL,
    reason     text NOT NULL,
    limit_code text NOT NULL,
    member_id  id NOT NULL,
    token_id   id NOT NULL,
    raised_at  timestamptz NOT NULL,
    ends_at    timestamptz,
    lifted_at  timestamptz,
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CREATE INDEX halts_in_force ON halts (team_id, coalesce(ends_at, 'infinity')) WHERE lifted_at IS NULL;

-- What a book's floors hang from. It follows the order in which trades were learnt, so it cannot be rebuilt from their dates.
CREATE TABLE watermarks (
    team_id             id NOT NULL,
    book_id             id PRIMARY KEY,
    day_starts_at       text NOT NULL DEFAULT '00:00',
    day_timezone        text NOT NULL DEFAULT '',
    max_daily_loss      numeric,
    max_loss            numeric,
    max_loss_basis      text NOT NULL DEFAULT 'static',
    stops_at_start      boolean NOT NULL DEFAULT false,
    drawdown_limit      numeric NOT NULL,
    equity              numeric NOT NULL,
    open_loss           numeric NOT NULL DEFAULT 0,
    peak                numeric NOT NULL,
    dated_peak          numeric NOT NULL,
    learnt_at           timestamptz NOT NULL DEFAULT 'epoch',
    learnt_profit       numeric NOT NULL,
    learnt_day_start    numeric NOT NULL DEFAULT 0,
    learnt_best_day_end numeric NOT NULL DEFAULT 0,
    learnt_best         numeric NOT NULL DEFAULT 0,
    dated_at            timestamptz NOT NULL DEFAULT 'epoch',
    dated_profit        numeric NOT NULL,
    dated_day_start     numeric NOT NULL DEFAULT 0,
    dated_best_day_end  numeric NOT NULL DEFAULT 0,
    dated_best          numeric NOT NULL DEFAULT 0,
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
) WITH (fillfactor = 50);

-- Row security would hide the books from the tables' owner.
ALTER TABLE books NO FORCE ROW LEVEL SECURITY;
ALTER TABLE book_states NO FORCE ROW LEVEL SECURITY;
ALTER TABLE adjustments NO FORCE ROW LEVEL SECURITY;

INSERT INTO watermarks (team_id, book_id, drawdown_limit, equity, peak, dated_peak, learnt_profit, dated_profit)
SELECT b.team_id, b.id, b.drawdown_limit, s.equity, s.peak, s.peak, made.profit, made.profit
FROM books b JOIN book_states s ON s.book_id = b.id, LATERAL (
    SELECT s.equity - b.starting_equity - coalesce(sum(CASE kind WHEN 'withdrawal' THEN -amount ELSE amount END), 0) AS profit
    FROM adjustments WHERE book_id = b.id AND NOT voided) made;

-- A book that its drawdown had stopped stays stopped.
INSERT INTO halts (id, team_id, book_id, scope, target, reason, limit_code, member_id, token_id, raised_at)
SELECT 'halt_' || substr(book_id, 6), team_id, book_id, 'book', '', 'The book was at or past its drawdown limit when Ballast was upgraded.', 'drawdown', '', '', now()
FROM watermarks WHERE (peak > 0 OR equity < 0) AND peak - equity >= peak * drawdown_limit;

ALTER TABLE books FORCE ROW LEVEL SECURITY;
ALTER TABLE book_states FORCE ROW LEVEL SECURITY;
ALTER TABLE adjustments FORCE ROW LEVEL SECURITY;
CALL protect_team_table('halts', 'SELECT, INSERT, UPDATE (lifted_at)');
CALL protect_team_table('watermarks', 'SELECT, INSERT, UPDATE');
