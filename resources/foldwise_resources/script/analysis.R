# Refits the regressions of one Foldwise analysis, and recomputes every model's main figures.
#
# THIS FOLDER HOLDS PATIENT DATA. Keep and share it as you would the original file.
#
# Run it with:  Rscript analysis.R
#
#   patients.csv, external.csv   the rows analysed, with categories as the numbers of their levels
#   splits.csv                   the rows that each split held out, left unused or (if not all the rest) trained on
#   predictions.csv              every model's predictions: apparent, held out, external and within resamples
#   terms-N.csv                  a regression's terms, after missing values were filled in
#   reported.csv, coefficients.csv   what Foldwise found by the published methods, to compare with

suppressPackageStartupMessages({
  library(glmnet)
  library(pROC)
  library(rms)
  library(survival)
})
options(width = 140)
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
if (length(script)) setwd(dirname(gsub("~+~", " ", script, fixed = TRUE)))

# ---- This analysis ----

{{ settings }}

development <- read.csv("patients.csv")
external <- if (file.exists("external.csv")) read.csv("external.csv")
splits <- read.csv("splits.csv")
predictions <- read.csv("predictions.csv")
reported <- read.csv("reported.csv")
for (column in names(categories)) {
  named <- function(codes) factor(codes, seq_along(categories[[column]]), categories[[column]])
  development[[column]] <- named(development[[column]])
  if (!is.null(external[[column]])) external[[column]] <- named(external[[column]])
}

# ---- Helpers. A measure is its estimate and its standard error. ----

rows_of <- function(y, rows) if (is.matrix(y)) y[rows, , drop = FALSE] else y[rows]

mean_of <- function(values, weight) {
  centre <- weighted.mean(values, weight)
  c(centre, sqrt(sum((weight * (values - centre))^2)) / sum(weight))
}

# Risks of exactly 0 and 1 have no log odds.
log_odds_of <- function(p) qlogis(if (any(p <= 0 | p >= 1)) pmin(pmax(p, 1e-6), 1 - 1e-6) else p)

logistic <- function(formula, weight) {
  assign("weight", weight, environment(formula) <- new.env(parent = environment(formula)))
  suppressWarnings(glm(formula, binomial, weights = weight, control = list(epsilon = 1e-12, maxit = 100)))
}

coefficient_of <- function(fit, term) unname(c(coef(fit)[term], sqrt(diag(vcov(fit)))[term]))

# The coefficients at one penalty, for each output. glmnet needs two columns, and does best along a path.
glmnet_at <- function(x, y, family, alpha, lambda) {
  fit <- glmnet(cbind(x, 0), y, family, alpha = alpha, lambda = lambda * 2^(8:0), thresh = 1e-14, maxit = 1e7)
  found <- coef(fit)
  lapply(if (is.list(found)) found else list(found), function(b) head(b[, ncol(b)], -1))
}

# ---- This kind of outcome ----

{{ outcome }}

# ---- The regressions, refitted ----

predicted_in <- function(own) unname(as.matrix(own[startsWith(names(own), "predicted")]))
y <- outcome_of(development)

training_rows <- function(own) {
  listed <- own$row[own$part == "training"]
  if (length(listed)) listed else setdiff(development$row, own$row)
}

for (id in seq_along(models)) {
  model <- models[[id]]
  if (is.null(model$refit)) next
  x <- as.matrix(read.csv(sprintf("terms-%d.csv", id)))
  fit <- tryCatch(model$refit(x, y), error = function(e) cat("\nR did not refit", model$label, "-", conditionMessage(e), "\n"))
  if (is.null(fit)) next
  theirs <- subset(read.csv("coefficients.csv"), model == id)
  ours <- fit$coefficients[cbind(theirs$output, theirs$term)]
  cat("\nCoefficients of", model$label, "\n")
  print(data.frame(output = model$outputs[theirs$output], term = model$terms[theirs$term], R = signif(ours, 6),
                   Foldwise = signif(theirs$coefficient, 6)), row.names = FALSE, right = FALSE)
  if (!model$in_splits) next
  held_out <- subset(predictions, model == id & set == "held out")
  gaps <- sapply(head(unique(held_out$split), most_refits), function(number) {
    own <- held_out[held_out$split == number, ]
    rows <- training_rows(splits[splits$split == number, ])
    again <- tryCatch(model$refit(x[rows, , drop = FALSE], rows_of(y, rows)), error = function(e) NULL)
    if (is.null(again)) NA else max(abs(again$predict(x[own$row, , drop = FALSE]) - predicted_in(own)))
  })
  cat(sprintf("Refitted in %d training sets: its held-out predictions differ from Foldwise's by at most %.1g.\n",
              sum(!is.na(gaps)), max(gaps, 0, na.rm = TRUE)))
}

