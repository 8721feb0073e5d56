# Repeats the analysis of d2s-eval in R.
#
#   install.packages(c("afex", "emmeans", "lmerTest", "sandwich", "jsonlite"))
#   Rscript reproduce.R
#
# Reads whichever of ratings.csv, rankings.csv, choices.csv, picks.csv, options.csv and spans.csv are in this
# script's folder. Prints the main tables and writes reproduced.json, with the key names of
# `d2s-eval analyze --json`.
#
#   ratings                     everything; a true `lower_is_better` puts the lowest mean first
#   choices, picks, rankings    wins, ties, losses, strengths, their errors, and the test for "holds"
#   options                     shares, log odds with their errors, and the test for "holds"
#   spans                       the standings by penalty, the mixed model, and the test for "holds"
#
# Left out are the intervals of Krippendorff's alpha, of strengths and of shares, the standings by group, the
# reanalysis with excluded raters, equivalence, effect sizes, the ordinal check and stopping rules. Beyond ratings,
# so are agreement, position and the verdicts "these_raters" and "these_only". The mixed model is always fitted,
# even in a study so large that d2s-eval uses clustered errors in its place.

suppressPackageStartupMessages({
  library(afex)
  library(emmeans)
  library(lmerTest)
})
emm_options(lmer.df = "satterthwaite", lmerTest.limit = Inf, msg.interaction = FALSE)

# Data ------------------------------------------------------------------------------------------------------

by_code_point <- function(x) factor(x, sort(unique(x), method = "radix"))

read_table <- function(path) {
  d <- read.csv(path, colClasses = "character", na.strings = character(), encoding = "UTF-8", check.names = FALSE)
  names(d) <- gsub("[^a-z]", "", names(d), useBytes = TRUE) # Drops a byte order mark.
  d[] <- lapply(d, sub, pattern = "^'([=+@-])", replacement = "\\1") # Exports guard these from spreadsheets.
  if (is.null(d$paper)) d$paper <- rep("", nrow(d))
  for (column in c("system", "dimension", "round")) if (is.null(d[[column]])) d[[column]] <- rep("", nrow(d))
  for (column in c("rater", "paper", "item", "system")) d[[column]] <- by_code_point(d[[column]])
  d$item <- factor(paste(as.integer(d$paper), as.integer(d$item))) # Papers may reuse item names.
  d
}

has_papers <- function(d) any(d$paper != "")
cell_means <- function(d, by) tapply(d$score, list(d[[by]], d$system), mean)

round_of <- function(d) factor(paste(as.integer(d$rater), d$item))
within_round <- function(columns, d) apply(columns, 2, function(x) x - ave(x, round_of(d)))

pairs_of <- function(grid, systems) {
  s <- summary(pairs(grid, adjust = "tukey"), infer = TRUE)
  ab <- combn(systems, 2)
  data.frame(a = ab[1, ], b = ab[2, ], estimate = s$estimate, se = s$SE, df = s$df, t = s$t.ratio,
             p = s$p.value, ci_low = s$lower.CL, ci_high = s$upper.CL)
}

# The D2S paper's method ------------------------------------------------------------------------------------

describe <- function(means) {
  n <- nrow(means)
  k <- ncol(means)
  margin <- function(m) qt(0.975, n - 1) * apply(m, 2, sd) / sqrt(n)
  centre <- colMeans(means)
  morey <- margin(sweep(means, 1, rowMeans(means))) * sqrt(k / (k - 1))
  data.frame(system = colnames(means), mean = centre, sd = apply(means, 2, sd),
             ci_low = centre - margin(means), ci_high = centre + margin(means),
             morey_ci_low = centre - morey, morey_ci_high = centre + morey, row.names = NULL)
}

rater_anova <- function(means) {
  k <- ncol(means)
  errors <- scale(means - rowMeans(means), scale = FALSE)
  if (max(abs(errors)) <= 1e-12 * max(abs(means))) return(list(status = "zero_error_variance"))
  long <- data.frame(rater = factor(row(means)), system = factor(sprintf("s%02d", col(means))), score = c(means))
  fit <- suppressWarnings(aov_ez("rater", "score", long, within = "system", include_aov = TRUE))
  table <- suppressWarnings(anova(fit, correction = "none", es = c("pes", "ges")))
  with_epsilon <- function(e) {
    df <- e * c(table$`num Df`, table$`den Df`)
    list(df1 = df[1], df2 = df[2], p = pf(table$F, df[1], df[2], lower.tail = FALSE))
  }
  spread <- svd(errors)$d[seq_len(min(k - 1, nrow(means)))]^2
  result <- list(
    F = table$F, uncorrected = with_epsilon(1), gg = with_epsilon(sum(spread)^2 / sum(spread^2) / (k - 1)),
    partial_eta_squared = table$pes, generalized_eta_squared = table$ges,
    tukey = pairs_of(emmeans(fit, "system", model = "univariate"), colnames(means))
  )
  if (k > 2 && nrow(means) >= k && min(spread) >= 1e-9 * max(spread)) {
    tests <- suppressWarnings(summary(fit))
    result$mauchly <- list(W = tests$sphericity.tests[[1]], p = min(1, tests$sphericity.tests[[2]]))
    result$hf <- with_epsilon(min(1, tests$pval.adjustments[, "HF eps"]))
    result$tukey_unpooled <- pairs_of(emmeans(fit, "system", model = "multivariate"), colnames(means))
  }
  result
}

