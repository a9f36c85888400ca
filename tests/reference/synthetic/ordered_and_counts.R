# Ordered levels and counts: fits on 250 patients, and measures on 150 others.
source("common.R")
suppressMessages({ library(MASS); library(rms); library(glmnet) })

set.seed(20)
n <- 400
patients <- data.frame(
  age = round(rnorm(n, 68, 11)), marker = round(rlnorm(n, 1, 0.6), 2),
  stage = sample(c("a", "b", "c"), n, TRUE), years = round(runif(n, 0.3, 3), 2)
)
score <- with(patients, 0.04 * (age - 68) + 0.25 * marker + 0.6 * (stage == "c") - 0.9)
patients$grade <- findInterval(1.4 * score + rlogis(n), c(-2, -0.8, 0.2, 0.3, 1.5, 2.6))  # 3 is rare
patients$visits <- rnbinom(n, size = 1.6, mu = patients$years * exp(0.6 * score))
development <- save_data("ordered_development", patients[1:250, ])
external <- save_data("ordered_external", patients[-(1:250), ])

odds <- orm(grade ~ age + marker + stage, development, eps = 1e-10, maxit = 50)
by_polr <- polr(factor(grade) ~ age + marker + stage, development, Hess = TRUE, control = list(reltol = 1e-15))
slopes <- names(coef(by_polr))
risks <- predict(odds, external, type = "fitted.ind")
lp <- predict(odds, external)
above <- t(apply(risks, 1, function(p) rev(cumsum(rev(p)))))[, -1]
ordinal <- list(
  slopes = unname(tail(coef(odds), 4)), intercepts = unname(head(coef(odds), -4)),
  slopes_by_polr = unname(coef(by_polr)), se = unname(tail(sqrt(diag(vcov(odds))), 4)), risks = unname(risks),
  c_index = survival::concordance(external$grade ~ lp)$concordance,
  rps = mean((outer(external$grade, 0:5, ">") - above)^2),
  log_loss = -mean(log(risks[cbind(seq_along(lp), external$grade + 1)])),
  calibration_slope = tail(coef(orm(external$grade ~ lp, eps = 1e-10, maxit = 50)), 1)[[1]],
  mean_difference = mean(external$grade - risks %*% 0:6),
  auc_4_to_6 = as.numeric(roc_curve(as.numeric(external$grade >= 4), above[, 4])$auc)
)

rates <- glm.nb(visits ~ age + marker + stage + offset(log(years)), development, control = converged)
plain <- glm(formula(rates), poisson, development, control = converged)
rate <- predict(rates, transform(external, years = 1), type = "response")
expected <- rate * external$years
mean_deviance <- function(mu) mean(poisson()$dev.resids(external$visits, mu, 1))
null_theta <- glm.nb(visits ~ offset(log(years)), development, control = converged)$theta
penalties <- c(0.2, 0.05, 0.01)
glmnet.control(epsnr = 1e-14, mxitnr = 500)
lasso <- glmnet(
  model.matrix(~ age + marker + stage, development)[, -1], development$visits, offset = log(development$years),
  family = negative.binomial(null_theta), lambda = penalties, thresh = 1e-18
)
count <- list(
  coefficients = coefficients_of(rates), theta = rates$theta, rate = unname(rate),
  p_against_poisson = pchisq(2 * c(logLik(rates) - logLik(plain)), 1, lower.tail = FALSE) / 2,
  deviance = mean_deviance(expected),
  deviance_explained = 1 - mean_deviance(expected) / with(external, mean_deviance(years * sum(visits) / sum(years))),
  calibration_slope = coef(glm.nb(visits ~ log(rate) + offset(log(years)), external, control = converged))[[2]],
  oe_ratio = sum(external$visits) / sum(expected), mae = mean(abs(external$visits - expected)),
  penalties = penalties, lasso = unname(t(as.matrix(coef(lasso))))
)

save_values(
  "ordered_and_counts", list(development = data_path("ordered_development"), external = data_path("ordered_external")),
  list(ordinal = ordinal, count = count)
)
