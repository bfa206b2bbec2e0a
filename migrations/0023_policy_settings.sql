-- +goose Up

-- A version's limits become one document. A setting that it lacks has its default.
ALTER TABLE policies ADD settings jsonb;
-- Row security would hide the rows from the table's owner.
ALTER TABLE policies NO FORCE ROW LEVEL SECURITY;
UPDATE policies SET settings = jsonb_build_object(
    'max_position_pct', max_position_pct::text, 'max_symbol_pct', max_symbol_pct::text, 'max_exposure_pct', max_exposure_pct::text,
    'require_stop', require_stop, 'max_orders_per_day', max_orders_per_day, 'cooling_list', cooling_list);
ALTER TABLE policies FORCE ROW LEVEL SECURITY;
ALTER TABLE policies ALTER settings SET NOT NULL,
    DROP max_position_pct, DROP max_symbol_pct, DROP max_exposure_pct, DROP require_stop, DROP max_orders_per_day, DROP cooling_list;