# Rounds that show subsets of the systems -------------------------------------------------------------------

shows_subsets <- function(d) {
  sizes <- table(round_of(d))
  max(sizes) < nlevels(d$system) && mean(sizes > 1) > 0.5 &&
    qr(within_round(model.matrix(~ 0 + system, d), d))$rank == nlevels(d$system) - 1
}

# Least squares with an effect of round. The systems' effects sum to zero.
intra_block <- function(d) {
  x <- within_round(model.matrix(~ 0 + system, d), d)
  inverse <- MASS::ginv(crossprod(x))
  effects <- c(inverse %*% crossprod(x, d$score))
  residuals <- c(within_round(cbind(d$score), d) - x %*% effects)
  list(x = x, inverse = inverse, effects = setNames(effects, levels(d$system)),
       left_over = function(by) rowsum(x * residuals, d[[by]]))
}

compare_within_rounds <- function(d) {
  fit <- intra_block(d)
  k <- nlevels(d$system)
  means <- unname(fit$effects + mean(d$score - fit$effects[d$system]))
  result <- list(means = data.frame(system = levels(d$system), mean = means))

  # The error among raters is a quadratic form in the scores: its mean and variance give its scale and df.
  own <- do.call(cbind, lapply(levels(d$rater), function(rater) fit$x * (d$rater == rater)))
  left <- own - fit$x %*% fit$inverse %*% crossprod(fit$x, own)
  form <- kronecker(diag(nlevels(d$rater)), fit$inverse) %*% crossprod(left)
  by_rater <- fit$left_over("rater")
  if (sum(diag(form)) < 1e-9 || max(abs(by_rater)) < 1e-8) return(result)
  covariance <- fit$inverse * sum(by_rater %*% fit$inverse * by_rater) / sum(diag(form))
  df <- max(1, sum(diag(form))^2 / sum(form * t(form)))

  margin <- qt(0.975, df) * sqrt(diag(covariance))
  result$means <- cbind(result$means, ci_low = means - margin, ci_high = means + margin)
  result$tukey <- do.call(rbind, combn(k, 2, simplify = FALSE, function(ab) {
    estimate <- means[ab[1]] - means[ab[2]]
    se <- sqrt(sum(covariance[ab, ab] * c(1, -1, -1, 1)))
    data.frame(a = levels(d$system)[ab[1]], b = levels(d$system)[ab[2]], estimate, se, df,
               t(adjusted_test(estimate, se, df, k)))
  }))
  result$model <- mixed_model(d, within = TRUE)
  result
}

# The mixed model -------------------------------------------------------------------------------------------

# The number of levels of each term that groups the ratings unlike the systems, the residual and other terms.
estimable_terms <- function(d, within) {
  grouping <- function(columns) {
    key <- do.call(paste, lapply(d[columns], as.integer))
    match(key, unique(key))
  }
  factors <- c("rater", if (has_papers(d)) "paper", "item")
  kept <- list(seq_len(nrow(d)))
  for (term in rbind(if (!within) factors, paste0(factors, ":system"))) {
    columns <- strsplit(term, ":")[[1]]
    within_systems <- max(grouping(c(columns, "system"))) > nlevels(d$system)
    if (within_systems && !any(sapply(kept, identical, grouping(columns)))) kept[[term]] <- grouping(columns)
  }
  sapply(kept, max)[-1]
}

# The contrasts that anova() pools where there is no effect of round. The omnibus df depend a little on them.
system_basis <- function(d, coefficients) {
  k <- nlevels(d$system)
  others <- t(t(upper.tri(diag(k)) | col(diag(k)) == 1) * tabulate(d$system))[-1, ]
  cbind(0, (diag(k)[-1, ] - others / rowSums(others))[, -1], matrix(0, k - 1, coefficients - k))
}

mixed_model <- function(d, within = FALSE) {
  sizes <- estimable_terms(d, within)
  model <- fit_terms(d, names(sizes), within)
  # A few repeated ratings that happen to agree leave no residual variance, until their term is dropped.
  if (!is.null(model) || all(sizes < 0.9 * nrow(d))) return(model)
  fit_terms(d, names(sizes)[-which.max(sizes)], within)
}

# Fixed rounds leave only differences to estimate, so their level is that of the ratings.
marginal_means <- function(grid, d, within) {
  s <- confint(if (within) contrast(grid, "eff") else grid, adjust = "none")
  level <- if (within) mean(d$score - s[[2]][d$system]) else 0
  data.frame(system = levels(d$system), mean = level + s[[2]], ci_low = level + s$lower.CL,
             ci_high = level + s$upper.CL)
}

