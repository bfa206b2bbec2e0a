-- +goose Up

-- What each source says of a trade. A source is an import's id, 'fills' or 'remembered'. Package source derives trades from these.
-- Reports and batched_trades are written beside trades, whose foreign key checks the book. One of their own would add a query for each row.
CREATE TABLE trade_reports (
    team_id   id NOT NULL,
    book_id   id NOT NULL,
    key       id NOT NULL,
    source    id NOT NULL,
    ref       id NOT NULL,
    account   text NOT NULL,
    confirmed boolean NOT NULL,
    claimed   boolean NOT NULL,
    token_id  id NOT NULL,
    -- Null while they are those of the trade's row, as they are for nearly all.
    facts     jsonb,
    -- People's corrections and decisions. A withdrawn report is kept only for these.
    ruling    jsonb,
    withdrawn boolean NOT NULL,
    -- The rest is derived.
    rank      smallint NOT NULL,
    symbol    id NOT NULL,
    from_at   timestamptz NOT NULL,
    to_at     timestamptz NOT NULL,
    trade_id  id NOT NULL,
    match_id  id NOT NULL,
    alone     boolean NOT NULL,
    -- The most hours from from_at to to_at, in a few classes. It bounds how long after a period the reports that overlap it can end.
    reach     integer NOT NULL GENERATED ALWAYS AS (CASE WHEN to_at - from_at <= '2 hours' THEN 2 WHEN to_at - from_at <= '60 hours' THEN 60
        WHEN to_at - from_at <= '1800 hours' THEN 1800 ELSE 100000000 END) STORED,
    PRIMARY KEY (book_id, key, source)
);

ALTER TABLE trades ADD revised boolean NOT NULL DEFAULT false;

-- A person's statement confirms the trades of its period. An agent's import, and another journal's database, are claims.
ALTER TABLE imports
    ADD confirmed   boolean NOT NULL DEFAULT false,
    ADD matched     bigint NOT NULL DEFAULT 0,
    ADD period_from timestamptz,
    ADD period_to   timestamptz,
    -- The ids of other imports' cash entries that this one has too, as a JSON array.
    ADD shared_cash text,
    ADD replaced_by id NOT NULL DEFAULT '';
GRANT UPDATE (replaced_by) ON imports TO ballast_app;

-- Row security would hide the rows from the tables' owner.
ALTER TABLE trades NO FORCE ROW LEVEL SECURITY;
ALTER TABLE batched_trades NO FORCE ROW LEVEL SECURITY;
ALTER TABLE imports NO FORCE ROW LEVEL SECURITY;
ALTER TABLE events NO FORCE ROW LEVEL SECURITY;

-- An event's keys are sorted, so its first kind and token_id are the actor's.
CREATE TEMPORARY TABLE importers ON COMMIT DROP AS
SELECT i.id, kind = 'person' AND i.format <> 'tradememory' AS confirmed, CASE kind WHEN 'agent' THEN token_id ELSE '' END AS token_id,
       i.provenance <> 'backtest' AND (i.fills > 0 OR i.format = 'paired_again') AS paired
FROM imports i JOIN (
    SELECT subject_id, substring(encode(body, 'escape') FROM '"kind":"([^"]*)"') AS kind,
           substring(encode(body, 'escape') FROM '"token_id":"([^"]*)"') AS token_id
    FROM events WHERE type = 'trades.imported') e ON e.subject_id = i.id;

UPDATE imports i SET confirmed = true FROM importers WHERE importers.id = i.id AND importers.confirmed;

UPDATE imports i SET period_from = p.first, period_to = p.last
FROM (SELECT b.batch_id, min(t.closed_at) AS first, max(t.closed_at) AS last
      FROM batched_trades b JOIN trades t ON t.book_id = b.book_id AND t.id = b.trade_id GROUP BY b.batch_id) p
WHERE p.batch_id = i.id AND i.format <> 'paired_again';

UPDATE trades t SET confirmed = false, token_id = coalesce(i.token_id, '')
FROM batched_trades b JOIN importers i ON i.id = b.batch_id
WHERE NOT i.confirmed AND t.book_id = b.book_id AND t.id = b.trade_id;

-- A trade that is voided while it holds its key was voided by a person. A remembered one that is voided is left out.
-- The times are generous, and are made exact when the report is next read.
INSERT INTO trade_reports
SELECT t.team_id, t.book_id, r.key, r.source, r.ref, '', t.confirmed, NOT t.confirmed, CASE WHEN starts_with(t.token_id, 'token_') THEN t.token_id ELSE '' END,
       NULL, CASE WHEN t.voided THEN '{"voided": true}'::jsonb END, false,
       r.rank, t.symbol, least(t.entry_at, t.closed_at - interval '25 hours'), t.closed_at + interval '25 hours', t.id, '',
       NOT t.voided AND t.provenance IN ('live', 'paper')
FROM trades t JOIN (
    SELECT b.book_id, b.trade_id, b.key, CASE WHEN i.paired THEN 'fills' ELSE b.batch_id END AS source, '' AS ref,
           CASE WHEN i.paired AND i.confirmed THEN 1 WHEN i.paired THEN 2 WHEN i.confirmed THEN 0 ELSE 4 END AS rank
    FROM batched_trades b JOIN importers i ON i.id = b.batch_id WHERE b.key IS NOT NULL
    UNION ALL
    SELECT book_id, id, 'trade:' || id, 'remembered', id, 3 FROM trades t
    WHERE NOT voided AND NOT EXISTS (SELECT FROM batched_trades b WHERE b.book_id = t.book_id AND b.trade_id = t.id)
) r ON r.book_id = t.book_id AND r.trade_id = t.id;

ALTER TABLE trades FORCE ROW LEVEL SECURITY;
ALTER TABLE batched_trades FORCE ROW LEVEL SECURITY;
ALTER TABLE imports FORCE ROW LEVEL SECURITY;
ALTER TABLE events FORCE ROW LEVEL SECURITY;

ALTER TABLE batched_trades DROP key, DROP CONSTRAINT batched_trades_team_id_book_id_fkey;

CREATE INDEX trade_reports_by_trade ON trade_reports (book_id, trade_id);
CREATE INDEX trade_reports_by_time ON trade_reports (book_id, rank, reach, to_at, from_at);
CREATE INDEX trade_reports_by_match ON trade_reports (book_id, match_id) WHERE match_id <> '';
CREATE INDEX trade_reports_by_ref ON trade_reports (book_id, ref) WHERE ref <> '';
CREATE INDEX trade_reports_claimed ON trade_reports (book_id, to_at) WHERE claimed;
CALL protect_team_table('trade_reports', 'SELECT, INSERT, UPDATE, DELETE');

CREATE OR REPLACE FUNCTION measure_books() RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT
    AS 'ANALYZE (SKIP_LOCKED) trades (team_id, book_id, provenance, voided), batched_trades (team_id, book_id), batch_pages (team_id, book_id),
        trade_reports (team_id, book_id, rank)';
