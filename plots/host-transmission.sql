-- Figure: the host's time to get and send each batch
-- script lines
-- rows lines
SELECT 1, iteration, max(host_get_ms) FROM queue_rows WHERE host_get_ms IS NOT NULL GROUP BY bin
UNION ALL
SELECT 2, iteration, max(host_send_ms) FROM queue_rows WHERE host_send_ms IS NOT NULL GROUP BY bin
UNION ALL
SELECT 3, iteration, max(host_total_ms) FROM queue_rows WHERE host_send_ms IS NOT NULL GROUP BY bin;

-- list series
VALUES ('get'), (iif((SELECT count(host_send_ms) FROM queue_rows), 'send', '')),
       (iif((SELECT count(host_send_ms) FROM queue_rows), 'total', ''));

-- values
SELECT 'iteration, on rank ' || min(rank) AS x_name, 'time on the host (ms)' AS y_name, 0 AS x_time, count(*) AS count,
       max(iteration) - min(iteration) AS range
FROM queue_rows;