fit_terms <- function(d, terms, within) {
  if (nlevels(d$system) < 2 || nlevels(d$rater) < 2 || !length(terms)) return(NULL)
  # The default optimiser can stop just short of a variance of zero, which changes the degrees of freedom.
  control <- lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10), check.conv.singular = "ignore")
  d$round <- round_of(d)
  formula <- reformulate(c("system", if (within) "round", sprintf("(1|%s)", terms)), "score")
  tryCatch({
    fit <- do.call(lmerTest::lmer, list(formula, d, control = control))
    stopifnot("no residual variance" = max(getME(fit, "theta")) < 1000)
    test <- if (within) contestMD(fit, system_basis(d, length(fixef(fit)))) else anova(fit)
    variances <- as.data.frame(VarCorr(fit))
    grid <- emmeans(fit, "system", data = d, nuisance = if (within) "round")
    list(variances = as.list(setNames(variances$vcov, variances$grp)), reml_criterion = REMLcrit(fit),
         omnibus = list(F = test$`F value`, df1 = test$NumDF, df2 = test$DenDF, p = test$`Pr(>F)`),
         contrasts = pairs_of(grid, levels(d$system)), means = marginal_means(grid, d, within))
  }, error = function(e) message("The mixed model failed: ", conditionMessage(e)))
}

# Standings -------------------------------------------------------------------------------------------------

clusters <- function(d) c("rater", if (has_papers(d)) "paper" else "item")

# Without a mixed model: least squares with a ridge penalty of 1 on the effects of rater and item.
penalised_means <- function(d) {
  k <- nlevels(d$system)
  x <- Matrix::t(do.call(rbind, lapply(d[c("system", "rater", "item")], Matrix::fac2sparse)))
  normal <- Matrix::crossprod(x) + Matrix::Diagonal(x = as.numeric(seq_len(ncol(x)) > k))
  weights <- as.matrix(x %*% Matrix::solve(normal, diag(1, ncol(x), k)))
  means <- c(crossprod(weights, d$score))
  squares <- function(by) colSums(rowsum(weights * (d$score - means[d$system]), do.call(paste, d[by]))^2)
  by_each <- lapply(clusters(d), squares)
  variance <- pmax(by_each[[1]] + by_each[[2]] - squares(clusters(d)), by_each[[1]], by_each[[2]])
  n <- do.call(pmin, lapply(clusters(d), function(by) colSums(table(d[[by]], d$system) > 0)))
  n[n < 3] <- NA
  margin <- qt(0.975, n - 1) * sqrt(variance * n / (n - 1))
  data.frame(system = levels(d$system), mean = means, ci_low = means - margin, ci_high = means + margin)
}

standings <- function(d, means) {
  if (is.null(means)) means <- penalised_means(d)
  if (is.null(means$ci_low)) means$ci_low <- means$ci_high <- NA
  table <- data.frame(system = means$system, estimate = means$mean,
                      raw = colMeans(cell_means(d, "item"), na.rm = TRUE),
                      ci_low = means$ci_low, ci_high = means$ci_high)
  spread <- diff(range(d$score))
  table <- table[order(-round(table$estimate / if (spread) spread else Inf, 8)), ]
  data.frame(table, row.names = NULL)
}

lowest_first <- function(ranked) data.frame(ranked[order(round(ranked$estimate, 8)), ], row.names = NULL)

# Verdicts --------------------------------------------------------------------------------------------------

adjusted_test <- function(estimate, se, df, k) {
  tail <- function(t) {
    if (k == 2) return(2 * pt(-t, df))
    # ptukey takes no df below 2, so average its limit over the estimated SD.
    given_sd <- function(s) ptukey(t * sqrt(2) * s, k, Inf, lower.tail = FALSE) * dchisq(df * s^2, df) * 2 * df * s
    if (df < 2) integrate(given_sd, 0, 12 / max(t, 1))$value else ptukey(t * sqrt(2), k, df, lower.tail = FALSE)
  }
  margin <- se * uniroot(function(t) tail(t) - 0.05, c(1, 100), tol = 1e-9)$root
  c(p = tail(abs(estimate) / se), ci_low = estimate - margin, ci_high = estimate + margin)
}

fewest_rated <- function(means) min(colSums(!is.na(means)))

own_se <- function(means) {
  n <- colSums(!is.na(means))
  influence <- scale(means, scale = sqrt(n * (n - 1)))
  influence[is.na(influence)] <- 0
  sqrt(sum((influence[, 1] - influence[, 2])^2))
}

# For new raters and papers: the most cautious of the model's test and the pair's own two.
general_test <- function(fitted, own_ses, counts, fitted_systems, k, own_k) {
  df <- min(fitted$df, (min(counts) - 1) * (fitted_systems - 1))
  tests <- rbind(adjusted_test(fitted$estimate, fitted$se, max(df, 1), k))
  for (by in which(fitted_systems > 2 & own_ses > 0)) {
    tests <- rbind(tests, adjusted_test(fitted$estimate, own_ses[by], counts[by] - 1, own_k))
  }
  list(estimate = fitted$estimate, p = max(tests[, 1]), ci_low = min(tests[, 2]), ci_high = max(tests[, 3]))
}

row_of <- function(table, pair) table[table$a == pair[1] & table$b == pair[2], ]

