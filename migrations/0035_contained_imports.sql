-- +goose Up

-- An earlier release counted the trades that a file shared with older imports, and did not record which they were.
-- Where it counted all that those imports had, the file becomes a source of them, so voiding an older import loses none.
ALTER TABLE imports NO FORCE ROW LEVEL SECURITY;
ALTER TABLE batched_trades NO FORCE ROW LEVEL SECURITY;
ALTER TABLE trade_reports NO FORCE ROW LEVEL SECURITY;
ALTER TABLE fills NO FORCE ROW LEVEL SECURITY;

CREATE TEMPORARY TABLE contained ON COMMIT DROP AS
WITH sizes AS (
    SELECT b.batch_id AS id, count(*) AS trades FROM batched_trades b JOIN trade_reports r ON r.book_id = b.book_id AND r.trade_id = b.trade_id GROUP BY b.batch_id),
pairs AS (
    SELECT later.id AS later_id, older.id AS older_id, later.book_id, later.duplicates, older.period_from, older.period_to,
           sum(sizes.trades) OVER (PARTITION BY later.id) AS trades
    FROM imports later
    JOIN imports older ON (older.book_id, older.provenance, older.format, older.confirmed) = (later.book_id, later.provenance, later.format, later.confirmed)
        AND older.id < later.id AND older.voided_at IS NULL
    LEFT JOIN sizes ON sizes.id = older.id
    WHERE later.overlapping AND later.voided_at IS NULL)
SELECT * FROM pairs WHERE trades = duplicates;

INSERT INTO trade_reports
SELECT r.team_id, r.book_id, key, later_id, ref, account, confirmed, claimed, token_id, facts, ruling, withdrawn, rank, symbol, from_at, to_at, trade_id, match_id, false
FROM trade_reports r JOIN contained c ON c.book_id = r.book_id AND c.older_id = r.source;

INSERT INTO fills (team_id, book_id, provenance, id, fill_id, instrument, paired_at, import_id, as_of, confirmed,
                   key, ref, account, symbol, filled_at, quantity, price, fee, effect, multiplier, strategy, note)
SELECT team_id, f.book_id, provenance, id || '_' || later_id, fill_id, instrument, paired_at, later_id, as_of, confirmed,
       key, ref, account, symbol, filled_at, quantity, price, fee, effect, multiplier, strategy, note
FROM fills f JOIN contained c ON c.book_id = f.book_id AND c.older_id = f.import_id;

UPDATE imports i SET overlapping = false, period_from = least(i.period_from, c.first), period_to = greatest(i.period_to, c.last)
FROM (SELECT later_id, min(period_from) AS first, max(period_to) AS last FROM contained GROUP BY later_id) c WHERE c.later_id = i.id;

ALTER TABLE imports FORCE ROW LEVEL SECURITY;
ALTER TABLE batched_trades FORCE ROW LEVEL SECURITY;
ALTER TABLE trade_reports FORCE ROW LEVEL SECURITY;
ALTER TABLE fills FORCE ROW LEVEL SECURITY;
