# Writes reference.json: R's answers for the bundled examples. Run from the project's root; needs car and jsonlite.
read <- function(name) read.csv(file.path("data", paste0(name, ".csv")), na.strings = "", stringsAsFactors = TRUE)

describe <- function(fit, new_rows) {
  list(
    coefficients = unname(coef(summary(fit))), intervals = unname(confint(fit)),
    aic = AIC(fit), bic = BIC(fit), step_aic = extractAIC(fit)[2],
    r2 = summary(fit)$r.squared, adj_r2 = summary(fit)$adj.r.squared,
    sequential = unname(as.matrix(anova(fit)[, c("Df", "Sum Sq", "F value", "Pr(>F)")])),
    partial = unname(as.matrix(car::Anova(fit)[, c("Df", "Sum Sq", "F value", "Pr(>F)")])),
    studentized = unname(head(rstudent(fit), 10)), leverage = unname(head(hatvalues(fit), 10)),
    cooks_d = unname(head(cooks.distance(fit), 10)),
    normal_scores = head(qqnorm(rstudent(fit), plot.it = FALSE)$x, 10),
    prediction = unname(predict(fit, new_rows, interval = "prediction", weights = new_rows$w)),
    confidence = unname(predict(fit, new_rows, interval = "confidence"))
  )
}

tips <- transform(read("tips"), w = 1)
weighted_tips <- transform(tips, w = Size)
box_cox <- MASS::boxcox(lm(Tip ~ TotBill + Day, tips), lambda = seq(-2, 2, 0.05), plotit = FALSE)

ames <- subset(read("ames"), House.Style %in% c("1Story", "2Story") & Gr.Liv.Area <= 4000 & !is.na(Total.Bsmt.SF))
house <- lm(log(SalePrice) ~ Gr.Liv.Area * Overall.Qual + Year.Built + Total.Bsmt.SF + Central.Air + Mo.Sold, ames)
chosen <- step(house, scope = list(lower = ~Mo.Sold), k = log(nrow(ames)), trace = 0)
houses <- data.frame(
  Gr.Liv.Area = c(1500, 2400), Overall.Qual = c(6, 8), Year.Built = c(1975, 2004), Total.Bsmt.SF = c(900, 1300),
  Central.Air = c("N", "Y"), Mo.Sold = c(6, 11)
)

answers <- list(
  versions = list(R = R.version.string, car = as.character(packageVersion("car"))),
  tips = describe(lm(Tip ~ TotBill + Day + Smoker + TotBill:Smoker, tips), head(tips, 5)),
  weighted_tips = describe(lm(Tip ~ TotBill + Day + Smoker + TotBill:Smoker, weighted_tips, weights = w), head(weighted_tips, 5)),
  box_cox = box_cox$y - max(box_cox$y),
  hitters_step = names(coef(step(lm(Salary ~ ., na.omit(read("hitters")[-1])), trace = 0)))[-1],
  ames = list(
    n = nrow(ames), winner = attr(terms(chosen), "term.labels"), winner_bic = BIC(chosen),
    coefficients = as.list(coef(house)), bic = BIC(house),
    prediction = unname(exp(predict(house, houses, interval = "prediction"))),
    smeared_mean = unname(exp(predict(house, houses)) * mean(exp(resid(house))))
  )
)
jsonlite::write_json(answers, "tests/reference.json", digits = 14, auto_unbox = TRUE, na = "null")
