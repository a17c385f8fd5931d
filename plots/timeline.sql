-- Figure: the bursts of each rank over time, coloured by cluster
-- script sequences
-- with threads
CREATE TEMP VIEW timed AS
SELECT begin_ns - offset AS begin_ns, end_ns - offset AS end_ns, band, shade, duration_ns
FROM chosen_bursts b CROSS JOIN lines l ON l.rank = b.rank AND l.thread = b.thread;

CREATE TEMP TABLE extent AS
SELECT min(begin_ns) AS first, max(end_ns) - min(begin_ns) + 1.0 AS width FROM timed;

-- grid cells
SELECT CAST((begin_ns - first) / width * 800 AS INT), CAST((end_ns - first) / width * 800 AS INT),
       band, shade, duration_ns
FROM extent, timed;

-- values
SELECT 0 AS x_first, width / 1e3 AS x_extent, 1 AS is_time FROM extent;
