set xlabel x_time ? 'time (' . unit(range) . ')' : x_name
set ylabel y_name
set yrange [*<0:1e-6<*]
set autoscale xfix
set offsets 0.001, 0.001, graph 0.03, 0
if (!x_time && range < 8) { set xtics 1; set offsets 0.5, 0.5, graph 0.03, 0 }
set grid ytics linestyle 99
plot for [i = 1:series_count] data index 'lines' using ($2 / (x_time ? per(range) : 1)):($1 == i ? $3 : NaN) \
     with linespoints pointtype shape(i) pointsize (count > 60 ? 0 : mark) linewidth 1.5 * thin \
     linecolor rgb colour(i) title series[i]
