-- Completed deals, newest first, each with the buyer as it is today.
--   adhoc run queries/buyers.sql --corpus fixtures/web
SELECT a.acquirer, a.acquired, year(a.date) AS year, a.price_text AS price,
       c.headquarters, c.employees, year(c.employees_as_of) AS counted_in, c.ceo, a.url
FROM acquisition a
LEFT JOIN companies c ON c.company = a.acquirer
WHERE a.status = 'completed'
ORDER BY a.date DESC NULLS LAST
WITHIN 60s;
