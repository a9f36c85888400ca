# The R side of peers.py: Rscript peers.R WORK DATA.csv OUT.json FOLDS PROCESSOR.
# Times the work alone, on one core.
suppressMessages({ library(survival); library(glmnet); library(rms); library(pROC); library(ranger) })
arguments <- commandArgs(TRUE)
d <- read.csv(arguments[2])
x <- as.matrix(d[grep("^x", names(d))])

clock <- function() if (as.logical(arguments[5])) sum(proc.time()[1:2]) else as.numeric(Sys.time())

# Quick work is repeated for two seconds, and its best time counts.
timed <- function(work) {
  times <- c()
  while (sum(times) < 2) {
    start <- clock()
    value <- work()
    times <- c(times, clock() - start)
  }
  c(list(seconds = min(times)), value)
}
area <- function(y, p) as.numeric(auc(y, p, direction = "<", quiet = TRUE))

path <- function(family, y) timed(function() {
  fit <- cv.glmnet(x, y, family = family, foldid = d$fold + 1)
  list(lambda = fit$lambda, value = min(fit$cvm))
})
forest <- function(rows, size) ranger(
  x = x[rows, ], y = factor(d$y[rows]), probability = TRUE, num.trees = 200, min.node.size = size,
  num.threads = 1, oob.error = FALSE, verbose = FALSE)
risk <- function(fit, rows) predict(fit, x[rows, ], num.threads = 1)$predictions[, "1"]
tuned_forest <- function(train) {
  sizes <- c(10, 40, 160)
  inner <- sample(rep_len(1:5, length(train)))
  loss <- sapply(sizes, function(size) sum(sapply(1:5, function(k) {
    p <- risk(forest(train[inner != k], size), train[inner == k])
    -sum(log(pmax(ifelse(d$y[train[inner == k]] == 1, p, 1 - p), 1e-3)))
  })))
  forest(train, sizes[which.min(loss)])
}

set.seed(1)
found <- switch(arguments[1],
  binary = path("binomial", d$y),
  continuous = path("gaussian", d$y),
  survival = path("cox", Surv(d$time, d$y)),
  optimism = timed(function() {
    corrected <- validate(lrm(y ~ ., d[c("y", colnames(x))], x = TRUE, y = TRUE), B = 200)
    list(value = 0.5 + corrected["Dxy", "index.corrected"] / 2)
  }),
  interval = timed(function() list(value = ci.auc(
    d$y, d$x0, direction = "<", quiet = TRUE, method = "bootstrap", boot.n = 2000, progress = "none")[1])),
  forest = timed(function() list(value = mean(sapply(seq_len(as.integer(arguments[4])) - 1, function(k) {
    area(d$y[d$fold == k], risk(tuned_forest(which(d$fold != k)), which(d$fold == k)))
  })))))
jsonlite::write_json(found, arguments[3], auto_unbox = TRUE, digits = NA)
