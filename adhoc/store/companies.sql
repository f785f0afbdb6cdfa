-- An entity has one name in all views, so the names can be joined as text.
CREATE VIEW companies AS
WITH names AS (
  SELECT company FROM adhoc_facts_company_employees_number
  UNION SELECT company FROM adhoc_facts_company_location
  UNION SELECT company FROM adhoc_facts_company_founded
  UNION SELECT company FROM adhoc_facts_company_ticker
), whole_counts AS (
  -- A count may be a site's or a team's without saying so, and a part is smaller than the whole.
  SELECT *, employees >= max(employees) OVER (PARTITION BY company) / 4 AS is_large
  FROM adhoc_facts_company_employees_number WHERE unit IS NULL AND location IS NULL
), head_counts AS (
  SELECT company, count(DISTINCT employees) - 1 AS rivals,
    arg_max({'value': employees, 'url': url},
            (is_large, coalesce(year(as_of), 0), employees, -fact_id)) AS best
  FROM whole_counts GROUP BY company
), seats AS (
  -- "Munich" and "Munich, Germany" are no rivals, nor are "Munich" and "Germany".
  SELECT company,
    greatest(count(DISTINCT lower(city)), count(DISTINCT state), count(DISTINCT country), 1) - 1 AS rivals,
    arg_max({'value': location, 'url': url},
            (city IS NOT NULL,
             -- An undated "is based in" speaks of today, where "moved in 1922" does not.
             as_of IS NULL AND regexp_matches(
               quote, '(?i)(^|\b(is|are|has)\b.*\b)(headquarter|head office|based\b)'),
             regexp_matches(quote, '(?i)\b(headquarter|head office|based\b)'),
             coalesce(as_of, DATE '0001-01-01'), sources, confidence, -fact_id)) AS best
  FROM adhoc_facts_company_location WHERE location_type = 'headquarters' GROUP BY company
), foundings AS (
  SELECT company, count(*) - 1 AS rivals,
    arg_max({'value': year, 'url': url}, (sources, confidence, -fact_id)) AS best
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
