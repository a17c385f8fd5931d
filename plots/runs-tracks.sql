-- Figure: an experiment's clusters, tracked from run to run
-- script trends
CREATE TEMP TABLE members AS
SELECT * FROM main.tracks WHERE series = coalesce(
    (SELECT series FROM runs WHERE series IN (SELECT series FROM main.tracks)), (SELECT series FROM main.tracks));
DELETE FROM members
WHERE track NOT IN (SELECT track FROM members GROUP BY track HAVING count(*) > 1 ORDER BY track LIMIT 8);

CREATE TEMP TABLE axes AS SELECT count(DISTINCT ranks) > 1 AS by_ranks, count(ipc) > 0 AS counted FROM members;

-- rows lines
SELECT dense_rank() OVER (ORDER BY track), iif(by_ranks, ranks, run) AS x, avg(iif(counted, ipc, total_us / bursts / 1e3))
FROM members, axes GROUP BY track, x ORDER BY track, x;

-- list series
SELECT printf('%d (%.0f%%)', track, 100 * avg(share)) FROM members GROUP BY track;

-- ticks x
SELECT DISTINCT ranks, ranks FROM members, axes WHERE by_ranks;

-- values
SELECT iif(by_ranks, 'ranks', 'run') AS x_name, iif(counted, 'instructions per cycle', 'mean burst (ms)') AS y_name,
       NULL AS ideal_from, 'track (time)' AS key_name FROM axes;
