# Multinomial regression, and its measures in the external patients.
source("common.R")
library(nnet)
library(pROC)
external <- read_data("external")
fit <- multinom(formulas$multiclass, read_data("development"), reltol = 1e-16, maxit = 5000, Hess = TRUE, trace = FALSE)
stored <- save_data("class_risks", data.frame(y = external$discharge, round(predict(fit, external, "probs"), 9)))
risks <- as.matrix(stored[-1])
observed <- class.ind(stored$y)
auc <- sapply(fit$lev, function(class) as.numeric(roc_curve(observed[, class], risks[, class])$auc))

save_values("multiclass", list(
  data = data_path("development"), test_data = data_path("external"), formula = formulas$multiclass,
  classes = fit$lev, predictions = data_path("class_risks")
), list(
  coefficients = coef(fit), se = summary(fit)$standard.errors, deviance = deviance(fit),
  measures = list(
    auc_hand_till = as.numeric(multiclass.roc(stored$y, risks)$auc),
    auc_one_vs_rest = auc, auc_macro = mean(auc), auc_weighted = sum(auc * colMeans(observed)),
    brier = sum((observed - risks)^2) / nrow(risks),
    log_loss = -mean(log(risks[observed == 1])),
    accuracy = mean(predict(fit, external) == stored$y)
  )
))
