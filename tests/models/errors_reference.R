# Writes errors_reference.json: clubSandwich's and sandwich's answers for R's own data. Run from the project's root.
library(clubSandwich)

chicks <- with(ChickWeight, data.frame(weight, Time, Chick = as.integer(as.character(Chick)), Diet = paste0("d", Diet)))
chicks <- subset(chicks, Chick %% 3 != 1 & Time %% 4 == 0)
chicks$heavy <- as.integer(chicks$weight > 45 + 7 * chicks$Time)

clustered <- function(fit, groups = chicks$Chick, tested = "^Diet") {
  # Weighted fits are restated as plain ones, on which the several versions of CR2 agree.
  root <- sqrt(if (is.null(fit$weights)) 1 else fit$weights)
  x <- model.matrix(fit) * root
  plain <- lm(I(drop(x %*% coef(fit)) + residuals(fit, "pearson")) ~ 0 + x)
  v <- vcovCR(plain, groups, "CR2")
  own <- coef_test(plain, v)
  joint <- Wald_test(plain, constrain_zero(grep(tested, colnames(x))), v, test = "HTZ")
  means <- linear_contrast(plain, v, model.matrix(fit)[c(2, 150), ])
  list(
    coefficients = cbind(own$beta, own$SE, own$df_Satt, own$p_Satt),
    test = c(joint$Fstat, joint$df_denom, joint$p_val), confidence = cbind(means$CI_L, means$CI_U)
  )
}

tight <- glm.control(epsilon = 1e-14)
belts <- as.data.frame(Seatbelts)[1:96, c("drivers", "kms", "PetrolPrice")]
answers <- list(
  versions = paste(R.version.string, "with clubSandwich", packageVersion("clubSandwich"), "and sandwich", packageVersion("sandwich")),
  chicks = as.list(chicks),
  belts = as.list(belts),
  gaussian = clustered(lm(weight ~ Time + Diet, chicks)),
  weighted = clustered(lm(weight ~ Time + Diet, chicks, weights = 1 / (1 + Time))),
  binomial = clustered(glm(heavy ~ Time + Diet, binomial, chicks, control = tight)),
  poisson = clustered(glm(weight ~ Time + Diet, poisson, chicks, control = tight)),
  interaction = clustered(lm(weight ~ Time * Diet, chicks), tested = ":"),
  within = with(coef_test(lm(weight ~ Time + factor(Chick), chicks), "CR2", cluster = chicks$Chick, coefs = "Time"), c(SE, df_Satt)),
  newey_west = lapply(list(gaussian = gaussian, poisson = poisson), function(family) {
    fit <- glm(drivers ~ kms + PetrolPrice, family, belts, control = tight)
    unname(diag(sandwich::NeweyWest(fit, lag = 12, prewhite = FALSE)))
  })
)
jsonlite::write_json(answers, "tests/models/errors_reference.json", digits = 12, auto_unbox = TRUE)
