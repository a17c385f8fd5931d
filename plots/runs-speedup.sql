-- Figure: an experiment's speed-up, for each series
-- script trends
CREATE TEMP TABLE names AS SELECT series FROM main.scaling GROUP BY series ORDER BY min(run) LIMIT 8;

-- rows lines
SELECT names.rowid, ranks, speedup FROM main.scaling JOIN names USING (series) ORDER BY 1, 2;

-- list series
SELECT series FROM names;

-- ticks x
SELECT DISTINCT ranks, ranks FROM main.scaling;

-- values
SELECT 'ranks' AS x_name, 'speed-up' AS y_name, min(ranks) AS ideal_from, '' AS key_name FROM main.scaling;
