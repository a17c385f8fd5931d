-- Figure: the length of the device's data queue by iteration
-- script lines
-- rows lines
SELECT 1, iteration, min(data_queue) FROM queue_rows WHERE data_queue IS NOT NULL GROUP BY bin;

-- list series
VALUES ('');

-- values
SELECT 'iteration, on rank ' || min(rank) AS x_name, 'data queue (batches)' AS y_name, 0 AS x_time, count(*) AS count,
       max(iteration) - min(iteration) AS range
FROM queue_rows;
