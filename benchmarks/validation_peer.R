# Cross-validates best subsets by BIC with leaps. The table's last two columns are the response and the fold.
# Prints the least time of three runs, without start-up and reading, and then the cross-validated R².
library(leaps)
table <- as.matrix(read.csv(commandArgs(trailingOnly = TRUE)[1]))
width <- ncol(table) - 2
x <- table[, 1:width]
y <- table[, width + 1]
fold <- table[, width + 2]

run <- function() {
  predicted <- numeric(length(y))
  for (k in unique(fold)) {
    train <- fold != k
    n <- sum(train)
    search <- regsubsets(x[train, ], y[train], nvmax = width, really.big = TRUE)
    rss <- c(sum((y[train] - mean(y[train]))^2), summary(search)$rss)
    size <- which.min(n * log(rss) + log(n) * (0:width)) - 1
    slopes <- if (size) coef(search, size) else mean(y[train])
    predicted[!train] <- cbind(1, x[!train, names(slopes)[-1], drop = FALSE]) %*% slopes
  }
  1 - sum((y - predicted)^2) / sum((y - mean(y))^2)
}

seconds <- Inf
for (attempt in 1:3) {
  times <- system.time(r2 <- run())
  seconds <- min(seconds, times[["elapsed"]], times[["user.self"]] + times[["sys.self"]])
}
cat(seconds, format(r2, digits = 15), "\n")
