# The synthetic patients, and the folds and resamples that R and the tests both use.
source("common.R")
set.seed(1)

draw_patients <- function(n, older) {
  age <- round(rnorm(n, 62 + older, 11))
  sex <- sample(c("F", "M"), n, replace = TRUE)
  stage <- sample(c("I", "II", "III"), n, replace = TRUE, prob = c(0.45, 0.35, 0.2))
  marker <- round(rlnorm(n, 1 + 0.015 * (age - 62), 0.5), 2)
  nodes <- rnbinom(n, size = 1, mu = 3)
  sbp <- round(rnorm(n, 130 + 0.5 * (age - 62), 16))
  severity <- 0.05 * (age - 62) + 0.3 * (sex == "M") + c(I = 0, II = 0.5, III = 1.2)[stage] +
    0.7 * (log(marker) - 1) + 0.3 * log1p(nodes) - 0.9
  leaning <- cbind(care = severity, home = -severity / 2, rehab = 0) - log(matrix(rexp(3 * n), n))
  # Follow-up ends on a visit every ten days, so events tie with each other and with censoring.
  censored <- runif(n, 100, 1500)
  event <- rexp(n, exp(severity) / 900)
  competing <- rexp(n, exp(0.04 * (age - 62)) / 1500)
  visit <- function(time) 10 * ceiling(time / 10)
  data.frame(
    centre = sample(c("East", "North", "South", "West"), n, replace = TRUE), age, sex, stage, marker, nodes, sbp,
    died = rbinom(n, 1, plogis(severity - 0.4)),
    walk = round(rnorm(n, 400 - 50 * severity, 60), 1),
    discharge = colnames(leaning)[max.col(leaning, "first")],
    days = visit(pmin(censored, event)), status = as.integer(event < censored),
    first_days = visit(pmin(censored, event, competing)),
    first_event = max.col(-cbind(censored, event, competing), "first") - 1
  )
}

draw_folds <- function(n) {
  folds <- data.frame(fold = sample(rep_len(1:5, n)), outer = sample(rep_len(1:5, n)))
  for (outer in 1:5) {
    training <- folds$outer != outer
    folds[training, paste0("inner_", outer)] <- sample(rep_len(1:5, sum(training)))
  }
  folds
}

save_data("development", draw_patients(200, older = 0))
save_data("external", draw_patients(150, older = 4))
save_data("folds", draw_folds(200))
save_data("resamples", data.frame(b = replicate(25, sample(200, replace = TRUE))))

# More predictors than patients.
genes <- round(matrix(rnorm(50 * 60), 50) + rnorm(50) / 2, 2)
save_data("wide", data.frame(died = rbinom(50, 1, plogis(2 * genes[, 1] - genes[, 2])), gene = genes))
save_data("wide_folds", draw_folds(50))
