outcome_of <- function(patients) patients$y  # the level, from 0

proportional_odds <- function(x, y) coef(lrm(y ~ x, eps = 1e-10, maxit = 100, tol = 1e-14))

regress <- function(x, y) {
  b <- proportional_odds(x, y)
  slopes <- tail(b, ncol(x))
  predict <- function(x) {
    above <- plogis(outer(c(x %*% slopes), head(b, -ncol(x)), "+"))
    cbind(1, above) - cbind(above, 0)
  }
  list(coefficients = rbind(slopes), predict = predict)
}

penalise <- function(x, y, alpha, lambda) stop("glmnet has no proportional-odds model")

measure <- function(y, p, weight) {
  # An existing score only ranks. Otherwise patients are ranked by their expected level.
  expected <- if (anyNA(p)) p[, 1] else c(p %*% (seq_len(ncol(p)) - 1))
  agreement <- concordance(y ~ expected)
  found <- list(c_index = c(agreement$concordance, sqrt(agreement$var)))
  if (anyNA(p)) return(found)
  cuts <- seq_len(ncol(p) - 1)
  risk_above <- sapply(cuts, function(cut) rowSums(p[, -seq_len(cut), drop = FALSE]))
  is_above <- outer(y, cuts, ">=")
  middle <- seq_len(which.min(abs(colMeans(is_above) - 0.5)))
  log_odds <- log(rowSums(p[, -middle, drop = FALSE]) / rowSums(p[, middle, drop = FALSE]))
  c(found, list(
    rps = mean_of(rowMeans((is_above - risk_above)^2), weight),
    calibration_slope = c(tail(proportional_odds(log_odds, y), 1), NA),
    mean_difference = mean_of(y - expected, weight)
  ))
}
