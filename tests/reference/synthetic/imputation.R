# Multiple imputation by mice, and Rubin's rules.
source("common.R")
library(mice)
library(survival)
set.seed(2)
patients <- rbind(read_data("development"), read_data("external"))
lose <- function(values, log_odds) replace(values, runif(length(values)) < plogis(log_odds), NA)
patients <- save_data("with_gaps", transform(
  patients[c("age", "sex", "stage", "marker", "sbp", "died", "days", "status")],
  marker = lose(marker, -1.2 - 0.05 * (age - 62)), stage = lose(stage, -1.5), sex = lose(sex, -2 + 0.03 * (age - 62))
))
predictors <- c("age", "sex", "stage", "marker", "sbp")

pooled <- function(outcome, fit) {
  imputed <- mice(cbind(patients[predictors], outcome), m = 100, maxit = 5, printFlag = FALSE)
  found <- pool(lapply(complete(imputed, "all"), fit))$pooled
  with(found, data.frame(term, estimate, se = sqrt(t), within = ubar, between = b, df, complete_df = dfcom))
}

save_values("imputation", list(data = data_path("with_gaps"), predictors = predictors, imputations = 100), list(
  binary = pooled(patients["died"], function(each) glm(reformulate(predictors, "died"), binomial, each)),
  survival = pooled(
    data.frame(status = patients$status, hazard = nelsonaalen(patients, days, status)),
    function(each) coxph(reformulate(predictors, "Surv(days, status)"), cbind(each, patients["days"]))
  )
))
