# The R side of peers.py: Rscript peers.R PACKAGE FAMILY HORIZON, in a folder with x.csv, y.csv and new.csv.
# For a Cox model, y is the time and weight is the status.
arguments <- commandArgs(TRUE)
family <- arguments[2]
horizon <- as.numeric(arguments[3])
x <- as.matrix(read.csv("x.csv"))
new <- as.matrix(read.csv("new.csv"))
outcome <- read.csv("y.csv")
set.seed(1)

# The lasso at the penalty with the least cross-validated deviance.
lasso <- function() {
  suppressMessages({ library(glmnet); library(survival) })
  if (family == "ordinal") family <- "multinomial"
  if (family != "cox") {
    fit <- cv.glmnet(x, outcome$y, weights = outcome$weight, family = family)
    return(drop(predict(fit, new, s = "lambda.min", type = "response")))
  }
  y <- Surv(pmax(outcome$y, 1e-3), outcome$weight)
  fit <- cv.glmnet(x, y, family = "cox")
  score <- drop(predict(fit, x, s = "lambda.min"))
  hazard <- sum(sapply(y[y[, 2] == 1 & y[, 1] <= horizon, 1], function(t) 1 / sum(exp(score[y[, 1] >= t]))))
  1 - exp(-hazard * exp(drop(predict(fit, new, s = "lambda.min"))))
}

# A shrinkage spline for each number with ten values or more, and one ridge penalty on all other terms.
additive <- function() {
  suppressMessages(library(mgcv))
  smooth <- apply(x, 2, function(values) length(unique(values)) >= 10)
  frame <- function(m) c(as.data.frame(m), list(rest = m[, !smooth, drop = FALSE]))
  terms <- c(sprintf("s(%s, bs = 'ts', k = 5)", colnames(x)[smooth]), if (!all(smooth)) "rest")
  formula <- reformulate(terms, "y")
  penalty <- if (!all(smooth)) list(rest = list(diag(sum(!smooth))))
  data <- c(frame(x), outcome)
  if (family == "multinomial") {
    others <- max(outcome$y)
    formulas <- c(formula, rep(list(reformulate(terms)), others - 1))
    return(predict(gam(formulas, multinom(others), data, optimizer = "efs"), frame(new), type = "response"))
  }
  if (family == "ordinal") data$y <- data$y + 1
  model <- switch(family,
    cox = cox.ph(), binomial = binomial(), gaussian = gaussian(), poisson = nb(), ordinal = ocat(R = max(data$y)))
  fit <- gam(formula, model, data, weights = weight, paraPen = penalty, method = "REML")
  predicted <- predict(fit, c(frame(new), list(y = rep(horizon, nrow(new)))), type = "response")
  if (family == "cox") 1 - predicted else predicted
}

predicted <- suppressWarnings(if (arguments[1] == "glmnet") lasso() else additive())
write.csv(predicted, "predicted.csv", row.names = FALSE)
