-- Due diligence: who works or worked at a company, and their convictions.
--   adhoc run queries/officers.sql --corpus fixtures/web --param "company=Pellam & Voss"
SELECT p.person, p.position, p.status, c.charge, c.quote, c.url
FROM person_career p
-- about() keeps namesakes out, and with them any conviction whose page does not name the company.
LEFT JOIN conviction c ON c.person = p.person AND about(c, $company)
WHERE p.company = $company
WITHIN 30s;
