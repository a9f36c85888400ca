# mice, for missing.py: Rscript missing.R DATA OUT IMPUTATIONS. The outcome is y, with time if there is one.
suppressMessages({ library(mice); library(survival) })
arguments <- commandArgs(TRUE)
patients <- read.csv(arguments[1], na.strings = "", stringsAsFactors = TRUE)
predictors <- setdiff(names(patients), c("y", "time"))
timed <- "time" %in% names(patients)
given <- patients[c(predictors, "y")]
if (timed) given$hazard <- nelsonaalen(patients, time, y)

fit <- function(each) {
  if (!timed) return(glm(reformulate(predictors, "y"), binomial, each))
  coxph(reformulate(predictors, "Surv(time, y)"), cbind(each, patients["time"]))
}
invisible(pool(lapply(complete(mice(given, m = 2, maxit = 1, printFlag = FALSE), "all"), fit)))  # loads its code
spent <- system.time({
  imputed <- mice(given, m = as.integer(arguments[3]), maxit = 10, printFlag = FALSE, seed = 1)
  found <- pool(lapply(complete(imputed, "all"), fit))$pooled
})
write.csv(cbind(found, seconds = spent[["user.self"]] + spent[["sys.self"]]), arguments[2], row.names = FALSE)
