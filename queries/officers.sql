-- Due diligence: who works or worked at a company, and any conviction of someone of that name.
--   adhoc run queries/officers.sql --corpus fixtures/web --param "company=Pellam & Voss"
SELECT p.person, p.position, p.status, c.charge, c.quote, c.url
FROM person_career p
LEFT JOIN conviction c USING (person)
WHERE p.company = $company
WITHIN 30s;
