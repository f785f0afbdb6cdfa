-- The deals whose target is in a sector, each with its latest status.
--   adhoc run queries/sector.sql --corpus fixtures/web --param topic=software
SELECT acquirer, acquired, status, date_text, price_text, url
FROM acquisition a
WHERE about(a, $topic)
WITHIN 30s;
