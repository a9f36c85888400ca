outcome_of <- function(patients) patients$y

as_refit <- function(b) list(coefficients = rbind(b[-1]), predict = function(x) cbind(1, x) %*% b)

regress <- function(x, y) as_refit(coef(ols(y ~ x)))

penalise <- function(x, y, alpha, lambda) as_refit(glmnet_at(x, y, "gaussian", alpha, lambda)[[1]])

measure <- function(y, p, weight) {
  p <- p[, 1]
  errors <- (y - p)^2
  spread <- (y - mean(y))^2
  unexplained <- mean(errors) / mean(spread)
  list(
    r2 = c(1 - unexplained, mean_of(errors - unexplained * spread, weight)[2] / mean(spread)),
    mse = mean_of(errors, weight),
    mae = mean_of(abs(y - p), weight),
    calibration_slope = coefficient_of(lm(y ~ p), "p")
  )
}