# Each pair has an error of its own, so its t becomes the normal deviate of the same p value, which is adjusted.
own_error_test <- function(estimate, se, df, k, families) {
  p <- ptukey(-qnorm(pt(-abs(estimate / se), df)) * sqrt(2), k, Inf, lower.tail = FALSE)
  list(estimate = estimate, df = df, t = estimate / se, p = min(1, families * p))
}

links_all <- function(met) all(reachable(met))

reachable <- function(met) {
  for (step in seq_len(nrow(met))) met <- (met + diag(nrow(met))) %*% met > 0
  met
}

# Each rating's weight in each system's effect, and its residuals for clustering by rater, by source and by both.
linear_fit <- function(d) {
  w <- 2 / (1 + ave(d$score, d$item, d$system, FUN = length))
  marks <- function(by) Matrix::t(Matrix::fac2sparse(by))
  x <- as.matrix(marks(d$system))
  shown <- table(round_of(d), d$system)
  in_rounds <- mean(rowSums(shown) > 1) > 0.5 && links_all(crossprod(shown) > 0)
  z <- if (in_rounds) marks(round_of(d)) else cbind(marks(d$rater), marks(d$item))
  items_link <- links_all(crossprod(table(d$item, d$system) > 0) >= 3)
  ridge <- if (in_rounds) rep(0, ncol(z)) else rep(c(1, !items_link), c(nlevels(d$rater), nlevels(d$item)))
  normal <- Matrix::crossprod(z, z * w) + Matrix::Diagonal(x = ridge)
  fitted <- function(y) as.matrix(Matrix::solve(normal, Matrix::crossprod(z, w * y)))
  left <- function(y) y - as.matrix(z %*% fitted(y))
  shares <- (w * left(x)) %*% MASS::ginv(crossprod(x, w * left(x)))
  y <- d$score - mean(d$score)
  e <- c(y - x %*% crossprod(shares, y))
  if (in_rounds) return(list(w = w, shares = shares, residuals = matrix(left(e), nrow(d), 3)))
  from_others <- function(own, left_out, y) {
    total <- function(v) ave(v, own, FUN = sum) - ave(v, paste(as.integer(own), as.integer(left_out)), FUN = sum)
    total(w * y) / (total(w) + 1)
  }
  effects <- fitted(e)
  harshness <- from_others(d$rater, d[[clusters(d)[2]]], e - effects[nlevels(d$rater) + as.integer(d$item)])
  difficulty <- from_others(d$item, d$rater, e - effects[as.integer(d$rater)])
  list(w = w, shares = shares, residuals = e - cbind(difficulty, harshness, difficulty + harshness))
}

# A pair's tests on its own clustered errors: for these raters, for these items, and for new ones of both.
clustered_tests <- function(pair, d, fit, padding = 0, families = 1) {
  k <- nlevels(d$system)
  share <- c(fit$shares %*% ((levels(d$system) == pair[1]) - (levels(d$system) == pair[2])))
  estimate <- sum(share * d$score)
  source <- d[[clusters(d)[2]]]
  each <- mapply(function(by, way) {
    leverage <- rowsum(share^2 / fit$w, by) / sum(share^2 / fit$w)
    variance <- sum(rowsum(share * fit$residuals[, way], by)^2 / pmax(1 - leverage, 1e-6))
    c(variance = variance * (variance > 1e-16), df = max(1, 1 / sum(leverage^2) - 1))
  }, list(d$rater, source, paste(as.integer(d$rater), as.integer(source))), 1:3)
  counts <- sapply(list(d$rater, source), function(by) min(colSums(table(by, d$system)[, pair, drop = FALSE] > 0)))
  test <- function(variance, df) {
    if (variance + padding > 0) own_error_test(estimate, sqrt(variance + padding), df, k, families)
  }
  result <- list(estimate = estimate)
  if (counts[1] >= 3) result$these <- test(each[["variance", 1]], each[["df", 1]])
  if (min(counts) >= 3) result$general <- do.call(test, two_way(each[, 1:2], each[["variance", 3]]))
  raters_link <- all(reachable(crossprod(table(d$rater, d$system)) > 0)[levels(d$system) %in% pair, pair])
  if (counts[2] >= 3 && raters_link) result$panel <- test(each[["variance", 2]], each[["df", 2]])
  result
}

two_way <- function(each, both) {
  parts <- pmax(each["variance", ], both)
  variance <- sum(parts) - both
  df <- min(max(variance^2 / sum(parts^2 / each["df", ]), min(each["df", ]), na.rm = TRUE), max(each["df", ]))
  list(variance = variance, df = df)
}

significant <- function(test) isTRUE(test[["p"]] < 0.05)
contradicted <- function(pair) list(a = pair[1], b = pair[2], outcome = "not_shown", untested = "contradicted")

# A test counts only if the standings put the pair in the same order.
decide <- function(pair, ranked, general, panel, here) {
  overall <- -diff(ranked$estimate[match(pair, ranked$system)])
  agrees <- function(test) significant(test) && test[["estimate"]] * overall > 0
  if (significant(general) && !agrees(general)) return(contradicted(pair))
  shown <- c(holds = agrees(general), these_raters = agrees(panel), these_only = agrees(here), not_shown = TRUE)
  if (significant(panel) && !agrees(panel)) panel <- NULL
  Filter(length, list(a = pair[1], b = pair[2], outcome = names(which(shown))[1], general = general, panel = panel))
}

