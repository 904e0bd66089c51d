-- The words of each document. See search_index.py.
CREATE TABLE search (
    rowid BIGINT PRIMARY KEY,               -- the page's id, named as in SQLite's index
    is_whole SMALLINT NOT NULL,             -- whether there was room for all of its lexemes
    lexemes TSVECTOR NOT NULL,
    authors TEXT COLLATE "C" NOT NULL,
    words TEXT COLLATE "C" NOT NULL         -- the authors too
);
-- Ranking reads the lexemes of every match, and they would shrink little.
ALTER TABLE search ALTER lexemes SET STORAGE EXTERNAL;
CREATE INDEX search_by_lexeme ON search USING gin (lexemes);
