-- +goose Up

-- Imported fills join the ledger's. Their ids keep their order, and sort before any that is made from now on.
-- They have no instrument yet: the server names it and stores their lots when it starts.
ALTER TABLE import_fills NO FORCE ROW LEVEL SECURITY;
ALTER TABLE imports NO FORCE ROW LEVEL SECURITY;
ALTER TABLE fills NO FORCE ROW LEVEL SECURITY;

INSERT INTO fills (team_id, book_id, provenance, id, fill_id, instrument, paired_at, import_id, as_of, confirmed,
                   key, ref, account, symbol, filled_at, quantity, price, fee, effect, multiplier, strategy, note)
SELECT f.team_id, f.book_id, f.provenance, new.id, new.id, '', filled_at, import_id, max(filled_at) OVER (PARTITION BY import_id), imports.confirmed,
       key, ref, CASE account WHEN '*' THEN '' ELSE account END, symbol, filled_at, quantity, price, fee, effect, multiplier, strategy, note
FROM import_fills f JOIN imports ON imports.id = f.import_id, LATERAL (SELECT 'fill_' || lpad(ordinal::text, 26, '0') AS id) new;

ALTER TABLE imports FORCE ROW LEVEL SECURITY;
ALTER TABLE fills FORCE ROW LEVEL SECURITY;
DROP TABLE import_fills;
