do for [i = 2:words(formats)] { eval terminal(word(formats, i)); replot }
unset output
