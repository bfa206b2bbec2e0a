-- +goose Up
CREATE TABLE synonyms (
    id      id NOT NULL,
    team_id id NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    terms   text[] NOT NULL,
    PRIMARY KEY (team_id, id)
);
CALL protect_team_table('synonyms', 'SELECT, INSERT, DELETE');
