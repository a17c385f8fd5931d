set xlabel 'eps'
set ylabel 'score'
set y2label 'clusters' offset -1, 0
set logscale x
set autoscale xfix
set yrange [0:1.03]
set y2range [0:*]
set y2tics
set border 11
set grid ytics linestyle 99
plot data index 'sweep' using 1:2 with linespoints pointtype shape(1) pointsize mark linewidth 1.5 * thin \
         linecolor rgb colour(1) title 'score', \
     data index 'sweep' using 1:3 axes x1y2 with linespoints pointtype shape(2) pointsize mark \
         linewidth 1.5 * thin linecolor rgb colour(2) title 'clusters'
