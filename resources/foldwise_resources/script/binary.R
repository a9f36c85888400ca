outcome_of <- function(patients) patients$y  # 1 for the event

as_refit <- function(b) list(coefficients = rbind(b[-1]), predict = function(x) plogis(cbind(1, x) %*% b))

regress <- function(x, y) as_refit(coef(lrm(y ~ x, eps = 1e-10, maxit = 100, tol = 1e-14)))

penalise <- function(x, y, alpha, lambda) as_refit(glmnet_at(x, y, "binomial", alpha, lambda)[[1]])

measure <- function(y, p, weight) {
  p <- p[, 1]
  log_odds <- log_odds_of(p)
  curve <- roc(y, p, levels = 0:1, direction = "<")
  list(
    auc = c(curve$auc, suppressWarnings(sqrt(var(curve, method = "delong")))),
    brier = mean_of((y - p)^2, weight),
    calibration_slope = coefficient_of(logistic(y ~ log_odds, weight), "log_odds"),
    calibration_intercept = coefficient_of(logistic(y ~ offset(log_odds), weight), "(Intercept)")
  )
}
