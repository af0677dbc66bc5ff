"""A drift, a reach or a comparison in a few lines, for summaries and titles."""

from oceanahead.ocean.comparison import Comparison
from oceanahead.ocean.geodesy import toward
from oceanahead.ocean.outlook import Drift, Position, Reach
from oceanahead.write.routes.wording import stamp


def headline(answer: Drift | Reach | Comparison) -> list[str]:
    if isinstance(answer, Drift):
        return _drift(answer)
    if isinstance(answer, Reach):
        return [f"Reach at {answer.speed:g} m/s from {_where_and_when(answer.start)}"]
    return _comparison(answer)


def _where_and_when(point: Position) -> str:
    return f"{point.lat:.4f}, {point.lon:.4f} at {stamp(point.time)}"


def _drift(drift: Drift) -> list[str]:
    start, end = drift.track[0], drift.track[-1]
    km = toward(start.lat, start.lon, end.lat, end.lon)[0] / 1000
    lines = [f"Adrift from {_where_and_when(start)}", f"Carried {km:.1f} km, to {_where_and_when(end)}"]
    if drift.stranding_earliest and drift.stranding_median:
        lines.append(
            f"Runs aground in {drift.stranding_share:.1%} of the error draws: from {stamp(drift.stranding_earliest)}, "
            f"half of them by {stamp(drift.stranding_median)}"
        )
    else:
        lines.append("Runs aground in none of the error draws")
    if drift.keep_out_share:
        lines.append(f"Enters a keep-out area in {drift.keep_out_share:.1%}")
    return lines


def _comparison(comparison: Comparison) -> list[str]:
    name, best = next(iter(comparison.scores.items()))
    assert best is not None
    baselines = {"no current at all": best.zero_current_rmse, "repeating the last dive": best.last_dive_rmse}
    better = [what for what, rmse in baselines.items() if rmse is not None and rmse < best.rmse]
    lines = [f"Nearest to the glider on {best.dives} dive(s): {name}, off by {best.rmse:.3f} m/s"]
    return [*lines, f"It does worse than {' and '.join(better)}"] if better else lines
