set xlabel caption
set ylabel 'time (' . unit(most) . ')'
set xrange [-0.6:count - 0.4]
set yrange [0:*]
set xtics scale 0
set grid ytics linestyle 99
below(i) = stacked ? (sum [k = 1:i - 1] column(k)) / per(most) : 0
middle(i) = $0 + (stacked ? 0 : (i - 2) * 0.27)
half = stacked ? 0.35 : 0.13
plot for [i = 1:3] data index 'bars' \
     using (middle(i)):(0):(middle(i) - half):(middle(i) + half):(below(i)):(below(i) + column(i) / per(most)) \
     with boxxyerror linecolor rgb colour(i) title series[i]
