"""The sources of the methods, numbered in the order in which a report cites them."""

SOURCES = {
    "tripod": "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for reporting "
    "clinical prediction models that use regression or machine learning methods. BMJ 2024;385:e078378.",
    "rms": "Harrell FE Jr. Regression Modeling Strategies. 2nd ed. Cham: Springer; 2015.",
    "esl": "Hastie T, Tibshirani R, Friedman J. The Elements of Statistical Learning. 2nd ed. New York: "
    "Springer; 2009.",
    "framework": "Steyerberg EW, Vickers AJ, Cook NR, et al. Assessing the performance of prediction "
    "models: a framework for traditional and novel measures. Epidemiology 2010;21:128–138.",
    "riley": "Riley RD, Ensor J, Snell KIE, et al. Calculating the sample size required for developing a "
    "clinical prediction model. BMJ 2020;368:m441.",
    "cox": "Cox DR. Regression models and life-tables. J R Stat Soc B 1972;34:187–220.",
    "firth": "Firth D. Bias reduction of maximum likelihood estimates. Biometrika 1993;80:27–38.",
    "lasso": (
        "Tibshirani R. Regression shrinkage and selection via the lasso. J R Stat Soc B 1996;58:267–288."
    ),
    "ridge": "Hoerl AE, Kennard RW. Ridge regression: biased estimation for nonorthogonal problems. "
    "Technometrics 1970;12:55–67.",
    "elastic-net": "Zou H, Hastie T. Regularization and variable selection via the elastic net. J R Stat "
    "Soc B 2005;67:301–320.",
    "glmnet": "Friedman J, Hastie T, Tibshirani R. Regularization paths for generalized linear models via "
    "coordinate descent. J Stat Softw 2010;33(1):1–22.",
    "knn": "Cover TM, Hart PE. Nearest neighbor pattern classification. IEEE Trans Inf Theory 1967;13:21–27.",
    "tree": "Breiman L, Friedman JH, Olshen RA, Stone CJ. Classification and Regression Trees. Belmont: "
    "Wadsworth; 1984.",
    "forest": "Breiman L. Random forests. Mach Learn 2001;45:5–32.",
    "boosting": "Friedman JH. Greedy function approximation: a gradient boosting machine. Ann Stat "
    "2001;29:1189–1232.",
    "svm": "Cortes C, Vapnik V. Support-vector networks. Mach Learn 1995;20:273–297.",
    "nested": "Varma S, Simon R. Bias in error estimation when using cross-validation for model selection. "
    "BMC Bioinformatics 2006;7:91.",
    "optimism": "Harrell FE Jr, Lee KL, Mark DB. Multivariable prognostic models: issues in developing "
    "models, evaluating assumptions and adequacy, and measuring and reducing errors. Stat Med "
    "1996;15:361–387.",
    "632": "Efron B. Estimating the error rate of a prediction rule: improvement on cross-validation. J Am "
    "Stat Assoc 1983;78:316–331.",
    "632plus": "Efron B, Tibshirani R. Improvements on cross-validation: the .632+ bootstrap method. J Am "
    "Stat Assoc 1997;92:548–560.",
    "centres": "Steyerberg EW, Harrell FE Jr. Prediction models need appropriate internal, "
    "internal-external, and external validation. J Clin Epidemiol 2016;69:245–247.",
    "brier": "Brier GW. Verification of forecasts expressed in terms of probability. Mon Weather Rev "
    "1950;78:1–3.",
    "calibration": "Van Calster B, McLernon DJ, van Smeden M, Wynants L, Steyerberg EW. Calibration: the "
    "Achilles heel of predictive analytics. BMC Med 2019;17:230.",
    "decisions": "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction "
    "models. Med Decis Making 2006;26:565–574.",
    "uno": "Uno H, Cai T, Pencina MJ, D'Agostino RB, Wei LJ. On the C-statistics for evaluating overall "
    "adequacy of risk prediction procedures with censored survival data. Stat Med 2011;30:1105–1117.",
    "graf": "Graf E, Schmoor C, Sauerbrei W, Schumacher M. Assessment and comparison of prognostic "
    "classification schemes for survival data. Stat Med 1999;18:2529–2545.",
    "aalen": "Aalen OO, Johansen S. An empirical transition matrix for non-homogeneous Markov chains based "
    "on censored observations. Scand J Stat 1978;5:141–150.",
    "hand": "Hand DJ, Till RJ. A simple generalisation of the area under the ROC curve for multiple class "
    "classification problems. Mach Learn 2001;45:171–186.",
    "sklearn": "Pedregosa F, Varoquaux G, Gramfort A, et al. Scikit-learn: machine learning in Python. J "
    "Mach Learn Res 2011;12:2825–2830.",
}


class Citations:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, *keys: str) -> str:
        """Such as " [2,3]", to follow a word; nothing for no keys."""
        numbers = sorted(self._numbers.setdefault(key, len(self._numbers) + 1) for key in keys)
        return f" [{','.join(map(str, numbers))}]" if keys else ""

    def listing(self) -> list[str]:
        return [f"{number}. {SOURCES[key]}" for key, number in self._numbers.items()]
