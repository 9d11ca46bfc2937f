# Answers each line of input, a seed and the parameters, with one line of summaries.

# The quartiles of 99 lifetimes. Return NA if a simulation fails.
simulate <- function(scale, shape) {
  lifetimes <- sort(rweibull(99, shape = shape, scale = scale))
  lifetimes[c(25, 50, 75)]
}

input <- file("stdin", open = "r")
while (length(line <- readLines(input, n = 1)) > 0) {
  request <- as.numeric(strsplit(line, " ", fixed = TRUE)[[1]])
  set.seed(request[1])
  summaries <- do.call(simulate, as.list(request[-1]))
  # Standard output is for replies alone: use message() for anything else.
  cat(sprintf("%.17g", summaries), "\n")
  flush(stdout())
}
