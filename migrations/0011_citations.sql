-- +goose Up

-- Finds the trades that cite a recall or check. What each one cites is in its event.
CREATE TABLE citations (
    team_id     id NOT NULL,
    book_id     id NOT NULL,
    decision_id id NOT NULL,
    inferred    boolean NOT NULL,
    trade_id    id NOT NULL,
    PRIMARY KEY (book_id, decision_id, inferred, trade_id),
    FOREIGN KEY (team_id, book_id) REFERENCES books (team_id, id) ON DELETE CASCADE
);
CALL protect_team_table('citations', 'SELECT, INSERT');

CREATE INDEX intents_by_symbol ON intents (book_id, symbol, created_at);
CREATE INDEX paper_fills_by_id ON paper_fills (book_id, id);
CREATE INDEX paper_fills_by_trade ON paper_fills (book_id, trade_id) WHERE trade_id <> '';
