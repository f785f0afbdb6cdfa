-- Deals above a price. The summary counts those that were left out for having none.
--   adhoc run queries/large_deals.sql --corpus fixtures/web --param least=200000000
SELECT acquirer, acquired, status, price_text
FROM acquisition
WHERE price > $least AND currency = 'USD'
ORDER BY price DESC
WITHIN 30s;
