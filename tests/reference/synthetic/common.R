# What every script here shares. Run a script in this folder: Rscript fits.R

invisible(Sys.setlocale("LC_COLLATE", "C"))  # the first level in ASCII order is the reference

# Tolerances far inside those of the tests, so that a gap is ours and not R's.
converged <- glm.control(epsilon = 1e-13, maxit = 100)
cox_converged <- survival::coxph.control(eps = 1e-11, iter.max = 100)

# Paths inside the values are as the tests' reference_csv takes them.
data_path <- function(name) sprintf("synthetic/data/%s.csv", name)

read_data <- function(name) read.csv(file.path("..", data_path(name)), na.strings = "", stringsAsFactors = TRUE)

# Returns the table as the tests will read it.
save_data <- function(name, table) {
  write.csv(table, file.path("..", data_path(name)), row.names = FALSE, quote = FALSE, na = "")
  invisible(read_data(name))
}

# A data frame becomes an object of columns, a matrix a list of rows, and a named vector an object.
save_values <- function(name, inputs, results) {
  plain <- function(x) {
    if (inherits(x, "formula")) return(deparse1(x, width.cutoff = 500))
    if (is.data.frame(x)) return(lapply(x, function(column) I(unname(column))))
    if (is.list(x) || !is.null(names(x))) return(lapply(x, plain))
    x
  }
  packages <- sort(c("base", names(sessionInfo()$otherPkgs)))
  versions <- sapply(packages, function(package) as.character(packageVersion(package)))
  jsonlite::write_json(
    plain(list(inputs = inputs, versions = versions, results = results)), sprintf("values/%s.json", name),
    auto_unbox = TRUE, digits = I(12), na = "null", pretty = 1
  )
}

# One model for each kind of outcome, on the columns that patients.R makes.
formulas <- list(
  binary = died ~ age + sex + stage + marker + sbp,
  continuous = walk ~ age + sex + stage + marker + sbp,
  multiclass = discharge ~ age + sex + stage + marker + sbp,
  survival = Surv(days, status) ~ age + sex + stage + log1p(nodes) + sbp
)
families <- c(binary = "binomial", continuous = "gaussian", multiclass = "multinomial", survival = "cox")

outcome_of <- function(formula, patients) unname(model.response(model.frame(formula, patients)))

coefficients_of <- function(fit) {
  data.frame(term = names(coef(fit)), estimate = coef(fit), se = sqrt(diag(vcov(fit))))
}

with_interval <- function(estimate, se) {
  margin <- qnorm(0.975) * unname(se)
  c(estimate = unname(estimate), lower = unname(estimate) - margin, upper = unname(estimate) + margin)
}

roc_curve <- function(y, risk) pROC::roc(y, risk, levels = 0:1, direction = "<")

regress <- function(formula, family, patients) glm(formula, family, patients, control = converged)

# The main measures of a yes/no or a numeric outcome.
performance <- function(y, predicted, family) {
  mse <- mean((y - predicted)^2)
  if (family == "gaussian") {
    return(c(mse = mse, mae = mean(abs(y - predicted)), r2 = 1 - mse / mean((y - mean(y))^2),
             slope = coef(lm(y ~ predicted))[[2]], mean_difference = mean(y) - mean(predicted)))
  }
  log_odds <- qlogis(predicted)
  c(auc = as.numeric(roc_curve(y, predicted)$auc), brier = mse,
    log_loss = -mean(dbinom(y, 1, predicted, log = TRUE)),
    slope = coef(glm(y ~ log_odds, binomial, control = converged))[[2]],
    offset_intercept = coef(glm(y ~ offset(log_odds), binomial, control = converged))[[1]])
}
