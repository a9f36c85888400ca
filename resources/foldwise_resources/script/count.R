outcome_of <- function(patients) cbind(count = patients$count, exposure = patients$exposure)

# rms has no negative binomial model. MASS comes with R. Predictions are for one unit of exposure.
regress <- function(x, y) {
  control <- glm.control(epsilon = 1e-10, maxit = 100)
  b <- coef(suppressWarnings(MASS::glm.nb(y[, "count"] ~ x + offset(log(y[, "exposure"])), control = control)))
  list(coefficients = rbind(b[-1]), predict = function(x) exp(cbind(1, x) %*% b))
}

penalise <- function(x, y, alpha, lambda) stop("glmnet does not estimate a negative binomial dispersion")

measure <- function(y, p, weight) {
  count <- y[, "count"]
  expected <- p[, 1] * y[, "exposure"]
  deviance <- poisson()$dev.resids(count, expected, 1)
  guessing <- poisson()$dev.resids(count, y[, "exposure"] * sum(count) / sum(y[, "exposure"]), 1)
  left <- mean(deviance) / mean(guessing)
  list(
    deviance_explained = c(1 - left, mean_of(deviance - left * guessing, weight)[2] / mean(guessing)),
    deviance = mean_of(deviance, weight),
    calibration_slope = c(regress(log(p[, 1, drop = FALSE]), y)$coefficients, NA),
    mae = mean_of(abs(count - expected), weight)
  )
}
