-- Figure: the device's time to acquire each batch
-- script lines
-- rows lines
SELECT 1, iteration, max(acquisition_ms) FROM queue_rows WHERE acquisition_ms IS NOT NULL GROUP BY bin;

-- list series
VALUES ('');

-- values
SELECT 'iteration, on rank ' || min(rank) AS x_name, 'data acquisition (ms)' AS y_name, 0 AS x_time, count(*) AS count,
       max(iteration) - min(iteration) AS range
FROM queue_rows;
