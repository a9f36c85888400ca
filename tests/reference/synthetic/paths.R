# The lasso, elastic net and ridge: their paths, their cross-validation, and nested cross-validation.
source("common.R")
library(glmnet)
library(survival)

path_of <- function(fit, x, family) {
  by_penalty <- function(beta) t(as.matrix(beta))
  if (family == "multinomial") {
    risks <- aperm(predict(fit, x[1:5, ], type = "response"), c(3, 1, 2))
    return(list(beta = lapply(fit$beta, by_penalty), probability_first_rows = risks))
  }
  list(beta = by_penalty(fit$beta), nonzero = fit$df, link_first_rows = t(predict(fit, x[1:5, ])))
}

nested <- function(x, y, family, lambda, folds) {
  tuned <- lapply(1:5, function(outer) {
    training <- folds$outer != outer
    cv.glmnet(x[training, ], y[training], family = family, lambda = lambda, thresh = 1e-14,
              foldid = folds[[paste0("inner_", outer)]][training])
  })
  lapply(c(lambda_min = "lambda.min", lambda_1se = "lambda.1se"), function(rule) {
    every <- sapply(tuned, predict, x, s = rule, type = "response")
    list(chosen = sapply(tuned, `[[`, rule), predictions = every[cbind(seq_along(y), folds$outer)])
  })
}

save_paths <- function(name, formula, family, data = "development", folds = "folds", smallest = 0.01) {
  inputs <- list(data = data_path(data), folds = data_path(folds), formula = formula, family = family)
  patients <- read_data(data)
  folds <- read_data(folds)
  x <- model.matrix(formula, patients)[, -1]
  y <- outcome_of(formula, patients)
  # glmnet keeps a patient censored on the day of an event at risk only if the rows happen to be in order.
  if (family == "cox") y <- Surv(y[, 1] + (1 - y[, 2]) / 2, y[, 2])
  largest <- glmnet(x, y, family)$lambda[1]
  results <- lapply(c(lasso = 1, elastic_net = 0.5, ridge = 0), function(alpha) {
    lambda <- signif(1.05 * largest / max(alpha, 0.05) * smallest^(0:7 / 7), 5)
    cv <- cv.glmnet(x, y, family = family, alpha = alpha, lambda = lambda, foldid = folds$fold,
                    thresh = 1e-20, maxit = 1e7)
    list(alpha = alpha, lambda = lambda, path_converged = path_of(cv$glmnet.fit, x, family),
         cv_converged = list(cvm = unname(cv$cvm), cvsd = unname(cv$cvsd),
                             lambda_min = cv$lambda.min, lambda_1se = cv$lambda.1se))
  })
  results$lasso$lambda_max <- largest
  if (family %in% c("binomial", "gaussian")) {
    results$lasso$nested_cv <- nested(x, y, family, results$lasso$lambda, folds)
  }
  save_values(paste0("glmnet_", name), inputs, results)
}

for (kind in names(formulas)) save_paths(kind, formulas[[kind]], families[[kind]])
save_paths("wide", died ~ ., "binomial", data = "wide", folds = "wide_folds", smallest = 0.05)
