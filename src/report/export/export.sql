-- The slices of an export. `shift` takes a rank's stamps to the common clock.
CREATE TEMP TABLE tasks AS
SELECT rank, host, CAST(round(1000 * coalesce(clock_offset_us, 0)) AS INT) AS shift,
       row_number() OVER (ORDER BY rank) AS task, dense_rank() OVER (ORDER BY host) AS node
FROM ranks WHERE coalesce(rank = :rank, :rank IS NULL);

-- Kinds: 0 burst, 1 collective, 2 exchange, 3 iteration. A burst's value is its cluster.
CREATE TEMP TABLE slices AS
SELECT rank, task, thread, kind, begin_ns - shift AS begin, end_ns - shift AS end, value, name, iteration
FROM (SELECT rank, thread, 0 AS kind, begin_ns, end_ns, cluster AS value, phase AS name, iteration FROM bursts
      UNION ALL
      SELECT rank, thread, 1, begin_ns, begin_ns + duration_ns, NULL, name, iteration FROM collectives
      UNION ALL
      SELECT rank, thread, 2, begin_ns, begin_ns + duration_ns, NULL, name, iteration FROM exchanges
      UNION ALL
      SELECT rank, 0, 3, begin_ns, begin_ns + CAST(round(1000 * iteration_us) AS INT), NULL, NULL, iteration
      FROM iterations WHERE begin_ns IS NOT NULL AND iteration_us IS NOT NULL)
JOIN tasks USING (rank)
WHERE coalesce(iteration = :iteration, :iteration IS NULL);

UPDATE tasks SET shift = shift + (SELECT min(begin) FROM slices);

CREATE TEMP TABLE origin AS SELECT min(begin) AS time FROM slices;

UPDATE slices SET begin = begin - (SELECT time FROM origin), end = end - (SELECT time FROM origin);

-- A slice that begins under an earlier one of its thread and sort goes to a further lane.
CREATE TEMP VIEW overlaps AS
SELECT *, coalesce(begin < max(end) OVER (PARTITION BY task, thread, kind = 3 ORDER BY begin, end
                                          ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) AS overlaps
FROM slices;
