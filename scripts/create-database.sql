-- psql runs this once, in docker-compose.yml's new Postgres. The password passes from the superuser,
-- who is left with the container's own socket, to a login that owns one database and nothing else.
\getenv password POSTGRES_PASSWORD
CREATE ROLE ballast_app NOLOGIN;
CREATE ROLE ballast LOGIN PASSWORD :'password' IN ROLE ballast_app;
CREATE DATABASE ballast OWNER ballast;
ALTER ROLE postgres PASSWORD NULL;
