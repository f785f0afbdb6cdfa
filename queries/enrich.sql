-- Fills in a list of companies, then explains each blank.
--   adhoc run queries/enrich.sql --corpus fixtures/web
SELECT t.name, c.employees, c.headquarters, c.founded
FROM 'queries/targets.csv' t
LEFT JOIN companies c ON c.company = t.name
WITHIN 30s;

SELECT name, relation, status, matched, candidates
FROM coverage
WHERE run_id = (SELECT max(run_id) FROM runs) AND status <> 'found';
