-- +goose Up

-- The ledger now pairs the paper account's fills. Each names the position that it reduced and the one that it left open,
-- by the intent that opened it, or ''. spent_to_date sums purchases less sales, so that cash follows from the last fill alone.
ALTER TABLE paper_fills ADD COLUMN spent_to_date numeric NOT NULL DEFAULT 0,
    ADD COLUMN reduces id NOT NULL DEFAULT '', ADD COLUMN leaves id NOT NULL DEFAULT '';

-- Row security would hide the fills from the table's owner.
ALTER TABLE paper_fills NO FORCE ROW LEVEL SECURITY;
WITH signed AS (
    SELECT book_id, number, intent_id, symbol, price, CASE side WHEN 'buy' THEN quantity ELSE -quantity END AS change FROM paper_fills
), summed AS (
    SELECT *, sum(change * price) OVER (PARTITION BY book_id ORDER BY number) AS spent,
        sum(change) OVER (PARTITION BY book_id, symbol ORDER BY number) AS held
    FROM signed
), started AS (
    SELECT *, max(number) FILTER (WHERE sign(held) <> sign(held - change)) OVER (PARTITION BY book_id, symbol ORDER BY number) AS first_number
    FROM summed
), placed AS (
    SELECT *, CASE WHEN held = 0 THEN '' ELSE first_value(intent_id) OVER (PARTITION BY book_id, first_number ORDER BY number) END AS leaves
    FROM started
), linked AS (
    SELECT *, lag(leaves) OVER (PARTITION BY book_id, symbol ORDER BY number) AS former_id FROM placed
)
UPDATE paper_fills f
SET spent_to_date = linked.spent, leaves = linked.leaves, reduces = CASE WHEN f.realized IS NULL THEN '' ELSE linked.former_id END
FROM linked WHERE linked.book_id = f.book_id AND linked.number = f.number;
ALTER TABLE paper_fills FORCE ROW LEVEL SECURITY;

CREATE INDEX paper_fills_by_position ON paper_fills (book_id, leaves, number);
CREATE INDEX paper_fills_by_reduced_position ON paper_fills (book_id, reduces, number) WHERE reduces <> '';

-- paper_positions is only emptied from now on: the server moves its rows into the ledger when it starts.
