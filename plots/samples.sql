-- The six series with the largest values.
CREATE TEMP TABLE kept AS SELECT name FROM samples GROUP BY name ORDER BY sum(value) DESC, name LIMIT 6;

CREATE TEMP TABLE binned AS
SELECT kept.rowid AS series, (time_ns - (SELECT min(time_ns) FROM samples)) / 1e3 AS time, value,
       ntile(300) OVER (PARTITION BY name ORDER BY time_ns) AS bin
FROM samples JOIN kept USING (name);

-- Each bin keeps its lowest and its highest sample.
-- rows lines
SELECT series, time, max(value) FROM binned GROUP BY series, bin
UNION
SELECT series, time, min(value) FROM binned GROUP BY series, bin ORDER BY 1, 2;

-- list series
SELECT name FROM kept;

-- values
SELECT 1 AS x_time, max(time) AS range, count(*) AS count FROM binned;
