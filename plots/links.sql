-- Figure: bandwidth between ranks, or bytes where no time is known
CREATE TEMP TABLE ends AS
SELECT rank, count(*) OVER () AS lines,
       (row_number() OVER (ORDER BY rank) - 1) * min(count(*) OVER (), 256) / count(*) OVER () AS band
FROM (SELECT src AS rank FROM links UNION SELECT dst FROM links);

-- Links that carried almost nothing have no meaningful bandwidth.
CREATE TEMP TABLE pairs AS
SELECT s.band AS y, d.band AS x, slow, timed, iif(timed, bandwidth_gbs, bytes / 1e6) AS value
FROM links JOIN ends s ON s.rank = src JOIN ends d ON d.rank = dst,
     (SELECT count(bandwidth_gbs) > 0 AS timed, max(bytes) AS most FROM links WHERE src <> dst)
WHERE src <> dst AND (NOT timed OR (bandwidth_gbs IS NOT NULL AND (slow OR bytes >= most / 1000)));

-- grid cells
SELECT x, NULL, y, value, iif(timed, -value, value) FROM pairs;

-- rows slow
SELECT DISTINCT x, y FROM pairs WHERE slow LIMIT 1000;

-- ticks x
SELECT band, min(rank) FROM ends WHERE band % ((min(lines, 256) + 7) / 8) = 0 GROUP BY band;

-- ticks y
SELECT band, min(rank) FROM ends WHERE band % ((min(lines, 256) + 7) / 8) = 0 GROUP BY band;

-- values
SELECT max(timed) AS timed, max(value) AS most, max(slow) AS any_slow, 0.8 AS aspect,
       (SELECT max(band) + 1 FROM ends) AS bands FROM pairs;
