-- The evidence about names, and the entities derived from it. A stem is the digest of a name's type
-- and stem: names with different stems bear on each other only through adhoc_name_links.

CREATE TABLE adhoc_name_uses (
  id BIGINT NOT NULL, stem BIGINT NOT NULL, type VARCHAR NOT NULL, spelling VARCHAR NOT NULL,
  relation VARCHAR NOT NULL, url VARCHAR NOT NULL, corpus VARCHAR,
  trait BIGINT,  -- see NameUse; for a use with none, the digest of all but its page
  party VARCHAR, party_stem BIGINT, seat VARCHAR
);
CREATE TABLE adhoc_name_links (
  id BIGINT NOT NULL, stem BIGINT NOT NULL, other_stem BIGINT NOT NULL, type VARCHAR NOT NULL,
  name VARCHAR NOT NULL, other VARCHAR NOT NULL, kind VARCHAR NOT NULL, quote VARCHAR NOT NULL,
  url VARCHAR NOT NULL, corpus VARCHAR, year INTEGER,
  relation VARCHAR -- of the facts that it comes from; NULL if a page or a register states it
);

CREATE TABLE adhoc_spellings (
  stem BIGINT NOT NULL, type VARCHAR NOT NULL, spelling VARCHAR NOT NULL, key VARCHAR NOT NULL,
  entity BIGINT NOT NULL, shown VARCHAR NOT NULL, kind VARCHAR, url VARCHAR, quote VARCHAR,
  contested BOOLEAN NOT NULL,
  short_stem BIGINT, -- of the name without its last word, if users may leave that out
  local BOOLEAN NOT NULL -- only local corpora give the name, or its link
);
-- The spelling keys (exact) and name keys that are not their entity's key.
CREATE TABLE adhoc_moves (
  stem BIGINT NOT NULL, type VARCHAR NOT NULL, exact BOOLEAN NOT NULL, source VARCHAR NOT NULL,
  key VARCHAR NOT NULL
);
-- The companies that users asked for by a name that no source gives, once for each stem it may have.
CREATE TABLE adhoc_asked (stem BIGINT NOT NULL, name VARCHAR NOT NULL, key VARCHAR);

CREATE VIEW adhoc_names_view AS
SELECT s.shown AS entity, s.spelling AS name, s.type, coalesce(s.kind, 'spelling') AS kind,
  coalesce(s.url, u.url) AS url, s.quote
FROM adhoc_spellings s
LEFT JOIN (SELECT type, spelling, min(url) AS url FROM adhoc_name_uses GROUP BY ALL) u USING (type, spelling)
WHERE NOT s.contested AND s.type <> 'place';
