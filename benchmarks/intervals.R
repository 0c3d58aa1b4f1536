# Coverage of 95% Wald and profile-likelihood intervals in small samples: Rscript benchmarks/intervals.R
# Separated fits, whose coefficients Selector leaves blank, are left out.
set.seed(1)
cat("| Response | Rows | Slope | Wald covers | Profile covers | Wald excludes 0 | Profile excludes 0 |\n")
cases <- list(c(0, 20, 0), c(0, 20, 1), c(0, 30, 1), c(0, 30, 3), c(0, 50, 5), c(0, 100, 1), c(1, 20, 1))
for (case in cases) {
  counts <- case[1] == 1
  n <- case[2]
  slope <- case[3]
  found <- replicate(1000, {
    x <- if (counts) rep(0:1, n / 2) else rnorm(n)
    z <- rnorm(n)
    eta <- slope * x + 0.5 * z
    y <- if (counts) rpois(n, exp(eta - 1)) else rbinom(n, 1, plogis(eta))
    model <- suppressWarnings(glm(y ~ x + z, if (counts) poisson else binomial))
    ends <- matrix(NA, 2, 2)
    if (sqrt(vcov(model)["x", "x"]) < 30) {
      try(ends <- rbind(confint.default(model, "x"), suppressMessages(suppressWarnings(confint(model, "x")))), TRUE)
    }
    c(ends[, 1] < slope & slope < ends[, 2], ends[, 1] > 0 | ends[, 2] < 0)
  })
  shares <- sprintf("%.1f%%", 100 * rowMeans(found[, !is.na(colSums(found))]))
  cat("|", paste(c(if (counts) "Counts" else "Yes/no", n, slope, shares), collapse = " | "), "|\n")
}
