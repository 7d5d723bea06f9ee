"""Whether one model is really better than another, judged on the same rows."""

from selector.options import Metric
from selector.report import DECIMALS, METRIC_TITLES, Comparison
from selector.training.assessment import PredictionCounts
from selector.training.bootstrap import Z_95
from selector.training.ranking import RANKING_METRICS


def compare(ours: PredictionCounts, theirs: PredictionCounts, metric: Metric, names: tuple[str, str]) -> Comparison:
    """Both are resampled alike, so that a row which is hard for both adds no doubt."""
    value, other = (counts.score(metric, "")["value"] for counts in (ours, theirs))
    half = Z_95 * float((ours.replicates(metric) - theirs.replicates(metric)).std())
    if metric not in RANKING_METRICS:
        half = max(half, 1 / ours.rows)  # rows on which they never differed leave that much doubt
    difference, low, high = (round(value - other + step, DECIMALS) for step in (0, -half, half))
    relation = "is better than" if low > 0 else "is worse than" if high < 0 else "cannot be told apart from"
    text = (
        f"{names[0]} {relation} {names[1]} on these rows: {METRIC_TITLES[metric]} {value:.3f} against {other:.3f}, "
        f"a difference of {difference:+.3f} (95% interval {low:+.3f} to {high:+.3f})."
    )
    return {"other": names[1], "value": other, "difference": difference, "low": low, "high": high, "text": text}