model_test <- function(pair, model, own_ses, counts, fitted_systems, k, own_k = if (k > 4) k else 2) {
  if (is.null(model) || min(counts) < 3) return(NULL)
  general_test(row_of(model$contrasts, pair), own_ses, counts, fitted_systems, k, own_k)
}

paired_test <- function(means, k) {
  gaps <- na.omit(means[, 1] - means[, 2])
  if (length(gaps) < 2 || sd(gaps) < 1e-12) return(NULL)
  c(estimate = mean(gaps), adjusted_test(mean(gaps), sd(gaps) / sqrt(length(gaps)), length(gaps) - 1, k))
}

verdict_within_rounds <- function(pair, d, ranked, within, linear) {
  present <- function(by) table(d[[by]], d$system)[, pair, drop = FALSE] > 0
  shared <- function(by) sum(rowSums(present(by)) == 2)
  counts <- c(min(colSums(present("rater"))), shared(clusters(d)[2]))
  clustered <- clustered_tests(pair, d, linear)
  if (!shared("item") || (counts[2] < 3 && min(colSums(present(clusters(d)[2]))) >= 3)) {
    general <- if (!is.null(within[["model"]])) clustered$general
    return(decide(pair, ranked, general, clustered$panel, clustered$these))
  }
  fit <- intra_block(d)
  gap <- fit$inverse %*% ((levels(d$system) == pair[1]) - (levels(d$system) == pair[2]))
  own_ses <- sqrt(sapply(clusters(d), function(by) sum((fit$left_over(by) %*% gap)^2)) * counts / (counts - 1))
  k <- nlevels(d$system)
  general <- model_test(pair, within[["model"]], unname(own_ses), counts, k, k, own_k = k)
  decide(pair, ranked, general, clustered$panel, row_of(within[["tukey"]], pair))
}

# How a pair's items compare: "same", "independent", or shared for "most" or "few" of one system's.
overlap <- function(pair, d) {
  rated <- table(d$item, d$system)[, pair, drop = FALSE] > 0
  shared <- rated[, 1] & rated[, 2]
  source <- d[[clusters(d)[2]]]
  in_common <- length(unique(source[shared[d$item]]))
  own_sources <- min(colSums(table(source, d$system)[, pair, drop = FALSE] > 0))
  kinds <- c(independent = in_common == 0 || (in_common < 3 && own_sources >= 3), same = all(rated[, 1] == rated[, 2]),
             most = 2 * sum(shared) >= min(colSums(rated)), few = TRUE)
  list(kind = names(which(kinds))[1], shared = shared)
}

can_refit <- function(d) {
  parts <- Filter(function(each) each$kind == "most", combn(levels(d$system), 2, overlap, simplify = FALSE, d = d))
  length(unique(parts)) <= 12 && nrow(d) <= 20000
}

verdict <- function(pair, d, ranked, tukey, model, linear, refits) {
  k <- nlevels(d$system)
  clustered <- clustered_tests(pair, d, linear)
  items <- overlap(pair, d)
  if (items$kind == "few" || (items$kind == "most" && !refits)) {
    on_shared <- paired_test(cell_means(d, "item")[, pair, drop = FALSE], k)
    if (significant(on_shared) && on_shared[["estimate"]] * clustered$estimate <= 0) return(contradicted(pair))
    return(decide(pair, ranked, if (!is.null(model)) clustered$general, clustered$panel, clustered$these))
  }
  if (items$kind == "most") {
    on_all <- apply(table(d$item, d$system)[items$shared, , drop = FALSE] > 0, 2, all)
    d <- droplevels(d[items$shared[d$item] & on_all[d$system], ])
    tukey <- NULL
    if (!is.null(model)) model <- mixed_model(d)
  }
  own <- lapply(clusters(d), function(by) cell_means(d, by)[, pair, drop = FALSE])
  general <- model_test(pair, model, sapply(own, own_se), sapply(own, fewest_rated), nlevels(d$system), k)
  decide(pair, ranked, general, clustered$panel, if (is.null(tukey)) paired_test(own[[1]], k) else row_of(tukey, pair))
}

# Reliability, bias and rankings ----------------------------------------------------------------------------

ordinal_alpha <- function(d) {
  counts <- unclass(table(paste(d$item, as.integer(d$system)), d$score))
  counts <- counts[rowSums(counts) > 1, , drop = FALSE]
  totals <- colSums(counts)
  distance <- outer(cumsum(totals) - totals / 2, cumsum(totals) - totals / 2, "-")^2
  observed <- sum(crossprod(counts / (rowSums(counts) - 1), counts) * distance)
  list(alpha = 1 - (sum(totals) - 1) * observed / sum(outer(totals, totals) * distance))
}

