-- For cron: only the deals, and changes of status, that no earlier run has reported.
--   adhoc run queries/weekly.sql --corpus fixtures/web --param since=2024-01-01 --new --format csv
SELECT acquirer, acquired, status
FROM acquisition
WHERE published >= $since
  -- A new page may retell an old deal.
  AND (date IS NULL OR year(date) >= year($since) - 1 OR status = 'cancelled')
WITHIN 1m;
