# Discrimination, calibration and thresholds of fixed risks: smooth, coarse, and overconfident.
source("common.R")
library(pROC)
external <- read_data("external")
log_odds <- predict(regress(formulas$binary, binomial, read_data("development")), external)
risks <- save_data("risks", data.frame(
  y = external$died,
  p_full = round(plogis(log_odds), 6),
  p_ties = pmin(pmax(round(plogis(log_odds), 1), 0.1), 0.9),
  p_extreme = round(plogis(3 * log_odds), 2)
))
y <- risks$y
stopifnot(0:1 %in% risks$p_extreme)

counts <- function(p, threshold) {
  positive <- p >= threshold
  list(tp = sum(positive & y), fp = sum(positive & !y), fn = sum(!positive & y), tn = sum(!positive & !y))
}
f_score <- function(p, threshold, beta) with(counts(p, threshold), tp / (tp + (beta^2 * fn + fp) / (1 + beta^2)))

share <- function(yes, no) {
  if (yes + no == 0) return(c(estimate = NA))
  wilson <- suppressWarnings(prop.test(yes, yes + no, correct = FALSE))$conf.int
  c(estimate = yes / (yes + no), lower = wilson[1], upper = wilson[2])
}

at_threshold <- function(threshold, p) with(counts(p, threshold), list(
  threshold = threshold, sensitivity = share(tp, fn), specificity = share(tn, fp), ppv = share(tp, fp),
  npv = share(tn, fn), f1 = f_score(p, threshold, 1), f2 = f_score(p, threshold, 2)
))

net_benefit <- function(p) {
  sapply(1:99 / 100, function(threshold) with(counts(p, threshold), tp - fp * threshold / (1 - threshold))) / length(y)
}

calibration <- function(p) {
  log_odds <- qlogis(pmin(pmax(p, 1e-6), 1 - 1e-6))
  last <- function(fit) with(tail(coefficients_of(fit), 1), with_interval(estimate, se))
  list(slope = last(glm(y ~ log_odds, binomial, control = converged)),
       offset_intercept = last(glm(y ~ offset(log_odds), binomial, start = 0, control = converged)))
}

smooth_calibration <- function(p) {
  error <- abs(lowess(p, y, iter = 0)$y - sort(p))
  c(ici = mean(error), e50 = median(error), e90 = quantile(error, 0.9)[[1]], emax = max(error))
}

hosmer_lemeshow <- function(p) {
  tenth <- cut(p, unique(quantile(p, 0:10 / 10)), include.lowest = TRUE)
  groups <- aggregate(data.frame(n = 1, observed = y, expected = p), list(tenth), sum)[-1]
  statistic <- with(groups, sum((observed - expected)^2 / (expected * (1 - expected / n))))
  c(groups, statistic = statistic, p_df_g = pchisq(statistic, nrow(groups), lower.tail = FALSE))
}

measures <- function(p) {
  log_loss <- -mean(log(pmax(dbinom(y, 1, p), 1e-15)))
  null_loss <- -mean(dbinom(y, 1, mean(y), log = TRUE))
  cuts <- sort(unique(p), decreasing = TRUE)
  f2 <- sapply(cuts, f_score, p = p, beta = 2)
  list(
    brier = mean((y - p)^2),
    scaled_brier = 1 - mean((y - p)^2) / mean((y - mean(y))^2),
    log_loss = log_loss,
    r2 = c(nagelkerke = expm1(2 * (log_loss - null_loss)) / expm1(-2 * null_loss)),
    auc = setNames(ci.auc(roc_curve(y, p))[1:3], c("lower", "auc", "upper")),
    discrimination_slope = coef(lm(p ~ y))[[2]],
    mean_difference = mean(y - p),
    oe_ratio = exp(with_interval(log(mean(y) / mean(p)), sqrt(1 / sum(y) - 1 / length(y)))),
    calibration = calibration(p),
    smooth_calibration = smooth_calibration(p),
    hosmer_lemeshow = hosmer_lemeshow(p),
    thresholds = lapply(c(0.1, 0.3, 0.5, 0.95), at_threshold, p),
    precision_recall = c(average_precision = mean(sapply(p[y == 1], function(own) mean(y[p >= own]))),
                         max_f2 = max(f2), max_f2_threshold = cuts[which.max(f2)]),
    net_benefit = list(model = net_benefit(p), treat_all = net_benefit(1))
  )
}

results <- lapply(risks[-1], measures)
for (other in c("p_ties", "p_extreme")) {
  test <- roc.test(roc_curve(y, risks$p_full), roc_curve(y, risks[[other]]), method = "delong")
  results$paired_delong[[paste0("p_full_vs_", other)]] <-
    c(difference = -diff(test$estimate)[[1]], lower = test$conf.int[1], upper = test$conf.int[2])
}
save_values("metrics", list(predictions = data_path("risks")), results)
