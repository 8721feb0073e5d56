# Prints the CPU seconds that R takes for the ANOVA, Tukey's HSD and the mixed model on each CSV file given.
suppressPackageStartupMessages({
  library(afex)
  library(emmeans)
  library(lmerTest)
})
emm_options(lmer.df = "satterthwaite", lmerTest.limit = Inf)

analyze <- function(ratings) {
  factors <- intersect(c("rater", "paper", "item"), names(ratings))
  terms <- sprintf("(1|%s)", c(factors, paste0(factors, ":system")))
  for (d in split(ratings, ratings$dimension)) {
    fit <- aov_ez("rater", "score", d, within = "system", fun_aggregate = mean, include_aov = TRUE)
    summary(fit)
    summary(pairs(emmeans(fit, "system", model = "univariate")), infer = TRUE)
    model <- do.call(lmerTest::lmer, list(reformulate(c("system", terms), "score"), d))
    anova(model)
    summary(pairs(emmeans(model, "system", data = d)), infer = TRUE)
  }
}

seconds <- function(ratings) sum(system.time(suppressMessages(suppressWarnings(analyze(ratings))))[1:2])

# The arguments are a file to warm up on, the file to time, and the number of runs.
arguments <- commandArgs(TRUE)
invisible(seconds(read.csv(arguments[1])))
cat(min(replicate(as.integer(arguments[3]), seconds(read.csv(arguments[2])))))
