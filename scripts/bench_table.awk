# Turns the measurements of scripts/bench into a table. A line holds: workload, size; at cycle level seconds,
# instructions, line requests, peak KiB; in functional mode seconds, instructions; and Oclgrind's seconds if it ran.
# `peers` is the rate to compare with. If `device` is the FPGA, there are operations and cycles for those two counts.

BEGIN {
  row = "%-18s %10s %8s %9s"
  printf row, "workload", "size", "seconds", "peak MiB"
  columns = split("instructions,with requests,functional,x Oclgrind,x peers", heading, ",")
  if (device == "fpga") columns = split("operations,cycles,functional,x Oclgrind", heading, ",")
  for (i = 1; i <= columns; i++) printf " %14s", heading[i]
  print ""
}

function print_figures(figures, i) {
  for (i = 1; i <= columns; i++) printf " %14s", figures[i] ? sprintf(i == 5 ? "%.0f" : "%.2f", figures[i]) : "-"
  print ""
}

{
  figure[1] = $4 / $3 / 1e6
  figure[2] = ((device == "fpga" ? 0 : $4) + $5) / $3 / 1e6
  figure[3] = $8 / $7 / 1e6
  figure[4] = $9 / $3
  figure[5] = $4 / $3 / peers
  printf row, $1, $2, sprintf("%.2f", $3), int($6 / 1024)
  print_figures(figure)
  for (i = 1; i <= columns; i++) {
    if (!figure[i]) continue
    logarithms[i] += log(figure[i])
    if (++count[i] == 1 || figure[i] < least[i]) least[i] = figure[i]
  }
}

END {
  for (i = 1; i <= columns; i++) if (count[i]) geomean[i] = exp(logarithms[i] / count[i])
  printf row, "geomean", "", "", ""
  print_figures(geomean)
  printf row, "minimum", "", "", ""
  print_figures(least)
}