position_effect <- function(d) {
  d <- d[!is.na(d$position), ]
  if (!nrow(d) || nlevels(d$system) < 2) return(NULL)
  centred <- within_round(cbind(d$position, d$score, model.matrix(~system, d)), d)
  left <- lm.fit(zapsmall(centred[, -(1:2)]), centred[, 1:2])$residuals
  spread <- sum(left[, 1]^2)
  if (spread < 1e-9) return(NULL)
  slope <- sum(left[, 1] * left[, 2]) / spread
  by_rater <- rowsum(left[, 1] * (left[, 2] - slope * left[, 1]), d$rater) / spread
  n <- length(by_rater)
  if (n < 2 || max(abs(by_rater)) < 1e-9) return(NULL)
  c(list(estimate = slope), adjusted_test(slope, sqrt(sum(by_rater^2) * n / (n - 1)), n - 1, 2))
}

correlation <- function(pair, d) {
  both <- merge(d[d$dimension == pair[1], ], d[d$dimension == pair[2], ], c("rater", "item", "system"))
  rho <- if (nrow(both) > 2) suppressWarnings(cor(both$score.x, both$score.y, method = "spearman")) else NA
  list(a = pair[1], b = pair[2], n = nrow(both), rho = rho)
}

ranking_strengths <- function(d) {
  met <- merge(d, d, c("rater", "item"))
  met <- droplevels(met[met$system.x != met$system.y, ])
  if (!nrow(met)) return(NULL)
  won <- (sign(as.numeric(met$rank.y) - as.numeric(met$rank.x)) + 1) / 2
  sides <- model.matrix(~ 0 + system.x, met) - model.matrix(~ 0 + system.y, met)
  strength <- c(0, coef(glm(won ~ 0 + sides[, -1], quasibinomial)))
  lost <- tapply(1 - won, met[c("system.x", "system.y")], mean)
  diag(lost) <- 0
  list(systems = data.frame(system = levels(met$system.x), mean_rank = 1 + rowSums(lost),
                            strength = strength - mean(strength), row.names = NULL))
}

# Clustered errors ------------------------------------------------------------------------------------------

usual_errors <- function(fit, d, contrasts) {
  ways <- list(se_rater = "rater", se_item = "item", se_rater_and_item = c("rater", "item"))
  if (has_papers(d)) ways <- c(ways, list(se_paper = "paper", se_rater_and_paper = c("rater", "paper")))
  ways <- Filter(function(by) all(sapply(d[by], function(x) length(unique(x))) > 1), ways)
  lapply(ways, function(by) {
    covariance <- sandwich::vcovCL(fit, droplevels(d[by]), type = "HC0")
    suppressWarnings(sqrt(diag(contrasts %*% covariance %*% t(contrasts))))
  })
}

# The test for "holds". `d` has a row for each system's part in an answer, with its residual and weight.
cautious_test <- function(d, inverse, gap, estimate, k, floor = 0, padding = 0, families = 1) {
  pull <- c(inverse %*% gap)
  way <- function(by) {
    cell <- list(do.call(paste, d[by]), d$system)
    weights <- tapply(d$weight, cell, sum, default = 0)
    leverage <- sweep(weights, 2, colSums(weights), "/")
    sums <- tapply(d$residual, cell, sum, default = 0) / sqrt(pmax(1 - leverage, 1e-6))
    size <- weights %*% pull^2
    c(variance = sum((sums %*% pull)^2), df = max(1, sum(size)^2 / sum(size^2) - 1),
      fewest = min(colSums(weights > 0)[gap != 0]))
  }
  each <- sapply(clusters(d), way)
  if (min(each["fewest", ]) < 3) return(NULL)
  both <- two_way(each, way(clusters(d))[["variance"]])
  df <- both$df
  se <- sqrt(max(both$variance, floor) + padding)
  if (se == 0) return(NULL)
  own_error_test(estimate, se, df, k, families)
}

each_pair <- function(systems, f) {
  if (length(systems) < 2) return(NULL)
  combn(systems, 2, simplify = FALSE, function(pair) {
    c(list(a = pair[1], b = pair[2]), f((systems == pair[1]) - (systems == pair[2])))
  })
}

# Head-to-head results --------------------------------------------------------------------------------------

# Splits each round into its pairs. The higher value wins.
meetings <- function(d, has_ties) {
  met <- merge(d, d, c("rater", "paper", "item", "round"), suffixes = c("a", "b"))
  met <- met[as.integer(met$systema) < as.integer(met$systemb) & (has_ties | met$valuea != met$valueb), ]
  met$won <- (sign(met$valuea - met$valueb) + 1) / 2
  met
}

