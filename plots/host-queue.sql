-- Figure: the length of the host's queue by iteration
-- script lines
-- rows lines
SELECT 1, iteration, min(host_queue) FROM queue_rows WHERE host_queue IS NOT NULL GROUP BY bin;

-- list series
VALUES ('');

-- values
SELECT 'iteration, on rank ' || min(rank) AS x_name, 'host queue (batches)' AS y_name, 0 AS x_time, count(*) AS count,
       max(iteration) - min(iteration) AS range
FROM queue_rows;
