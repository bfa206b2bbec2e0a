-- +goose Up

-- An option with no stop is taken to lose its whole premium, and the sum of open risk is worked out here.
ALTER TABLE positions ADD is_option boolean NOT NULL DEFAULT false;

-- These are the names of US and of coin options. Any other is marked when its position next changes.
ALTER TABLE positions NO FORCE ROW LEVEL SECURITY;
UPDATE positions SET is_option = true WHERE instrument ~ '[0-9]{6}[CP][0-9]{8}$|-[0-9.]+-[CP]$';
ALTER TABLE positions FORCE ROW LEVEL SECURITY;
