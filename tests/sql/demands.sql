-- Each statement is followed by what it demands, given the facts in conftest.py.
-- `*` is an open search, `column=Name` a name, and `column<[..]` what a name query gives now.

FROM acquisition;
-- acquisition(*)

FROM acquisition WHERE acquirer = 'Acme' AND status = 'completed';
-- acquisition(acquirer=Acme)

FROM acquisition WHERE acquirer IN ('A', 'B''s', '100%', 'D', NULL, ' E ');
-- acquisition(acquirer=A, acquirer=B's, acquirer=100%, acquirer=D, acquirer=E)

FROM acquisition WHERE 'X' IN (acquirer, acquired);
-- acquisition(acquirer=X, acquired=X)

FROM acquisition WHERE acquirer = $name OR acquired IN $names;
-- acquisition(acquirer=Acme, acquired=P, acquired=Q)

FROM acquisition WHERE acquirer = 'X' OR price > 1;
-- acquisition(*, acquirer=X)

FROM acquisition WHERE acquirer <> 'X' AND acquired NOT IN ('Y') AND acquirer LIKE 'Z%' AND lower(acquired) = 'w';
-- acquisition(*)

SELECT acquirer AS buyer, count(*) FROM acquisition GROUP BY 1 HAVING buyer = 'X';
-- acquisition(acquirer=X)

SELECT acquirer, max(acquired) AS acquired FROM acquisition GROUP BY 1 HAVING acquired = 'X';
-- acquisition(*)

FROM company_product WHERE product = 'Kettle';
-- company_product(product=Kettle)

FROM person_career WHERE position = 'CEO';
-- person_career(*)

FROM acquisition WHERE about('heat pumps') AND NOT about('oil') AND about($name);
-- acquisition(*, about heat pumps, about Acme)

FROM acquisition WHERE about('heat') OR about('oil');
-- acquisition(*)

FROM acquisition WHERE published BETWEEN '2024-04-01' AND DATE '2024-12-31' - 1 AND '2024-05-01' <= published;
-- acquisition(*, from 2024-05-01, to 2024-12-30)

FROM acquisition WHERE year(published) = 2023;
-- acquisition(*, from 2023-01-01, to 2023-12-31)

FROM acquisition WHERE date BETWEEN '2024-04-01' AND '2024-12-31';
-- acquisition(*, from 2023-04-01)

FROM acquisition WHERE published > '2024-01-01' OR published IS NULL;
-- acquisition(*)

FROM acquisition a JOIN company_product p ON p.company = a.acquirer WHERE a.status = 'completed';
-- acquisition(*, acquirer<[Arvel AG])
-- company_product(*, company<[Arvel AG])

FROM acquisition a, company_product p, company_founded f WHERE p.company = a.acquired AND f.company = a.acquired;
-- acquisition(*, acquired<[Arvel AG], acquired<[Borun])
-- company_product(*, company<[Arvel AG, Borun, Cask], company<[Borun])
-- company_founded(*, company<[Arvel AG, Borun, Cask], company<[Arvel AG])

FROM company_founded JOIN company_product USING (company) WHERE company = 'X';
-- company_founded(company=X)
-- company_product(company=X)

FROM acquisition a JOIN company_product p ON p.company = a.acquired WHERE a.acquirer = 'arvel';
-- acquisition(acquirer=arvel)
-- company_product(company<[Borun])

FROM acquisition a JOIN company_product p ON p.company = a.acquirer WHERE about(a, 'heat');
-- acquisition(*, about heat)
-- company_product(company<[Arvel AG])

FROM company_product p RIGHT JOIN acquisition a ON p.company = a.acquired AND a.acquirer = 'Arvel Energy';
-- company_product(company<[Arvel AG, Borun, Cask])
-- acquisition(*)

FROM company_product FULL JOIN company_founded USING (company);
-- company_product(*)
-- company_founded(*)

FROM targets t JOIN acquisition a ON a.acquirer = t.name LEFT JOIN company_product p ON p.company = a.acquired WHERE t.sector = 'tools';
-- acquisition(acquirer<[ARVEL] once)
-- company_product(company<[Borun])

FROM targets t JOIN acquisition a ON t.name IN (a.acquirer, a.acquired);
-- acquisition(acquirer<[ARVEL, Nobody] once, acquired<[ARVEL, Nobody] once)

FROM (VALUES ('A', 1), ('B', 2)) v(name, n) JOIN company_founded ON company = name WHERE n = 2;
-- company_founded(company<[B] once)

FROM acquisition LEFT JOIN targets ON name = acquirer;
-- acquisition(*)

FROM acquisition WHERE acquirer IN (SELECT name FROM targets) AND NOT EXISTS (FROM company_product WHERE company = acquired);
-- acquisition(acquirer<[ARVEL, Nobody] once)
-- company_product(company<[Borun])

FROM acquisition WHERE EXISTS (FROM targets WHERE name = acquired AND sector = 'food');
-- acquisition(acquired<[Nobody] once)

FROM targets WHERE name NOT IN (SELECT acquirer FROM acquisition);
-- acquisition(acquirer<[ARVEL, Nobody] once)

SELECT (SELECT min(year) FROM company_founded WHERE company = name) FROM targets;
-- company_founded(company<[ARVEL, Nobody] once)

WITH deals AS (SELECT acquirer AS buyer, * FROM acquisition) FROM deals WHERE buyer = 'X' AND about('oil') UNION FROM deals WHERE acquired = 'Y';
-- acquisition(acquirer=X, about oil)
-- acquisition(acquired=Y)

WITH acquisition AS (SELECT 'a' AS acquirer) FROM acquisition WHERE acquirer = 'X';

FROM (FROM acquisition ORDER BY price LIMIT 2) WHERE acquirer = 'X';
-- acquisition(*)

FROM (FROM acquisition QUALIFY row_number() OVER (PARTITION BY acquirer) = 1) WHERE acquirer = 'X' AND acquired = 'Y';
-- acquisition(acquirer=X)

WITH RECURSIVE owned AS (SELECT acquired FROM acquisition WHERE acquirer = 'd''orly' UNION SELECT a.acquired FROM acquisition a JOIN owned o ON a.acquirer = o.acquired) FROM owned;
-- acquisition(acquirer=d'orly)
-- acquisition(acquirer<[Arvel AG, Borun])

WITH c AS (FROM companies) SELECT name, founded, employees_url FROM targets LEFT JOIN c ON company = name;
-- company_employees_number(company<[ARVEL, Nobody] once)
-- company_founded(company<[ARVEL, Nobody] once)

SELECT founded FROM companies WHERE headquarters = 'Oslo';
-- company_founded(company<[])
-- company_location(location=Oslo)

SELECT ceo, revenue_year FROM companies WHERE company = 'X';
-- company_revenue(company=X)
-- person_career(company=X)

CREATE TABLE deals AS FROM acquisition WHERE acquirer = 'X';
-- acquisition(acquirer=X)

INSERT INTO targets SELECT acquirer, acquired FROM acquisition WHERE acquirer = 'X';
-- acquisition(acquirer=X)

UPDATE targets SET sector = product FROM company_product WHERE company = name;
-- company_product(company<[ARVEL, Nobody] once)

COPY (FROM acquisition WHERE acquirer = 'X') TO 'deals.csv' (HEADER);
-- acquisition(acquirer=X)

COPY acquisition TO 'deals.csv';
-- acquisition(*)

PIVOT (FROM acquisition WHERE acquirer = 'X') ON status USING count(*) GROUP BY acquired;
-- acquisition(acquirer=X)

CREATE VIEW deals AS FROM acquisition WHERE acquirer = 'X';

DESCRIBE acquisition;
