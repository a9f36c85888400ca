# The status is 0 for censored, 1 for the event and 2 for a competing event.
outcome_of <- function(patients) cbind(time = patients$time, status = patients$status)

competing <- any(c(development$status, external$status) == 2)
causes_of <- function(y) if (any(y[, "status"] == 2)) 1:2 else 1
cause_specific <- function(y, cause) Surv(y[, "time"], y[, "status"] == cause)

# `b` has a row for each cause. The risk by the horizon is the cumulative incidence of the first.
as_refit <- function(b, x, y, ties) {
  times <- sort(unique(y[y[, "status"] > 0 & y[, "time"] <= horizon, "time"]))
  steps <- sapply(seq_len(nrow(b)), function(cause) {
    score <- c(x %*% b[cause, ])
    held <- coxph(cause_specific(y, cause) ~ score, ties = ties, init = 1, iter.max = 0)
    curve <- survfit(held, newdata = data.frame(score = 0), se.fit = FALSE, ctype = 1 + (ties == "efron"))
    diff(c(0, c(0, curve$cumhaz)[findInterval(times, curve$time) + 1]))
  })
  predict <- function(x) {
    ratios <- exp(x %*% t(b))
    if (nrow(b) == 1) return(1 - exp(-sum(steps) * ratios))
    free <- 1
    risk <- 0
    for (at in seq_along(times)) {
      either <- ratios %*% steps[at, ]
      risk <- risk + free * steps[at, 1] * ratios[, 1] / pmax(either, 1)
      free <- free * pmax(1 - either, 0)
    }
    risk
  }
  list(coefficients = b, predict = predict)
}

regress <- function(x, y) {
  b <- lapply(causes_of(y), function(cause) {
    survival <- cause_specific(y, cause)
    coef(cph(survival ~ x, eps = 1e-9, tol = 1e-14, iter.max = 100))
  })
  as_refit(do.call(rbind, b), x, y, "efron")
}

# Times as ranks, with events ahead of the censorings of the same day.
in_order <- function(y) 2 * match(y[, "time"], sort(unique(y[, "time"]))) - (y[, "status"] > 0)

penalise <- function(x, y, alpha, lambda) {
  b <- lapply(causes_of(y), function(cause) {
    event <- y[, "status"] == cause
    ranked <- Surv(in_order(cbind(time = y[, "time"], status = event)), event)
    glmnet_at(x, ranked, "cox", alpha, rep_len(lambda, 2)[cause])[[1]]
  })
  as_refit(do.call(rbind, b), x, y, "breslow")
}

# Inverse probability of censoring weights: 0 for those whose state at the horizon is unknown.
censoring_weights <- function(y) {
  lost <- y[, "status"] == 0 & y[, "time"] <= horizon
  curve <- survfit(Surv(in_order(y), lost) ~ 1)
  ifelse(lost, 0, 1 / c(1, curve$surv)[findInterval(in_order(y), curve$time)  + 1])
}

measure <- function(y, p, weight) {
  score <- attr(p, "score")  # the linear predictor, where risks near 1 have lost it
  p <- p[, 1]
  event <- y[, "status"] == 1 & y[, "time"] <= horizon
  weight <- censoring_weights(y)
  # After a competing event a patient can never have the event, and so outlasts all who do.
  outlasting <- Surv(ifelse(y[, "status"] == 2, max(y[, "time"]) + 1, y[, "time"]), y[, "status"] == 1)
  agreement <- concordance(outlasting ~ p, reverse = TRUE, timefix = FALSE)
  curve <- summary(survfit(Surv(y[, "time"], factor(y[, "status"], 0:2)) ~ 1), times = horizon, extend = TRUE)
  slope <- if (competing) {
    log_odds <- log_odds_of(p)
    c(coefficient_of(logistic(event ~ log_odds, weight), "log_odds")[1], NA)
  } else {
    known <- p < 1 - 1e-15 | !anyNA(score)
    if (anyNA(score)) score <- suppressWarnings(log(-log1p(-pmax(p, 1e-6))))
    # A marker is no risk, and has no slope.
    if (any(p > 1)) c(NA, NA) else coefficient_of(coxph(cause_specific(y, 1) ~ score, subset = known), "score")
  }
  list(
    c_index = c(agreement$concordance, sqrt(agreement$var)),
    brier = c(weighted.mean((event - p)^2, weight), NA),
    calibration_slope = slope,
    oe_ratio = c(curve$pstate[2], curve$std.err[2]) / mean(p)
  )
}