# ---- The main figures, from each model's predictions ----

# A row for each measure, with its estimate and its variance.
measured <- function(own, patients = development) {
  y <- rows_of(outcome_of(patients), own$row)
  found <- measure(y, structure(predicted_in(own), score = c(own$score, NA)[seq_len(nrow(own))]), patients$weight[own$row])
  if (!is.null(own$lower)) {  # an amount is predicted with a range
    amount <- cbind(y)[, 1]
    found$range_coverage <- c(mean(own$lower <= amount & amount <= own$upper), NA)
  }
  found <- do.call(rbind, found)
  cbind(estimate = found[, 1], variance = found[, 2]^2)
}

# Each pass, a repeat of cross-validation or a resample, is measured as one set. Repeats add no patients,
# so the variances are averaged too. A pass in which a measure is undefined does not count for it.
over_passes <- function(own) {
  each <- lapply(split(own, own$pass), function(one) tryCatch(measured(one), error = function(e) NULL))
  apply(simplify2array(Filter(length, each)), 1:2, mean, na.rm = TRUE)
}

# The corrected figures take the interval of the apparent one, shifted.
corrected <- function(own, how, no_information) {
  apparent <- measured(own[own$set == "apparent", ])
  out_of_bag <- over_passes(own[own$set == "held out", ])
  value <- function(name) {
    start <- apparent[name, "estimate"]
    left_out <- out_of_bag[name, "estimate"]
    if (how[[name]] == "optimism_corrected") return(start - optimism[name])
    blend <- 0.368 * start + 0.632 * left_out
    if (how[[name]] == "632") return(blend)
    rate <- min(max((left_out - start) / (no_information[[name]] - start), 0), 1)
    blend + rate * (no_information[[name]] - start) * 0.368 * 0.632 * rate / (1 - 0.368 * rate)
  }
  resamples <- own[own$set %in% c("held out", "training"), ]
  optimism <- if (any(how == "optimism_corrected")) rowMeans(sapply(split(resamples, resamples$split), function(everyone) {
    drawn <- training_rows(splits[splits$split == everyone$split[1], ])
    measured(everyone[match(drawn, everyone$row), ])[, "estimate"] - measured(everyone)[, "estimate"]
  }))
  for (name in names(how)[how != "out_of_bag"]) out_of_bag[name, ] <- c(value(name), apparent[name, "variance"])
  out_of_bag
}

recomputed <- function(wanted) {
  own <- predictions[predictions$model == wanted$model[1], ]
  how <- setNames(wanted$method, wanted$measure)
  found <- switch(wanted$set[1],
    "external" = measured(own[own$set == "external", ], external),
    "resamples" = corrected(own, how, setNames(wanted$no_information, wanted$measure)),
    over_passes(own[own$set == wanted$set[1], ])
  )[wanted$measure, , drop = FALSE]
  estimate <- pmin(pmax(found[, "estimate"], wanted$least), wanted$most)
  margin <- if (independent_rows) qnorm(0.975) * sqrt(found[, "variance"]) else NA
  limit <- function(side) {
    end <- ifelse(wanted$log_scale, estimate * exp(side * margin / estimate), estimate + side * margin)
    pmin(pmax(end, wanted$least), wanted$most)
  }
  data.frame(wanted, value = estimate, low = limit(-1), high = limit(1))
}

figures <- do.call(rbind, lapply(split(reported, reported[c("column", "model", "set")], drop = TRUE), recomputed))
figures <- figures[order(figures$model, figures$column), ]
shown <- function(value, lower, upper) {
  ifelse(is.na(lower), sprintf("%.4f", value), sprintf("%.4f (%.4f to %.4f)", value, lower, upper))
}
cat("\nMain figures by published methods, with 95% confidence intervals where R has a function for them\n")
print(with(figures, data.frame(
  model = sapply(models, `[[`, "label")[model], column, measure,
  R = shown(value, low, high), Foldwise = shown(estimate, lower, upper)
)), row.names = FALSE, right = FALSE)
cat(sprintf("\nLargest difference from Foldwise: %.1g in an estimate, and %.1g in a limit.\n",
            max(abs(figures$value - figures$estimate)),
            max(abs(c(figures$low - figures$lower, figures$high - figures$upper)), 0, na.rm = TRUE)))
