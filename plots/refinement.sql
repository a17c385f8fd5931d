-- Figure: the clusters on each level of the refinement, and what became of them
-- Each cluster lies under its parent, and is as wide as its share of the time.
CREATE TEMP TABLE nodes AS
WITH RECURSIVE paths(level, cluster, path) AS (
    SELECT level, cluster, printf('%d%020d', cluster = 0, 1e18 - total_us) FROM refinement
    WHERE parent IS NULL
    UNION ALL
    SELECT r.level, r.cluster, p.path || printf('%d%020d', r.cluster = 0, 1e18 - r.total_us)
    FROM paths p JOIN refinement r ON r.level = p.level - 1 AND r.parent = p.cluster)
SELECT level, cluster, parent, score, 100 * total_us / sum(total_us) OVER (PARTITION BY level) AS width,
       100 * (sum(total_us) OVER (PARTITION BY level ORDER BY path, cluster) - total_us / 2)
           / sum(total_us) OVER (PARTITION BY level) AS middle
FROM refinement JOIN paths USING (level, cluster);

-- rows nodes
SELECT middle, level, width, score, cluster FROM nodes WHERE width >= 0.05 ORDER BY width DESC LIMIT 1500;

-- rows edges
SELECT a.middle, a.level, b.middle - a.middle
FROM nodes a JOIN nodes b ON b.level = a.level + 1 AND b.cluster = a.parent WHERE a.width >= 0.5;

-- ticks y
SELECT DISTINCT level, printf('%s%.2g (%.2f)', iif(chosen, '* ', ''), eps, level_score) FROM refinement;

-- values
SELECT max(level) AS levels, 0.7 AS aspect FROM refinement;
