-- What format 1 has on PostgreSQL beyond ../schema.sql. None of it is part of the collection.

-- SQLite's indexes end in the row's id by themselves.
DROP INDEX pages_in_queue, documents_by_heading;
CREATE INDEX pages_in_queue ON pages (lane, priority, id) WHERE priority >= 0;
CREATE INDEX documents_by_heading ON documents (heading, site, page);

-- A search's URL may be longer than a B-tree can index.
ALTER TABLE jobs DROP CONSTRAINT jobs_name_key;
CREATE UNIQUE INDEX jobs_by_name ON jobs (md5(name));

CREATE TABLE caches (age BIGINT NOT NULL);
INSERT INTO caches VALUES (0);

CREATE TABLE workers (
    id BIGINT PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    name TEXT NOT NULL,                     -- its machine and process
    run TEXT NOT NULL,                      -- the same for all that were given the same spider and arguments
    job BIGINT NOT NULL DEFAULT 0,
    lead SMALLINT NOT NULL DEFAULT 0,
    expires DOUBLE PRECISION NOT NULL,
    commits BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX workers_by_job ON workers (job);

-- A host's lease. The worker that holds a host has all leases on its pages.
ALTER TABLE hosts ADD worker BIGINT, ADD is_held SMALLINT NOT NULL DEFAULT 0;
CREATE INDEX hosts_held ON hosts (worker) WHERE is_held = 1;

CREATE TABLE runs (
    run TEXT NOT NULL DEFAULT current_setting('article_crawl.run'),
    site BIGINT NOT NULL,
    is_rereading SMALLINT NOT NULL,
    PRIMARY KEY (run, site)
);
CREATE VIEW run_sites AS SELECT site, is_rereading FROM runs WHERE run = current_setting('article_crawl.run');
