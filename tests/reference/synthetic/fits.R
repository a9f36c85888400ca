# Linear and logistic regression, with and without restricted cubic splines.
source("common.R")
library(rms)
development <- read_data("development")
external <- read_data("external")

for (kind in c("binary", "continuous")) {
  formula <- formulas[[kind]]
  family <- families[[kind]]
  fit <- regress(formula, family, development)
  judge <- function(patients) performance(outcome_of(formula, patients), predict(fit, patients, "response"), family)
  save_values(
    paste0("fit_", kind),
    list(data = data_path("development"), test_data = data_path("external"), formula = formula, family = family),
    list(coefficients = coefficients_of(fit), summary = c(n = nobs(fit), deviance = deviance(fit)),
         apparent = judge(development), test = judge(external))
  )
}

formula <- died ~ rcs(age, 4) + rcs(marker, 3) + rcs(sbp, 5) + stage
fit <- lrm(formula, development, x = TRUE, eps = 1e-10)
save_values("splines", list(data = data_path("development"), formula = formula), list(
  knots = lapply(fit$Design$parms[c("age", "marker", "sbp")], unname),
  design_first_rows = fit$x[1:5, ],
  coefficients = coefficients_of(fit),
  fitted = unname(plogis(fit$linear.predictors)),
  wald_tests = list(chi2 = unname(anova(fit)[, "Chi-Square"]))
))
