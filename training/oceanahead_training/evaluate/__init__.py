"""Rolling backtests of exported models, through the serving code. Nothing here needs torch."""

from oceanahead_training.evaluate.cases import Case, Series
from oceanahead_training.evaluate.rolling import Backtest, backtest, compare
from oceanahead_training.evaluate.scores import Metrics, StepScore, Tally

__all__ = ["Backtest", "Case", "Metrics", "Series", "StepScore", "Tally", "backtest", "compare"]
