set xlabel 'share of the clustered time (' . percent . ')'
set ylabel 'eps (score); * is the result'
set cblabel 'score of the cluster'
set xrange [0:100]
set yrange [0.5:levels + 0.5]
set cbrange [0:1]
set palette defined (0 '#bb5566', 0.6 '#ddaa33', 0.9 '#88ccee', 1 '#004488')
plot data index 'edges' using 1:($2 + 0.27):3:(0.46) with vectors nohead \
         linecolor rgb 'black' linewidth thin notitle, \
     data index 'nodes' using 1:($5 > 0 ? $2 : NaN):($3 / 2):(0.27):4 with boxxyerror \
         fillstyle solid border rgb 'white' fillcolor palette linewidth thin / 2 notitle, \
     data index 'nodes' using 1:($5 == 0 ? $2 : NaN):($3 / 2):(0.27) with boxxyerror \
         linecolor rgb cluster_colour(0) title 'noise'
