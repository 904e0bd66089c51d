-- Format 1. Times are seconds since 1970; enums are in records.py. PostgreSQL gets it through postgres/spelling.py.

CREATE TABLE sites (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL,                    -- JSON
    is_private INTEGER,                     -- decided once, by the address of the first seed contacted
    true_lastmods REAL NOT NULL DEFAULT 0,  -- fading counts
    false_lastmods REAL NOT NULL DEFAULT 0,
    is_finished INTEGER NOT NULL DEFAULT 0  -- the last run ended by itself, so the next rereads the start pages
);

CREATE TABLE hosts (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,              -- with the port, unless that is the default
    site INTEGER,                           -- set for the hosts of seeds; others belong to a site by their name
    is_typed INTEGER NOT NULL DEFAULT 0,
    is_secure INTEGER,                      -- whether https has given a page; null until any page came
    robots_hash INTEGER,                    -- of the robots.txt that its disallowed pages were judged by
    crawl_delay REAL NOT NULL DEFAULT 0,
    last_request REAL NOT NULL DEFAULT 0,
    rest_until REAL NOT NULL DEFAULT 0,
    rest_reason TEXT,
    failures INTEGER NOT NULL DEFAULT 0     -- in a row
);

-- The queue of one site on one host. A job has lanes of its own, so that it need not work off a site's crawl.
CREATE TABLE lanes (
    id INTEGER PRIMARY KEY,
    host INTEGER NOT NULL,
    site INTEGER NOT NULL,
    job INTEGER NOT NULL,                   -- 0: none
    ready REAL,                             -- when to look at it next; null while it is empty or its host is busy
    hold TEXT,                              -- why it stands still, when users would want to know
    UNIQUE (host, site, job)
);
CREATE INDEX lanes_by_site ON lanes (site);
CREATE INDEX lanes_by_ready ON lanes (ready) WHERE ready IS NOT NULL;

-- Every URL ever seen. Most of them only wait or were skipped, so all that a fetch adds is in other tables.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    host INTEGER NOT NULL,
    hash INTEGER NOT NULL,                  -- of the path; http and https are one page
    is_secure SMALLINT NOT NULL,
    path BLOB NOT NULL,                     -- see url_codec.py
    site INTEGER NOT NULL,                  -- for a URL outside all sites, the site that it was found on
    role SMALLINT NOT NULL,
    outcome SMALLINT NOT NULL,
    first_route SMALLINT NOT NULL,
    routes SMALLINT NOT NULL,
    parent INTEGER,
    depth INTEGER NOT NULL,
    hints SMALLINT NOT NULL,
    found_at INTEGER NOT NULL,
    listed_at TEXT,                         -- the publication date that a feed or news sitemap gave, ISO 8601
    lastmod INTEGER,                        -- the latest that a sitemap or feed gave
    lane INTEGER,
    priority INTEGER,                       -- null: not wanted now; -1: leased or resting before a retry
    listed_by INTEGER NOT NULL DEFAULT 0,   -- a bit for each kind of list that has linked here
    UNIQUE (host, hash)
);
CREATE INDEX pages_in_queue ON pages (lane, priority) WHERE priority >= 0;
CREATE INDEX pages_to_reread ON pages (site) WHERE role > 0;

