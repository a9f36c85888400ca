# Updating a published model's intercept, and its slope too, by the regressions that predRupdate uses.
source("common.R")
library(survival)
patients <- read_data("external")
score <- with(patients, 0.08 * (age - 60) + 1.1 * (stage == "III") + 0.6 * (sex == "M"))
log_odds <- score - 2
log_hazard <- score + log(-log(0.9))

logistic <- function(formula) unname(fitted(glm(formula, binomial, patients, control = converged)))
cox <- function(formula) {
  fit <- coxph(formula, patients, control = cox_converged)
  slope <- if (length(coef(fit))) coef(fit)[[1]] else 1
  fixed <- coxph(Surv(days, status) ~ log_hazard, patients, init = slope, iter.max = 0)
  unname(1 - summary(survfit(fixed, data.frame(log_hazard)), times = 730)$surv[1, ])
}

save_values("updating", list(data = data_path("external")), list(
  binary = list(intercept = logistic(died ~ offset(log_odds)), slope = logistic(died ~ log_odds)),
  survival = list(intercept = cox(Surv(days, status) ~ 1), slope = cox(Surv(days, status) ~ log_hazard))
))
