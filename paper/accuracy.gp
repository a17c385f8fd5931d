# Recall of each rule along four sweeps of the accuracy study.
set terminal pdfcairo size 7in,2.15in font 'Nimbus Roman,8' fontscale 0.75 noenhanced
set output 'recall.pdf'
set datafile separator ','
set border 3
set tics nomirror out scale 0.5
set yrange [-3:103]
unset mxtics
set linetype 1 linecolor '#000000' linewidth 1.6 pointtype 7
set linetype 2 linecolor '#0072b2' pointtype 4 dashtype 2
set linetype 3 linecolor '#d55e00' pointtype 9
set linetype 4 linecolor '#009e73' pointtype 2 dashtype 3
set linetype 5 linecolor '#999999' pointtype 13 dashtype 4
set pointsize 0.4
array studies = ['size', 'noise', 'spread', 'iterations']
array labels = ['Slowdown (%)', 'Noise per burst (%)', 'Spread between ranks (%)', 'Iterations']
set multiplot layout 1,4 margins 0.065,0.985,0.19,0.86 spacing 0.045
set ylabel 'Slow rank named (%)'
set key Left reverse samplen 3
curves = "plot for [rule = 2:6] 'recall-' . studies[panel] . '.csv' " . \
    "using 1:(100 * column(rule)):xtic(1) with linespoints linetype rule - 1 "
do for [panel = 1:4] {
    set xlabel labels[panel]
    unset logscale x
    stats [*:*][*:*] 'recall-' . studies[panel] . '.csv' using 1 skip 1 nooutput
    set xrange [STATS_min / 1.1:STATS_max * 1.1]
    set logscale x
    eval curves . (panel == 1 ? 'title columnhead(rule) at screen 0.17 * rule - 0.2, 0.95' : 'notitle')
    unset ylabel
}
unset multiplot