-- The latest fetch of a page.
CREATE TABLE fetches (
    page INTEGER PRIMARY KEY,
    fetched_at REAL,
    status INTEGER,
    detail TEXT,
    target INTEGER,                         -- of a redirect, alias or copy
    exact_url TEXT,                         -- a redirect asked for this spelling of the same URL
    attempts INTEGER NOT NULL DEFAULT 0,    -- failed ones, since the last answer
    crashes INTEGER NOT NULL DEFAULT 0,     -- leases that died with their process, since the last answer
    retry_at REAL,
    family INTEGER,
    reward INTEGER NOT NULL DEFAULT 0,      -- the credits that its family gets if it proves fruitful
    is_fruitful INTEGER NOT NULL DEFAULT 0,
    drift INTEGER NOT NULL DEFAULT 0,
    newest_page INTEGER,                    -- the highest page id at the last visit of a list
    etag TEXT,
    last_modified TEXT,
    signature INTEGER,                      -- this and the rest describe the response that is stored
    body_hash INTEGER,
    captured_at REAL,
    warc_file TEXT,
    warc_offset INTEGER,
    rendering INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX fetches_unrendered ON fetches (rendering) WHERE rendering > 1;
CREATE INDEX fetches_by_time ON fetches (fetched_at);
CREATE INDEX fetches_with_detail ON fetches (fetched_at) WHERE detail IS NOT NULL;
CREATE INDEX fetches_by_target ON fetches (target) WHERE target IS NOT NULL;
CREATE INDEX fetches_to_retry ON fetches (retry_at) WHERE retry_at IS NOT NULL;
CREATE INDEX fetches_failed ON fetches (page) WHERE attempts > 0;

CREATE TABLE leases (
    id INTEGER PRIMARY KEY AUTOINCREMENT,   -- never reused, so that a stale lease cannot pass for a new one
    page INTEGER NOT NULL UNIQUE,
    priority INTEGER NOT NULL,
    leased_at REAL NOT NULL
);

CREATE TABLE documents (
    page INTEGER PRIMARY KEY,
    site INTEGER NOT NULL,
    is_article INTEGER NOT NULL,
    fingerprint INTEGER NOT NULL,
    heading INTEGER NOT NULL,               -- a hash of the title and date, to find near copies by
    version INTEGER NOT NULL,
    fetched_at REAL NOT NULL,
    changed_at REAL NOT NULL,               -- when it was added, edited or removed
    is_revised INTEGER NOT NULL DEFAULT 0,  -- edited or removed
    moved_from TEXT,                        -- the URL that it was last exported under
    content INTEGER NOT NULL,
    extractor INTEGER NOT NULL,
    directory TEXT,                         -- null unless it counts towards the yields
    date_method TEXT NOT NULL,
    has_authors INTEGER NOT NULL,
    has_text INTEGER NOT NULL,
    published TEXT,
    title TEXT,
    canonical_url TEXT,
    matches TEXT,                           -- JSON; null unless a crawl looked for a term in this version
    details TEXT NOT NULL,                  -- JSON
    text TEXT NOT NULL
);
CREATE INDEX documents_by_fingerprint ON documents (fingerprint, site);
CREATE INDEX documents_by_heading ON documents (heading, site);
CREATE INDEX documents_by_date ON documents (site, published, is_article) WHERE is_article = 1;
CREATE INDEX documents_revised ON documents (changed_at) WHERE is_revised = 1;
CREATE INDEX documents_by_fetch ON documents (site, fetched_at) WHERE directory IS NOT NULL;
CREATE INDEX documents_dates ON documents (page, published);

-- The words of each document, under its page's id. See search_index.py.
CREATE VIRTUAL TABLE search USING fts5 (title, authors, text, comment, content = '', tokenize = 'ascii');

CREATE TABLE yields (
    site INTEGER NOT NULL,
    directory TEXT NOT NULL,
    date_method TEXT NOT NULL,
    pages INTEGER NOT NULL,
    with_authors INTEGER NOT NULL,
    with_text INTEGER NOT NULL,
    PRIMARY KEY (site, directory, date_method)
);

CREATE TABLE notes (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL                     -- JSON
);

CREATE TABLE robots (
    page INTEGER PRIMARY KEY,
    body BLOB NOT NULL
);

-- See policy/traps.py.
CREATE TABLE families (
    id INTEGER PRIMARY KEY,
    host INTEGER NOT NULL,
    name TEXT NOT NULL,
    spent INTEGER NOT NULL DEFAULT 0,
    phrases BLOB,
    UNIQUE (host, name)
);

-- Kept with every change of an outcome, so that no report has to count the pages.
CREATE TABLE tallies (
    site INTEGER NOT NULL,
    outcome INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (site, outcome)
);

-- Earlier versions of articles. The present one is in documents.
CREATE TABLE versions (
    page INTEGER NOT NULL,
    version INTEGER NOT NULL,
    fetched_at REAL NOT NULL,
    published TEXT,
    title TEXT,
    details TEXT NOT NULL,
    text TEXT NOT NULL,
    warc_file TEXT,
    warc_offset INTEGER,
    PRIMARY KEY (page, version)
);

CREATE TABLE links (
    page INTEGER PRIMARY KEY,
    targets BLOB NOT NULL                   -- page ids, as little-endian 32-bit numbers
);

-- When to visit a page again. See policy/revisit.
CREATE TABLE plans (
    page INTEGER PRIMARY KEY,
    visited_at REAL NOT NULL,
    due REAL,
    value REAL,
    importance REAL NOT NULL,
    state BLOB NOT NULL,
    is_budgeted INTEGER NOT NULL,           -- else a rule or a lastmod set the time
    prompt INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX plans_by_due ON plans (is_budgeted, due) WHERE due IS NOT NULL;
CREATE INDEX plans_by_value ON plans (value) WHERE value IS NOT NULL;

-- See policy/rendering.py.
CREATE TABLE render_trials (
    site INTEGER NOT NULL,
    kind TEXT NOT NULL,
    gains INTEGER NOT NULL,
    misses INTEGER NOT NULL,
    PRIMARY KEY (site, kind)
);

-- A search, named by its URL, or a URL list, named by its file.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    picked INTEGER NOT NULL DEFAULT 0,
    state TEXT NOT NULL DEFAULT 'null'      -- JSON
);

CREATE TABLE picks (
    job INTEGER NOT NULL,
    page INTEGER NOT NULL,
    is_done INTEGER NOT NULL DEFAULT 0,     -- this and the rest are a URL list's answer
    matches INTEGER,
    target INTEGER,                         -- of a redirect
    problem TEXT,
    PRIMARY KEY (job, page)
) WITHOUT ROWID;

CREATE TABLE short_links (
    url TEXT PRIMARY KEY,
    target TEXT,                            -- null if it could not be resolved
    problem TEXT,
    tried_at REAL NOT NULL
);
