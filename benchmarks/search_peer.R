# Time lmSubsets on a CSV whose last column is the response: Rscript search_peer.R FILE sizes|aic N_BEST
# Prints the seconds, then one line per model: its RSS or AIC, and its predictors. The time is the lesser of wall and CPU
# time, so that a busy machine does not count against the peer.
suppressMessages(library(lmSubsets))
arguments <- commandArgs(trailingOnly = TRUE)
data <- as.matrix(read.csv(arguments[1], check.names = FALSE))
x <- data[, -ncol(data)]
y <- data[, ncol(data)]
n_best <- as.integer(arguments[3])
search <- function() {
  if (arguments[2] == "aic") lmSelect(x, y, penalty = "AIC", nbest = n_best) else lmSubsets(x, y, nbest = n_best)
}
seconds <- function(times) min(times[["elapsed"]], times[["user.self"]] + times[["sys.self"]])

took <- seconds(system.time(found <- search()))
runs <- ceiling(0.5 / max(took, 0.002))
if (runs > 1) took <- seconds(system.time(for (i in seq_len(runs)) search())) / runs
cat(took, "\n")
chosen <- as.matrix(found$subset)[, -1, drop = FALSE]
fits <- found$submodel[[ncol(found$submodel)]]
for (i in which(!is.na(fits))) {
  cat(sprintf("%.17g", fits[i]), colnames(x)[chosen[i, ]], sep = "\t")
  cat("\n")
}
