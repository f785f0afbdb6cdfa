-- The thesis's question: who buys companies, what do the buyers sell, and how big are they?
-- It keeps deals of any status and head counts of any year; buyers.sql keeps only what holds.
--   adhoc run queries/join.sql --corpus fixtures/web
SELECT a.acquirer, a.acquired, p.product, e.employees, a.url
FROM acquisition a
JOIN company_product p ON p.company = a.acquirer
JOIN company_employees_number e ON e.company = a.acquirer
WITHIN 60s;
