# An existing risk score in six centres, pooled by metafor.

source("common.R")
library(metafor)
library(pROC)

set.seed(19)
sizes <- c(A = 150, B = 90, C = 220, D = 70, E = 120, F = 100)
centre <- rep(names(sizes), sizes)
level <- setNames(c(0, 0.6, -0.5, 0.3, -0.2, 0.9), names(sizes))
strength <- setNames(c(1, 0.5, 1.5, 0.9, 0.6, 1.4), names(sizes))
score <- rnorm(length(centre), -0.7, 1.1)
died <- rbinom(length(centre), 1, plogis(level[centre] + strength[centre] * score))
patients <- save_data("centres", data.frame(centre, risk = round(plogis(score), 4), died))

pooled <- function(in_centre, back = identity) {
  each <- sapply(split(patients, patients$centre), in_centre)
  fit <- rma(each[1, ], sei = each[2, ], method = "REML", test = "knha", control = list(threshold = 1e-12))
  found <- predict(fit)
  c(back(unlist(unclass(found)[c("pred", "ci.lb", "ci.ub", "pi.lb", "pi.ub")])), tau = sqrt(fit$tau2), i2 = fit$I2 / 100)
}

coefficient <- function(formula, term) function(own) coef(summary(regress(formula, binomial, own)))[term, 1:2]

save_values("pooling", list(data = data_path("centres")), list(
  auc = pooled(function(own) {
    curve <- roc_curve(own$died, own$risk)
    c(qlogis(curve$auc), sqrt(var(curve)) / (curve$auc * (1 - curve$auc)))
  }, plogis),
  oe_ratio = pooled(function(own) {
    c(log(mean(own$died) / mean(own$risk)), sqrt((1 - mean(own$died)) / sum(own$died)))
  }, exp),
  calibration_slope = pooled(coefficient(died ~ qlogis(risk), 2)),
  calibration_intercept = pooled(coefficient(died ~ offset(qlogis(risk)), 1))
))
