-- Figure: an experiment's score and cluster count against eps
-- rows sweep
SELECT eps, score, clusters FROM main.sweeps WHERE subject = (SELECT subject FROM main.sweeps ORDER BY run);
