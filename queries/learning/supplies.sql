-- Who supplies whom, learned from five pairs.
--   adhoc run queries/learning/supplies.sql --corpus fixtures/trade --db :memory:
LEARN RELATION supplies (supplier company, customer company)
FROM 'queries/learning/seeds.csv' ITERATIONS 3 WITHIN 1m;

FROM patterns;

SELECT supplier, customer, seed, quote FROM supplies WHERE customer = 'Orlenne Aircraft' WITHIN 10s;
