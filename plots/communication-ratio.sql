-- Figure: the ranks with the highest communication ratio, against the threshold
-- script ranking
CREATE TEMP TABLE highest AS
SELECT rank, 100 * communication_ratio AS ratio, 100 * value AS line FROM totals, summary
WHERE key = 'communication_threshold' AND communication_ratio > 0 AND coalesce(rank = :rank, :rank IS NULL)
ORDER BY ratio DESC, rank LIMIT coalesce(:top, 10);

-- rows bars
SELECT ratio, iif(ratio >= line, 1, 4) FROM highest;

-- list names
SELECT 'rank ' || rank FROM highest;

-- values
SELECT 'communication ratio' AS caption, line, 0.28 + 0.05 * count(*) AS aspect FROM highest;
