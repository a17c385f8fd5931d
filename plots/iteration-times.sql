-- Figure: the time of each iteration, with anomalies and change points
CREATE TEMP TABLE times AS
SELECT iteration, avg(step_us) AS time, ntile(1000) OVER (ORDER BY iteration) AS bin
FROM chosen_standings WHERE step_us IS NOT NULL GROUP BY iteration;

-- rows times
SELECT iteration, max(time) FROM times WHERE (SELECT count(*) FROM times) > 1 GROUP BY bin;

-- rows anomalies
SELECT iteration, time, instr('warm-up  spike    shift    structure', kind) / 9 + 1
FROM anomalies JOIN times USING (iteration) ORDER BY abs(excess_us) DESC LIMIT 1000;

-- list kinds
SELECT DISTINCT instr('warm-up  spike    shift    structure', kind) / 9 + 1 FROM anomalies ORDER BY 1;

-- values
SELECT max(time) AS most, count(*) AS count, max(iteration) - min(iteration) AS range FROM times;
