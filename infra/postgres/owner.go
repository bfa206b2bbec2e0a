package postgres

// Forced row-level security binds even a table's owner, and lifting it would lock the server out
// for as long as a backup takes. So each such table has a policy that lets its owner read all of it, in a
// transaction that asks to. The application's role is no member of the owner's, and gains nothing by asking.
const (
	// OwnersPolicy is that policy's name, and OwnersCondition its condition as the catalogue prints it.
	OwnersPolicy    = "owner_reads_all"
	OwnersCondition = `(current_setting('ballast.read_all'::text, true) = 'on'::text)`
	// ReadAll is the statement that asks.
	ReadAll = `SET LOCAL ballast.read_all = on`
)

// addOwnersPolicies follows every migration, so that no new table can be without one.
// It locks only the tables that are new, or have changed hands.
const addOwnersPolicies = `
DO $$
DECLARE
    bare record;
BEGIN
    FOR bare IN
        SELECT c.oid::regclass AS name, c.relowner::regrole AS owner FROM pg_class c
        WHERE c.relnamespace = quote_ident(current_schema())::regnamespace AND c.relrowsecurity
          AND NOT EXISTS (SELECT FROM pg_policy WHERE polrelid = c.oid AND polname = '` + OwnersPolicy + `' AND polroles = ARRAY[c.relowner])
    LOOP
        EXECUTE format('DROP POLICY IF EXISTS ` + OwnersPolicy + ` ON %s', bare.name);
        EXECUTE format($policy$CREATE POLICY ` + OwnersPolicy + ` ON %s FOR SELECT TO %s USING ` + OwnersCondition + `$policy$, bare.name, bare.owner);
    END LOOP;
END $$`
