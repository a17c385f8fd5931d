set xlabel x_name
set ylabel y_name
if (x_name eq 'ranks') { set logscale x 2 }
if (ideal_from == ideal_from) { set logscale y 2 } else { set yrange [0:*] }
if (key_name ne '') { eval cluster_key; set key title key_name }
set autoscale xfix
set grid ytics linestyle 99
plot for [i = 1:(ideal_from == ideal_from)] x / ideal_from dashtype 2 linecolor rgb 'black' \
         linewidth thin title 'ideal', \
     for [i = 1:series_count] data index 'lines' using 2:($1 == i ? $3 : NaN) with linespoints \
         pointtype shape(i) pointsize mark linewidth 1.5 * thin linecolor rgb colour(i) title series[i]
