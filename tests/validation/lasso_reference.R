# Writes lasso_reference.json: glmnet's answers for the diabetes example. Run from the project's root; needs jsonlite.
library(glmnet)
data <- read.csv("data/diabetes.csv")
x <- as.matrix(data[names(data) != "y"])
fold <- (seq_len(nrow(x)) - 1) %% 10 + 1
exact <- function(f, ...) f(x, data$y, thresh = 1e-20, maxit = 1e8, ...)
by_penalty <- function(fit) unname(t(as.matrix(coef(fit))))

penalties <- c(40, 20, 10, 5, 2, 1, 0.5, 0.2, 0.08, 0.02)
grid <- max(exact(glmnet)$lambda) * 10^seq(0, -4, length.out = 100)
tuned <- exact(cv.glmnet, lambda = grid, foldid = fold)
# glmnet rescales the penalty factors to sum to the number of columns.
factors <- as.numeric(!colnames(x) %in% c("age", "tc"))
forced <- exact(glmnet, lambda = penalties * mean(factors), penalty.factor = factors, weights = 1 + fold %% 3)

answers <- list(
  versions = paste0(R.version.string, ", glmnet ", packageVersion("glmnet")),
  columns = colnames(x), penalties = penalties,
  plain = by_penalty(exact(glmnet, lambda = penalties)), forced_and_weighted = by_penalty(forced),
  grid = grid, error = tuned$cvm, std_error = tuned$cvsd, minimum = tuned$lambda.min, one_se = tuned$lambda.1se
)
jsonlite::write_json(answers, "tests/validation/lasso_reference.json", digits = 12, auto_unbox = TRUE)