bradley_terry <- function(d) {
  systems <- levels(by_code_point(c(as.character(d$systema), as.character(d$systemb))))
  k <- length(systems)
  x <- outer(as.character(d$systema), systems, "==") - outer(as.character(d$systemb), systems, "==")
  results <- x * (2 * d$won - 1)
  by_system <- lapply(seq_len(k), function(s) {
    list(system = systems[s], wins = sum(results[, s] > 0), ties = sum(x[, s] & !results[, s]),
         losses = sum(results[, s] < 0))
  })
  reach <- diag(k) + crossprod((x > 0) * d$won, x < 0) + crossprod((x < 0) * (1 - d$won), x > 0)
  for (step in seq_len(k)) reach <- (reach %*% reach > 0) + 0
  if (any(reach == 0)) return(list(by_system = by_system))

  fit <- suppressWarnings(glm(d$won ~ 0 + x[, -1], binomial, control = list(epsilon = 1e-13)))
  centre <- (diag(k) - 1 / k)[, -1, drop = FALSE]
  strength <- c(centre %*% coef(fit))
  inverse <- centre %*% vcov(fit) %*% t(centre)
  describe_sum <- function(weights) {
    c(list(estimate = sum(weights * strength), se_model = sqrt(c(weights %*% inverse %*% weights))),
      usual_errors(fit, d, weights %*% centre))
  }
  for (s in seq_len(k)) by_system[[s]]$strength <- describe_sum(diag(k)[s, ])
  residual <- d$won - fitted(fit)
  sides <- data.frame(d[c("rater", "paper", "item")], row.names = NULL)
  sides <- cbind(rbind(sides, sides), residual = c(residual, -residual), weight = fitted(fit) * (1 - fitted(fit)),
                 system = factor(c(as.character(d$systema), as.character(d$systemb)), systems), row.names = NULL)
  best <- order(-round(strength, 8))
  list(
    standings = data.frame(system = systems[best], estimate = strength[best]), by_system = by_system,
    pairs = each_pair(systems, function(gap) list(strength = describe_sum(gap))),
    verdicts = each_pair(systems, function(gap) {
      floor <- c(gap %*% inverse %*% gap) * mean(d$won != 0.5)
      Filter(length, list(general = cautious_test(sides, inverse, gap, sum(gap * strength), k, floor)))
    })
  )
}

# Options and spans -----------------------------------------------------------------------------------------

share_test <- function(gap, d, families) {
  pair <- levels(d$system)[gap != 0]
  k <- nlevels(d$system)
  items <- overlap(pair, d)
  if (items$kind == "few") {
    d$score <- d$chosen
    padding <- sum(0.5 / table(d$system)[pair]^2)
    return(Filter(length, list(general = clustered_tests(pair, d, linear_fit(d), padding, families)$general)))
  }
  d <- droplevels(d[d$system %in% pair & (items$kind != "most" | items$shared[d$item]), ])
  n <- tabulate(d$system)
  shares <- tapply(d$chosen, d$system, mean)
  d <- cbind(d, residual = as.numeric(d$chosen - shares[d$system]), weight = 1)
  test <- cautious_test(d, diag(1 / n), c(1, -1), shares[[1]] - shares[[2]], k, 0, sum(0.5 / n^2), families)
  Filter(length, list(general = test))
}

option_share <- function(d, families, is_tested) {
  d <- droplevels(d)
  result <- list(option = d$option[1], n_chosen = sum(d$chosen), share = mean(d$chosen))
  if (nlevels(d$system) < 2) return(result)
  shares <- tapply(d$chosen, d$system, mean)
  if (all(shares > 0 & shares < 1)) {
    fit <- glm(chosen ~ 0 + system, binomial, d, control = list(epsilon = 1e-13))
    result$log_odds <- each_pair(levels(d$system), function(gap) {
      c(list(estimate = sum(gap * coef(fit))), usual_errors(fit, d, t(gap)))
    })
  }
  if (is_tested) result$verdicts <- each_pair(levels(d$system), function(gap) share_test(gap, d, families))
  result
}

analyze_options <- function(d) {
  d$chosen <- as.numeric(d$chosen)
  options <- unique(d$option)
  is_binary <- length(options) == 2 && all(tapply(d$chosen, paste(round_of(d), as.integer(d$system), d$round), sum) == 1)
  leading <- c(options[tolower(options) == "yes"], options)[1]
  list(options = lapply(options, function(option) {
    option_share(d[d$option == option, ], if (is_binary) 1 else length(options), !is_binary || option == leading)
  }))
}

# A rater's repeated scores for one output count as their mean.
without_repeats <- function(d) {
  judgement <- paste(d$dimension, round_of(d), as.integer(d$system))
  d$score <- ave(d$score, judgement)
  d[!duplicated(judgement), ]
}

analyze_spans <- function(d) {
  answer <- paste(round_of(d), as.integer(d$system), d$round)
  d$score <- ave(as.numeric(d$weight), answer, FUN = sum)
  d$position <- NA
  found <- analyze_dimension(d[!duplicated(answer), ])
  found$standings <- lowest_first(found$standings)
  if (length(unique(d$rater)) < 3) found$standings[c("ci_low", "ci_high")] <- NULL
  found$verdicts <- lapply(found$verdicts, function(v) v[names(v) != "outcome"])
  found
}

# The whole analysis ----------------------------------------------------------------------------------------

