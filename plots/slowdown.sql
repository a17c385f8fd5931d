-- Figure: each rank's slowdown, with its 95% interval and class
CREATE TEMP TABLE classes AS
SELECT column1 AS number, column2 AS class FROM (VALUES (1, 'healthy'), (2, 'slow-input'), (3, 'slow-compute'),
    (5, 'more-work'), (7, 'slow-host'), (8, 'slow-link'), (0, 'undetermined'));

-- Of neighbours that share a place and a class, the slowest shows.
-- rows ranks
SELECT number, band, max(slowdown), coalesce(slowdown_low, slowdown), coalesce(slowdown_high, slowdown)
FROM ranks JOIN rank_lines USING (rank) JOIN classes USING (class) WHERE slowdown IS NOT NULL
GROUP BY band, number;

-- list numbers
SELECT number FROM classes WHERE class IN (SELECT class FROM ranks WHERE slowdown IS NOT NULL);

-- list names
SELECT class FROM classes WHERE class IN (SELECT class FROM ranks WHERE slowdown IS NOT NULL);

-- ticks x
SELECT * FROM rank_ticks;

-- values
SELECT min(count(*), 256) AS bands, 1 + (SELECT value FROM summary WHERE key = 'min_slowdown') AS least
FROM ranks;
