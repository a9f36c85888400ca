"""The sources that the Methods cite. One that a single definition needs may also stand beside it."""

AALEN_1978 = (
    "Aalen OO, Johansen S. An empirical transition matrix for non-homogeneous Markov chains based on "
    "censored observations. Scand J Stat 1978;5:141–150."
)
AUSTIN_2009 = (
    "Austin PC. Balance diagnostics for comparing the distribution of baseline covariates between treatment "
    "groups in propensity-score matched samples. Stat Med 2009;28:3083–3107."
)
BREIMAN_1984 = (
    "Breiman L, Friedman JH, Olshen RA, Stone CJ. Classification and Regression Trees. Belmont: Wadsworth; "
    "1984."
)
BREIMAN_2001 = "Breiman L. Random forests. Mach Learn 2001;45:5–32."
BRESLOW_1974 = "Breslow N. Covariance analysis of censored survival data. Biometrics 1974;30:89–99."
BRIER_1950 = (
    "Brier GW. Verification of forecasts expressed in terms of probability. Mon Weather Rev 1950;78:1–3."
)
CORTES_1995 = "Cortes C, Vapnik V. Support-vector networks. Mach Learn 1995;20:273–297."
COVER_1967 = (
    "Cover TM, Hart PE. Nearest neighbor pattern classification. IEEE Trans Inf Theory 1967;13:21–27."
)
COX_1972 = "Cox DR. Regression models and life-tables. J R Stat Soc B 1972;34:187–220."
DEBRAY_2017 = (
    "Debray TPA, Damen JAAG, Snell KIE, et al. A guide to systematic review and meta-analysis of prediction "
    "model performance. BMJ 2017;356:i6460."
)
DELONG_1988 = (
    "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated receiver "
    "operating characteristic curves: a nonparametric approach. Biometrics 1988;44:837–845."
)
EFRON_1977 = (
    "Efron B. The efficiency of Cox's likelihood function for censored data. J Am Stat Assoc 1977;72:557–565."
)
EFRON_1983 = (
    "Efron B. Estimating the error rate of a prediction rule: improvement on cross-validation. J Am Stat "
    "Assoc 1983;78:316–331."
)
EFRON_1997 = (
    "Efron B, Tibshirani R. Improvements on cross-validation: the .632+ bootstrap method. J Am Stat Assoc "
    "1997;92:548–560."
)
FIRTH_1993 = "Firth D. Bias reduction of maximum likelihood estimates. Biometrika 1993;80:27–38."
FRIEDMAN_2001 = (
    "Friedman JH. Greedy function approximation: a gradient boosting machine. Ann Stat 2001;29:1189–1232."
)
FRIEDMAN_2010 = (
    "Friedman J, Hastie T, Tibshirani R. Regularization paths for generalized linear models via coordinate "
    "descent. J Stat Softw 2010;33(1):1–22."
)
GRAF_1999 = (
    "Graf E, Schmoor C, Sauerbrei W, Schumacher M. Assessment and comparison of prognostic classification "
    "schemes for survival data. Stat Med 1999;18:2529–2545."
)
GRAMBSCH_1994 = (
    "Grambsch PM, Therneau TM. Proportional hazards tests and diagnostics based on weighted residuals. "
    "Biometrika 1994;81:515–526."
)
HAND_2001 = (
    "Hand DJ, Till RJ. A simple generalisation of the area under the ROC curve for multiple class "
    "classification problems. Mach Learn 2001;45:171–186."
)
HARRELL_1996 = (
    "Harrell FE Jr, Lee KL, Mark DB. Multivariable prognostic models: issues in developing models, "
    "evaluating assumptions and adequacy, and measuring and reducing errors. Stat Med 1996;15:361–387."
)
HARRELL_2015 = "Harrell FE Jr. Regression Modeling Strategies. 2nd ed. Cham: Springer; 2015."
HASTIE_2009 = (
    "Hastie T, Tibshirani R, Friedman J. The Elements of Statistical Learning. 2nd ed. New York: Springer; "
    "2009."
)
HIGGINS_2002 = (
    "Higgins JPT, Thompson SG. Quantifying heterogeneity in a meta-analysis. Stat Med 2002;21:1539–1558."
)
HOERL_1970 = (
    "Hoerl AE, Kennard RW. Ridge regression: biased estimation for nonorthogonal problems. Technometrics "
    "1970;12:55–67."
)
KNAPP_2003 = (
    "Knapp G, Hartung J. Improved tests for a random effects meta-regression with a single covariate. Stat "
    "Med 2003;22:2693–2710."
)
MCLERNON_2023 = (
    "McLernon DJ, Giardiello D, Van Calster B, et al. Assessing performance and clinical usefulness in "
    "prediction models with survival outcomes: practical guidance for Cox proportional hazards models. Ann "
    "Intern Med 2023;176:105–114."
)
PATE_2023 = (
    "Pate A, Riley RD, Collins GS, et al. Minimum sample size for developing a multivariable prediction "
    "model using multinomial logistic regression. Stat Methods Med Res 2023;32:555–571."
)
PEDREGOSA_2011 = (
    "Pedregosa F, Varoquaux G, Gramfort A, et al. Scikit-learn: machine learning in Python. J Mach Learn "
    "Res 2011;12:2825–2830."
)
PROBAST_AI = (
    "Moons KGM, Damen JAA, Kaul T, et al. PROBAST+AI: an updated quality, risk of bias, and applicability "
    "assessment tool for prediction models using regression or artificial intelligence methods. BMJ "
    "2025;388:e082505."
)
RILEY_2011 = (
    "Riley RD, Higgins JPT, Deeks JJ. Interpretation of random effects meta-analyses. BMJ 2011;342:d549."
)
RILEY_2020 = (
    "Riley RD, Ensor J, Snell KIE, et al. Calculating the sample size required for developing a clinical "
    "prediction model. BMJ 2020;368:m441."
)
SCHEMPER_1996 = (
    "Schemper M, Smith TL. A note on quantifying follow-up in studies of failure time. Control Clin Trials "
    "1996;17:343–346."
)
SIMON_2011 = (
    "Simon N, Friedman J, Hastie T, Tibshirani R. Regularization paths for Cox's proportional hazards model "
    "via coordinate descent. J Stat Softw 2011;39(5):1–13."
)
STEYERBERG_2010 = (
    "Steyerberg EW, Vickers AJ, Cook NR, et al. Assessing the performance of prediction models: a framework "
    "for traditional and novel measures. Epidemiology 2010;21:128–138."
)
STEYERBERG_2016 = (
    "Steyerberg EW, Harrell FE Jr. Prediction models need appropriate internal, internal-external, and "
    "external validation. J Clin Epidemiol 2016;69:245–247."
)
TIBSHIRANI_1996 = (
    "Tibshirani R. Regression shrinkage and selection via the lasso. J R Stat Soc B 1996;58:267–288."
)
TIBSHIRANI_1997 = (
    "Tibshirani R. The lasso method for variable selection in the Cox model. Stat Med 1997;16:385–395."
)
TRIPOD_AI = (
    "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for reporting clinical "
    "prediction models that use regression or machine learning methods. BMJ 2024;385:e078378."
)
UNO_2011 = (
    "Uno H, Cai T, Pencina MJ, D'Agostino RB, Wei LJ. On the C-statistics for evaluating overall adequacy "
    "of risk prediction procedures with censored survival data. Stat Med 2011;30:1105–1117."
)
VAN_CALSTER_2019 = (
    "Van Calster B, McLernon DJ, van Smeden M, Wynants L, Steyerberg EW. Calibration: the Achilles heel of "
    "predictive analytics. BMC Med 2019;17:230."
)
VARMA_2006 = (
    "Varma S, Simon R. Bias in error estimation when using cross-validation for model selection. BMC "
    "Bioinformatics 2006;7:91."
)
VICKERS_2006 = (
    "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction models. Med "
    "Decis Making 2006;26:565–574."
)
ZOU_2005 = (
    "Zou H, Hastie T. Regularization and variable selection via the elastic net. J R Stat Soc B "
    "2005;67:301–320."
)
