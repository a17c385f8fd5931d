set xlabel 'ranks'
set ylabel y_name
set logscale x 2
set autoscale xfix
set yrange [*<0.8:1.02<*]
set grid ytics linestyle 99
array tints[6] = [1, 2, 3, 5, 7, 8]
plot for [i = 1:shown] data index 'factors' using 1:(column(i + 1)) with linespoints pointtype shape(i) \
     pointsize mark linewidth (i == 1 ? 3 : 1.2) * thin linecolor rgb colour(tints[i]) title series[i]
