-- Figure: the k-distance curve, with the eps of each level
-- rows curve
SELECT 100 * share, distance FROM k_distances WHERE distance > 0;

-- list levels
SELECT DISTINCT eps FROM refinement;

-- values
SELECT (SELECT value FROM summary WHERE key = 'eps') AS eps,
       (SELECT value FROM summary WHERE key = 'min_points') AS k;
