set xlabel 'bursts, sparsest first (' . percent . ')'
set ylabel sprintf('distance to neighbour %d', k)
set logscale y
set format y '%.0e'
set xrange [0:100]
plot for [i = 1:levels_count] levels[i] linecolor rgb grey linewidth thin title i == 1 ? 'levels' : '', \
     eps dashtype 2 linecolor rgb alarm linewidth 1.5 * thin title 'eps used', \
     data index 'curve' with lines linecolor rgb colour(1) linewidth 2 * thin title 'k-distance'
