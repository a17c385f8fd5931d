-- Figure: AI Core utilisation over time
-- script lines
CREATE TEMP TABLE samples AS
SELECT core AS name, time_ns, utilization_percent AS value, rank FROM utilization
WHERE rank = coalesce(:rank, (SELECT min(rank) FROM utilization));
DELETE FROM samples WHERE name <> 'Average' AND 'Average' IN (SELECT name FROM samples)
    AND (SELECT count(DISTINCT name) FROM samples) > 6;

-- values
SELECT 'AI Core utilisation (%), rank ' || min(rank) AS y_name FROM samples;

-- with samples
