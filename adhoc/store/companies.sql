-- An entity has one name in all views, so the names can be joined as text.
CREATE VIEW companies AS
WITH names AS (
  SELECT company FROM adhoc_facts_company_employees_number
  UNION SELECT company FROM adhoc_facts_company_location
  UNION SELECT company FROM adhoc_facts_company_founded
  UNION SELECT company FROM adhoc_facts_company_ticker
), corrected AS (
  SELECT fact_id FROM adhoc_mentions
  WHERE mention_id IN (SELECT try_cast(fact_id AS BIGINT) FROM corrections)
), mentions AS NOT MATERIALIZED (
  SELECT fact_id, relation, fields, url, quote, published, confidence,
    CAST(fields ->> 'as_of' AS DATE) AS stated,
    CASE WHEN year(stated) = year(published) THEN published ELSE stated END AS day,
    DATE '1970-01-01' + CAST(epoch(seen) // 86400 AS INTEGER) AS read_on,
    coalesce(published, read_on) AS written,
    -- An undated page in the present tense beats old pages, and loses to those of the last years.
    CASE WHEN published IS NULL THEN read_on - 3 * 365 END AS lately,
    fact_id IN (FROM corrected) AS is_corrected
  FROM adhoc_mentions
), whole_counts AS (
  SELECT company, employees, fact_id, m.url, is_corrected, written,
    regexp_matches(m.quote, '\b(is|are|has|have|employs)\b')
      OR NOT regexp_matches(m.quote, '\b(was|were|had|employed|grew|from [0-9,]+ to)\b') AS is_present,
    coalesce(CASE WHEN is_corrected THEN as_of ELSE day END, CASE WHEN is_present THEN lately END) AS held
  FROM adhoc_facts_company_employees_number JOIN mentions m USING (fact_id)
  WHERE relation = 'company_employees_number' AND location IS NULL
    AND (unit IS NULL OR regexp_full_match(unit, '(?i)full.time( \w+)?'))
    -- The extractor often misses that a count is a part's.
    AND (is_corrected OR regexp_matches(m.quote, '\b(of wh(om|ich)|including|worldwide|globally|total)\b')
      OR NOT regexp_matches(m.quote, '(?i)\b(campus|concentration|contingent)\b'
        || '|\b(its|our|at the|this) (\S+ ){0,3}(plant|factory|site|facility|division|organization|unit)\b'))
), recent_counts AS (
  -- A count may be a site's or a team's without saying so, and a part is smaller than the whole.
  SELECT *, employees >= max(employees) OVER (PARTITION BY company) / 4 AS is_large
  FROM whole_counts WHERE is_corrected OR year(held) > year(written) - 10
), head_counts AS (
  SELECT company, count(DISTINCT employees) - 1 AS rivals,
    arg_max({'value': employees, 'url': url},
            (is_large, coalesce(year(held), 0), employees, -fact_id, url)) AS best
  FROM recent_counts GROUP BY company
), seat_phrases AS (
  -- A sentence may name several seats. This one's word is the last before the place, else the first.
  SELECT company, location, city, state, country, sources, fact_id, as_of, m.url, m.confidence,
    m.quote, is_corrected, day, lately, read_on, m.published,
    regexp_matches(m.quote, '^(In [^,]{4,20}, )?([Tt]he (company|firm|group)|[Ii]ts?|We|Our|Headq\w+|Based)\b')
      OR contains(lower(m.quote[:40]), lower(regexp_extract(fields ->> 'company', '^(?:The )?(\w*)', 1)))
      AS is_subject,
    '\b(?:headquarter|(?:head|home|main|executive|corporate|principal) office|based\b|hq\b)' AS seat,
    split_part(m.quote, fields ->> 'location', 1) AS before_place,
    CASE WHEN regexp_matches(before_place, '(?i)' || seat)
      THEN regexp_extract(before_place, '(?is)^(.*)' || seat, 1)
      ELSE regexp_extract(m.quote, '(?is)^(.*?)' || seat, 1) END AS before_seat
  FROM adhoc_facts_company_location JOIN mentions m USING (fact_id)
  WHERE relation = 'company_location' AND location_type = 'headquarters'
    AND (fields ->> 'location_type' = 'headquarters' OR is_corrected)
), seat_mentions AS (
  SELECT *, regexp_matches(quote, '(?i)' || seat) AS is_called,
    -- What is said in passing is more often out of date, or misread.
    CASE WHEN is_corrected THEN as_of
      WHEN NOT is_subject THEN coalesce(day - 3 * 365, read_on - 10 * 365)
      WHEN is_called AND regexp_matches(before_seat, '^$|, $|\b(is|are|has|have|maintains)\b')
      THEN greatest(day, published, lately) ELSE coalesce(day, read_on - 10 * 365) END AS held,
    regexp_matches(before_seat, '(?i)\b(was|were|had|former(ly)?|previously|originally|then)\W(\w+ )?$')
      OR regexp_matches(before_place, '\b(moved|moving|relocat\w+)\b.*\bfrom $') AS is_former,
    regexp_matches(before_seat, '(?i)\b(europe\w*|asia\w*|pacific|africa\w*|america\w*|canad\w+'
      || '|u\.?[sk]\.?|eu|emea|apac|region\w*|\w+west|division\w*) $')
      OR regexp_matches(quote[length(before_seat) + 1:],
        '^headquarters (of|for) [^,.]{0,40}\b(division|operations|region|subsidiary)\b') AS is_regional
  FROM seat_phrases
), seats AS (
  -- "Munich" and "Munich, Germany" are no rivals, nor are "Munich" and "Germany".
  SELECT company,
    greatest(count(DISTINCT lower(city)), count(DISTINCT state), count(DISTINCT country), 1) - 1 AS rivals,
    arg_max({'value': location, 'url': url},
            (is_corrected, is_called, city IS NOT NULL, held, sources, confidence, -fact_id, url)) AS best
  FROM seat_mentions
  WHERE is_corrected OR NOT is_former AND NOT is_regional
    AND (confidence >= 0.9 OR is_called AND is_subject)
    AND (is_called OR NOT regexp_matches(quote, '\b(offices?|cent(er|re)|plant|presence|launched)\b'))
  GROUP BY company
), foundings AS (
  -- A firm is often incorporated, or formed anew by a merger, long after it was founded.
  SELECT company, count(*) - 1 AS rivals,
    arg_max({'value': year, 'url': url},
            (regexp_matches(quote, '(?i)founded|established'), sources, confidence, -fact_id)) AS best
  FROM adhoc_facts_company_founded GROUP BY company
), tickers AS (
  SELECT company, count(*) - 1 AS rivals,
    arg_max({'value': ticker, 'url': url}, (sources, confidence, -fact_id)) AS best
  FROM adhoc_facts_company_ticker GROUP BY company
)
SELECT company,
  e.best.value AS employees, e.best.url AS employees_url, coalesce(e.rivals, 0) AS employees_rivals,
  h.best.value AS headquarters, h.best.url AS headquarters_url, coalesce(h.rivals, 0) AS headquarters_rivals,
  f.best.value AS founded, f.best.url AS founded_url, coalesce(f.rivals, 0) AS founded_rivals,
  t.best.value AS ticker, t.best.url AS ticker_url, coalesce(t.rivals, 0) AS ticker_rivals
FROM names
LEFT JOIN head_counts e USING (company)
LEFT JOIN seats h USING (company)
LEFT JOIN foundings f USING (company)
LEFT JOIN tickers t USING (company);