analyze_dimension <- function(d) {
  single <- droplevels(d)
  d <- without_repeats(single)
  means <- cell_means(d, "rater")
  means <- means[complete.cases(means), , drop = FALSE]
  result <- list(n = nrow(means), krippendorff = ordinal_alpha(d))
  subsets <- nlevels(d$system) > 2 && shows_subsets(d)
  # The paper's method does not apply to subsets, or where it would drop most raters.
  if (!subsets && 2 * nrow(means) >= nlevels(d$rater) && min(dim(means)) > 1) {
    friedman <- friedman.test(round(means, 10))
    result$means <- describe(means)
    result$anova <- rater_anova(means)
    result$friedman <- list(chi2 = friedman$statistic[[1]], p = friedman$p.value)
  }
  no_error <- identical(result$anova$status, "zero_error_variance") && 2 * nrow(means) > nlevels(d$rater)
  if (subsets) {
    result$within_rounds <- within <- compare_within_rounds(d)
    result$standings <- standings(d, if (is.null(within[["model"]])) within$means else within$model$means)
    result$verdicts <- combn(levels(d$system), 2, verdict_within_rounds, simplify = FALSE,
                             d = d, ranked = result$standings, within = within, linear = linear_fit(d))
  } else {
    if (!no_error) result$lmm_interactions <- mixed_model(d)
    result$standings <- standings(d, result$lmm_interactions$means)
    tukey <- if (nrow(means) == nlevels(d$rater)) result$anova[["tukey"]]
    if (nlevels(d$system) > 1) {
      result$verdicts <- combn(levels(d$system), 2, verdict, simplify = FALSE,
                               d = d, ranked = result$standings, tukey = tukey, model = result$lmm_interactions,
                               linear = linear_fit(d), refits = can_refit(d))
    }
  }
  if (nlevels(d$rater) == 1) result$standings[c("ci_low", "ci_high")] <- NULL
  if (any(tolower(d[["lowerisbetter"]]) == "true")) result$standings <- lowest_first(result$standings)
  result$position <- position_effect(single)
  result
}

script <- gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE)
if (length(script)) setwd(dirname(script))

files <- c("ratings", "rankings", "choices", "picks", "options", "spans")
answers <- sapply(files[file.exists(paste0(files, ".csv"))], function(name) read_table(paste0(name, ".csv")), simplify = FALSE)
excluded <- unlist(lapply(answers, function(d) as.character(d$rater[tolower(d[["excluded"]]) == "true"])))
scored <- unique(answers$ratings$dimension)
answers <- Filter(nrow, lapply(answers, function(d) d[!d$rater %in% excluded, ]))
by_question <- function(d, f) lapply(split(d, factor(d$dimension, unique(d$dimension))), function(part) f(droplevels(part)))

result <- list(dimensions = setNames(list(), character()))
if (!is.null(ratings <- answers$ratings)) {
  ratings$score <- as.numeric(ratings$score)
  ratings$position <- if (is.null(ratings$position)) NA else as.numeric(ratings$position)
  ratings <- ratings[!is.na(ratings$score), ]
  result$dimensions <- by_question(ratings, analyze_dimension)
  if (length(titles <- intersect(scored, ratings$dimension)) > 1) {
    result$correlations <- combn(titles, 2, correlation, simplify = FALSE, d = without_repeats(ratings))
  }
}
analyses <- list(
  choices = function(d) bradley_terry(na.omit(cbind(d, won = unname(c(a = 1, tie = 0.5, b = 0)[d$choice])))),
  picks = function(d) bradley_terry(meetings(cbind(d, value = (d$pick == "best") - (d$pick == "worst")), FALSE)),
  rankings = function(d) bradley_terry(meetings(cbind(d, value = -as.numeric(d$rank)), TRUE)),
  options = analyze_options,
  spans = analyze_spans
)
if (!is.null(rankings <- answers$rankings)) {
  # Rankings without a question of their own close a round of scores.
  closing <- rankings$dimension %in% c("", scored)
  if (any(closing)) result$rankings <- ranking_strengths(rankings[closing, ])
  answers$rankings <- if (!all(closing)) rankings[!closing, ]
}
for (name in intersect(names(analyses), names(answers))) {
  result$dimensions <- c(result$dimensions, by_question(answers[[name]], analyses[[name]]))
}
jsonlite::write_json(result, "reproduced.json", auto_unbox = TRUE, digits = I(10), na = "null", pretty = TRUE)

for (dimension in names(result$dimensions)) {
  found <- result$dimensions[[dimension]]
  cat("\n==", dimension, "==\n")
  if (!is.null(found$standings)) print(found$standings, digits = 4)
  for (option in found$options) cat(option$option, ":", signif(option$share, 4), "\n")
  for (v in found$verdicts) {
    numbers <- unlist(v$general[c("estimate", "ci_low", "ci_high", "p")])
    cat(v$a, "and", v$b, ":", v$outcome, paste(names(numbers), signif(as.numeric(numbers), 4)), "\n")
  }
  tables <- list(`Complete-rater means` = found$means,
                 ANOVA = unlist(found$anova[c("F", "uncorrected", "gg", "mauchly")]),
                 `Tukey's HSD` = found$anova[["tukey"]], `Mixed model` = found$lmm_interactions$contrasts)
  if (!is.null(within <- found$within_rounds)) {
    tables <- list(`Tukey's HSD within rounds` = within[["tukey"]],
                   `Mixed model within rounds` = within[["model"]]$contrasts)
  }
  print(Filter(Negate(is.null), tables), digits = 4)
}
