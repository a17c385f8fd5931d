-- Figure: the distribution of iteration times over all ranks
CREATE TEMP TABLE ordered AS
SELECT step_us, 100 * cume_dist() OVER (ORDER BY step_us) AS share FROM chosen_standings WHERE step_us > 0;

-- Even steps along both axes, so that the tail keeps its detail.
-- rows curve
SELECT max(step_us), share FROM ordered WHERE (SELECT count(*) FROM ordered) > 2
GROUP BY CAST(4 * share AS INT), CAST(400 * step_us / (SELECT max(step_us) FROM ordered) AS INT) ORDER BY 1;

-- values
SELECT max(step_us) AS most FROM ordered;
