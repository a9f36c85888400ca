outcome_of <- function(patients) patients$y  # the class, from 0

# `b` has a row for each class. Only differences between classes count, so the first is the reference.
as_refit <- function(b) {
  b <- sweep(b, 2, b[1, ])
  list(coefficients = b[, -1, drop = FALSE], predict = function(x) prop.table(exp(cbind(1, x) %*% t(b)), 1))
}

# rms has no multinomial model. nnet comes with R, and converges best on standardised terms.
regress <- function(x, y) {
  z <- scale(x)
  b <- coef(nnet::multinom(factor(y) ~ z, trace = FALSE, reltol = 1e-15, maxit = 5000, MaxNWts = 1e5))
  slopes <- sweep(b[, -1, drop = FALSE], 2, attr(z, "scaled:scale"), "/")
  as_refit(rbind(0, cbind(b[, 1] - slopes %*% attr(z, "scaled:center"), slopes)))
}

penalise <- function(x, y, alpha, lambda) {
  as_refit(do.call(rbind, glmnet_at(x, factor(y), "multinomial", alpha, lambda)))
}

measure <- function(y, p, weight) {
  colnames(p) <- seq_len(ncol(p)) - 1
  observed <- outer(y, seq_len(ncol(p)) - 1, "==") * 1
  # One slope for every class against the rest, with an intercept for each class.
  is_class <- c(observed)
  class <- factor(col(p))
  log_odds <- c(apply(p, 2, log_odds_of))
  list(
    auc = c(suppressWarnings(multiclass.roc(factor(y), p, direction = ">"))$auc, NA),
    brier = mean_of(rowSums((observed - p)^2), weight),
    calibration_slope = c(coefficient_of(logistic(is_class ~ class + log_odds, rep(weight, ncol(p))), "log_odds")[1], NA),
    log_loss = mean_of(-log(pmax(rowSums(observed * p), 1e-15)), weight)
  )
}
