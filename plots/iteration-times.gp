set xlabel 'iteration'
set ylabel 'iteration time (' . unit(most) . ')'
set yrange [0:1.08 * most / per(most)]
set autoscale xfix
set offsets graph 0.02, graph 0.02, 0, 0
if (range < 8) { set xtics 1 }
set grid ytics linestyle 99
array tints[4] = [2, 3, 5, 7]
plot data index 'anomalies' using 1:($3 == 3 ? 1.08 * most / per(most) : NaN) with impulses dashtype 2 \
         linecolor rgb colour(5) linewidth thin notitle, \
     data index 'times' using 1:($2 / per(most)) with linespoints pointtype 7 \
         pointsize (count > 100 ? 0 : mark / 2) linecolor rgb colour(1) linewidth 1.5 * thin notitle, \
     for [i = 1:kinds_count] data index 'anomalies' using 1:($3 == kinds[i] ? $2 / per(most) : NaN) \
         with points pointtype shape(tints[kinds[i]]) pointsize 1.6 * mark \
         linecolor rgb colour(tints[kinds[i]]) title word('warm-up spike shift structure', kinds[i])
