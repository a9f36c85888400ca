# Cox regression and its measures in the external patients, without and with a competing event.
source("common.R")
library(survival)
library(prodlim)
library(riskRegression)
development <- read_data("development")
external <- read_data("external")
horizons <- c(365, 730)  # between visits, and on the day of one

save_risks <- function(name, time, status, risks, ...) {
  colnames(risks) <- paste0("risk_", horizons)
  save_data(name, data.frame(time, status, round(risks, 10), ...))
}

concordance_of <- function(time, event, risk, ...) {
  found <- concordance(Surv(time, event) ~ risk, reverse = TRUE, ...)
  c(c = found$concordance[[1]], se = sqrt(found$var[[1]]))
}

weighted_for_censoring <- function(stored, risk, horizon) {
  found <- Score(list(risk), Hist(time, status) ~ 1, stored, times = horizon, cause = 1, summary = "ipa")
  list(auc = with(found$AUC$score, c(estimate = AUC, lower = lower, upper = upper)),
       brier = with(found$Brier$score[2, ], c(estimate = Brier, lower = lower, upper = upper)),
       scaled_brier = found$Brier$score$IPA[2])
}

# survfit gives Aalen-Johansen, which is 1 - Kaplan-Meier when nothing competes.
observed_to_expected <- function(stored, risk, horizon) {
  incidence <- summary(survfit(Surv(time, factor(status)) ~ 1, stored), times = horizon)
  observed <- incidence$pstate[2]
  ratio <- exp(with_interval(log(observed / mean(risk)), incidence$std.err[2] / observed))
  setNames(ratio, c("ratio", "lower", "upper"))
}

at_horizons <- function(stored, more = function(risk, horizon) list()) {
  lapply(setNames(nm = horizons), function(horizon) {
    risk <- stored[[paste0("risk_", horizon)]]
    c(more(risk, horizon), list(ipcw = weighted_for_censoring(stored, risk, horizon),
                                oe_ratio = observed_to_expected(stored, risk, horizon)))
  })
}

inputs <- function(formula, predictions) list(
  data = data_path("development"), test_data = data_path("external"), formula = formula, horizons = horizons,
  predictions = data_path(predictions)
)

cox <- function(formula, ties = "efron") coxph(formula, development, ties = ties, control = cox_converged, x = TRUE)
fit <- cox(formulas$survival)
stored <- save_risks("survival_risks", external$days, external$status, predictRisk(fit, external, horizons),
                     lp = round(predict(fit, external, reference = "zero"), 10))
baseline <- with(basehaz(fit, centered = FALSE), stepfun(time, c(0, hazard)))
slope <- coefficients_of(coxph(Surv(time, status) ~ lp, stored, control = cox_converged))
save_values("survival", inputs(formulas$survival, "survival_risks"), list(
  cox_efron = coefficients_of(fit),
  cox_breslow = coefficients_of(cox(formulas$survival, "breslow")),
  log_partial_likelihood = setNames(fit$loglik, c("null", "model")),
  baseline_cumulative_hazard = baseline(horizons),
  harrell_c = with(stored, concordance_of(time, status, lp)),
  calibration_slope = with_interval(slope$estimate, slope$se),
  horizons = at_horizons(stored, function(risk, horizon) with(stored, list(
    harrell_c = concordance_of(time, status, risk, ymax = horizon),
    uno_c = concordance_of(time, status, risk, ymax = horizon, timewt = "n/G2")
  )))
))

formula <- Hist(first_days, first_event) ~ age + sex + stage + sbp
fit <- CSC(formula, development, control = cox_converged)
risks <- predict(fit, external, horizons, cause = 1, product.limit = TRUE)$absRisk
stored <- save_risks("competing_risks", external$first_days, external$first_event, risks)
save_values("competing", inputs(formula, "competing_risks"), list(
  causes = unname(lapply(fit$models, coefficients_of)),
  # Whoever has the competing event outlasts every case.
  horizons = at_horizons(stored, function(risk, horizon) with(stored, list(
    harrell_c = concordance_of(ifelse(status == 2, max(time) + 1, time), status == 1, risk, ymax = horizon)
  )))
))
