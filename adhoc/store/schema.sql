-- Format 2. What starts with adhoc_ is internal; the rest is the user's to read.

CREATE TABLE adhoc_meta (name VARCHAR NOT NULL, value VARCHAR NOT NULL);
CREATE TABLE adhoc_relations (name VARCHAR NOT NULL, definition VARCHAR NOT NULL, builtin BOOLEAN NOT NULL);

-- Ids are never used twice, so an id that a user noted never comes to mean another fact.
CREATE SEQUENCE adhoc_mention_ids;
CREATE SEQUENCE adhoc_run_ids;

CREATE TABLE adhoc_mentions (
  mention_id BIGINT NOT NULL, relation VARCHAR NOT NULL, fields JSON NOT NULL, confidence DOUBLE,
  quote VARCHAR, url VARCHAR, page_url VARCHAR, published DATE, story BIGINT, seen TIMESTAMPTZ,
  patterns VARCHAR[], held_on DATE,
  present BOOLEAN DEFAULT false, stated BOOLEAN DEFAULT false,
  added BOOLEAN DEFAULT false, superseded BOOLEAN DEFAULT false,
  stems VARCHAR[], corpus VARCHAR, run_id BIGINT, found_after DOUBLE,
  sentence VARCHAR,  -- the one that was read, if the quote holds more
  version BIGINT,    -- of the page
  reader BIGINT,     -- the extractor's version and the relation's questions
  fact_id BIGINT,
  -- Digests, which DuckDB searches far quicker than text. See Digests in mentions.py.
  fact_keys BIGINT, rivals BIGINT,
  own_keys BIGINT, claim BIGINT, content BIGINT, page BIGINT, wording BIGINT, entities BIGINT[]
);
CREATE TABLE adhoc_respellings (spelling VARCHAR NOT NULL, former VARCHAR NOT NULL);
CREATE TABLE adhoc_readings (reader BIGINT NOT NULL, digest BIGINT NOT NULL, findings VARCHAR NOT NULL);
CREATE TABLE adhoc_scans (corpus VARCHAR NOT NULL, shard BIGINT NOT NULL, relation VARCHAR NOT NULL, state VARCHAR NOT NULL);
CREATE TABLE adhoc_returned (statement BIGINT NOT NULL, row_hash BIGINT NOT NULL);
CREATE TABLE adhoc_refused (table_name VARCHAR, content JSON, reason VARCHAR);

CREATE TABLE aliases (alias VARCHAR NOT NULL, name VARCHAR NOT NULL);
CREATE TABLE rejected (fact_id BIGINT NOT NULL);
CREATE TABLE corrections (fact_id BIGINT NOT NULL, column_name VARCHAR NOT NULL, value VARCHAR);
CREATE TABLE adhoc_additions (relation VARCHAR NOT NULL, fields JSON NOT NULL, url VARCHAR, quote VARCHAR);
CREATE TABLE patterns (
  relation VARCHAR NOT NULL, pattern VARCHAR NOT NULL, score DOUBLE, pairs BIGINT,
  iteration INTEGER -- in which it was learned; NULL for the user's own
);

CREATE TABLE runs (
  run_id BIGINT NOT NULL, statement VARCHAR, started TIMESTAMPTZ, seconds DOUBLE, stop_reason VARCHAR,
  pages_seen BIGINT, pages_read BIGINT, new_facts BIGINT
);
CREATE TABLE pages (
  url VARCHAR NOT NULL, status VARCHAR, error VARCHAR, run_id BIGINT, fetched TIMESTAMPTZ,
  title VARCHAR, published DATE, text VARCHAR, etag VARCHAR, last_modified VARCHAR,
  id VARCHAR, corpus VARCHAR, canonical_url VARCHAR, structure VARCHAR
);
CREATE TABLE searches (
  run_id BIGINT, backend VARCHAR, relation VARCHAR, query VARCHAR, status VARCHAR, error VARCHAR,
  cursor VARCHAR, urls VARCHAR[]
);
CREATE TABLE unreadable (url VARCHAR, reason VARCHAR, corpus VARCHAR, shard BIGINT);
CREATE TABLE coverage (
  run_id BIGINT, relation VARCHAR, name VARCHAR, status VARCHAR, matched VARCHAR, candidates VARCHAR[]
);
