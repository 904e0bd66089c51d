-- What format 2 adds to schema.sql.

ALTER TABLE pages ADD headline INTEGER;             -- what a link or feed called it; see core/promises.py
ALTER TABLE documents ADD is_partial INTEGER NOT NULL DEFAULT 0;

ALTER TABLE sites ADD refusals INTEGER NOT NULL DEFAULT 0;  -- blocked answers since the last article
ALTER TABLE sites ADD paused_until REAL NOT NULL DEFAULT 0;

ALTER TABLE fetches ADD failing_since REAL;
ALTER TABLE fetches ADD next_try REAL;              -- after the retries within a run are used up
CREATE INDEX fetches_by_next_try ON fetches (next_try) WHERE next_try IS NOT NULL;
UPDATE fetches SET next_try = 0 WHERE attempts > 0 AND retry_at IS NULL AND signature IS NULL;
DROP INDEX fetches_failed;
-- Format 1 may hold only a first page or a placeholder, which "not modified" would keep for ever.
UPDATE fetches SET etag = NULL, last_modified = NULL
WHERE coalesce(etag, last_modified) IS NOT NULL AND page IN (SELECT page FROM documents);

-- The latest answer of each page that may not have been its own. See collection/stand_ins.py.
CREATE TABLE suspects (
    page INTEGER PRIMARY KEY,
    site INTEGER NOT NULL,
    likeness INTEGER NOT NULL,              -- the same for answers that say the same
    effect SMALLINT NOT NULL,
    voice INTEGER NOT NULL,                 -- equal for copies of one story; 0 if it does not count towards a wall
    seen_at REAL NOT NULL,                  -- when the page first gave this answer
    changed_at REAL,                        -- the article's, before this answer edited or removed it
    source INTEGER                          -- the page whose redirect made this one known
);
CREATE INDEX suspects_alike ON suspects (site, likeness, effect);
CREATE INDEX suspects_by_source ON suspects (source) WHERE source IS NOT NULL;

-- Articles that the feeds get a little later, as they may yet prove to be a wall or a copy.
CREATE TABLE held_articles (
    page INTEGER PRIMARY KEY,
    until REAL NOT NULL
);
CREATE INDEX held_articles_by_time ON held_articles (until);

-- The removals that have ended. One that lasts is its page's outcome.
CREATE TABLE removals (
    page INTEGER NOT NULL,
    removed_at REAL NOT NULL,
    restored_at REAL NOT NULL
);
CREATE INDEX removals_by_page ON removals (page);
CREATE INDEX removals_by_time ON removals (restored_at);

CREATE INDEX documents_partial ON documents (site) WHERE is_partial = 1;
