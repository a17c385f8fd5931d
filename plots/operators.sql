-- Figure: the operator types that take most time
-- script ranking
CREATE TEMP TABLE types AS
SELECT op_type, 100 * sum(total_us) / sum(sum(total_us)) OVER () AS share FROM operator_times
WHERE coalesce(rank = :rank, :rank IS NULL) AND coalesce(iteration = :iteration, :iteration IS NULL)
  AND coalesce(model = :model, :model IS NULL)
GROUP BY op_type ORDER BY share DESC, op_type LIMIT coalesce(:top, 10);

-- rows bars
SELECT share, 1 FROM types;

-- list names
SELECT op_type FROM types;

-- values
SELECT 'share of operator time' AS caption, NULL AS line, 0.22 + 0.05 * count(*) AS aspect FROM types;
