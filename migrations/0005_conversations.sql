-- +goose Up

-- A member's recent messages on the Pause page. They are no part of the record: what they did is in events.
CREATE TABLE conversation_turns (
    team_id   id NOT NULL,
    member_id id NOT NULL,
    book_id   id NOT NULL,
    key       text NOT NULL,
    position  bigint GENERATED ALWAYS AS IDENTITY,
    said_at   timestamptz NOT NULL,
    message   text NOT NULL,
    reply     bytea,
    PRIMARY KEY (member_id, book_id, key),
    FOREIGN KEY (team_id, member_id) REFERENCES members (team_id, id) ON DELETE CASCADE,
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('conversation_turns', 'SELECT, INSERT, UPDATE, DELETE');
