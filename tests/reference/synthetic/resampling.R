# Cross-validation, leave-one-out, the bootstrap and leaving out each centre, for plain regression.
source("common.R")
library(ipred)
patients <- read_data("development")
fold <- read_data("folds")$fold
resamples <- read_data("resamples")
everyone <- seq_len(nrow(patients))

# Everyone's prediction, from a model of these rows.
predict_from <- function(rows, kind) {
  unname(predict(regress(formulas[[kind]], families[[kind]], patients[rows, ]), patients, "response"))
}
held_out <- function(group, kind) {
  unsplit(lapply(split(everyone, group), function(rows) predict_from(-rows, kind)[rows]), group)
}

# Efron and Tibshirani (1997). `each` has a column of predictions for each resample.
out_of_bag <- function(loss, y, apparent, each) {
  each[sapply(resamples, function(rows) everyone %in% rows)] <- NA
  own <- mean(loss(y, apparent))
  left_out <- mean(rowMeans(loss(y, each), na.rm = TRUE), na.rm = TRUE)
  no_information <- mean(outer(y, apparent, loss))
  stopifnot(own < left_out, left_out < no_information)
  weight <- c(e632 = 0.632, e632plus = 0.632 / (1 - 0.368 * (left_out - own) / (no_information - own)))
  c(loo_bootstrap = left_out, own + weight * (left_out - own))
}

for (kind in c("binary", "continuous")) {
  y <- outcome_of(formulas[[kind]], patients)
  judge <- function(predicted, rows = everyone) performance(y[rows], predicted[rows], families[[kind]])
  by_fold <- held_out(fold, kind)
  by_patient <- held_out(everyone, kind)
  apparent <- predict_from(everyone, kind)
  each <- sapply(resamples, predict_from, kind)
  optimism <- rowMeans(sapply(names(resamples), function(b) judge(each[, b], resamples[[b]]) - judge(each[, b])))
  results <- list(
    kfold = list(predictions = by_fold, pooled = judge(by_fold),
                 fold_mean = rowMeans(sapply(split(everyone, fold), judge, predicted = by_fold))),
    leave_one_out = list(pooled = judge(by_patient)),
    optimism = list(apparent = judge(apparent), corrected = judge(apparent) - optimism),
    bootstrap_squared_error = out_of_bag(function(y, p) (y - p)^2, y, apparent, each)
  )
  if (kind == "binary") {
    results$bootstrap_misclassification <- out_of_bag(function(y, p) abs(y - (p >= 0.5)), y, apparent, each)
    results$ipred_632plus <- errorest(
      formulas$binary, transform(patients, died = factor(died)), estimator = "632plus",
      model = function(formula, data) regress(formula, binomial, data),
      predict = function(object, newdata) factor(as.integer(predict(object, newdata) >= 0), 0:1),
      est.para = control.errorest(list.tindx = as.list(resamples))
    )$error
    by_centre <- held_out(patients$centre, kind)
    centres <- lapply(split(everyone, patients$centre), judge, predicted = by_centre)
    save_values("centres", list(data = data_path("development"), formula = formulas$binary),
                list(complete_case = list(pooled = judge(by_centre), per_centre = centres)))
  }
  save_values(paste0("resampling_", kind), list(
    data = data_path("development"), formula = formulas[[kind]], family = families[[kind]],
    folds = data_path("folds"), bootstrap = data_path("resamples")
  ), results)
}
