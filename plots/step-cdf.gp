set xlabel 'iteration time (' . unit(most) . ')'
set ylabel 'iterations up to that time (' . percent . ')'
set yrange [0:102]
set grid linestyle 99
plot data index 'curve' using ($1 / per(most)):2 with steps linecolor rgb colour(1) linewidth 2 * thin notitle
