"""The report's HTML. Every name, note and caption passes through `escape`."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from itertools import groupby
from string import Template

from matplotlib import rc_context

from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.verify import wording
from oceanahead.verify.evaluation import Evaluation
from oceanahead.verify.examples import CurrentExamples, ProfileExamples
from oceanahead.verify.report.currents import current_sections
from oceanahead.verify.report.drawing import STYLE, TRUTH, Entrant, Section, entrants_of
from oceanahead.verify.report.profiles import profile_sections


def write_report(evaluation: Evaluation) -> bytes:
    entrants = entrants_of(evaluation)
    with rc_context(STYLE):
        match evaluation.series, evaluation.examples:
            case Field() as days, CurrentExamples() as examples:
                sections = list(current_sections(days, entrants, examples))
                pooled = "both components in every cell"
            case Profiles() as profiles, ProfileExamples() as examples:
                sections = list(profile_sections(profiles, entrants, examples))
                pooled = "all depths, weighted by layer thickness"
    verdicts = [("warning", f"Warning: {text}") for text in evaluation.warnings] + [*wording.verdicts(evaluation)]
    first, *others = [file.resolve().name for file in evaluation.files] or ["a dataset"]
    page = Template((files(__package__) / "page.html").read_text("utf-8")).substitute(
        files=escape(first) + f" and {len(others)} more" * bool(others),
        subject=escape(wording.subject(evaluation)),
        verdicts="\n".join(f'<p class="verdict {kind}">{escape(text)}</p>' for kind, text in verdicts),
        table=_table(wording.HEADINGS, wording.rows(evaluation)),
        point_table=_table(wording.POINT_HEADINGS, wording.point_rows(evaluation)),
        pooled=pooled,
        sections="\n".join(_section(section, entrants) for section in sections),
        models="\n".join(map(_model, entrants)),
        notes="\n".join(f'<p class="quiet">{escape(note)}</p>' for note in evaluation.notes),
    )
    return page.encode(errors="replace")


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    steps = ("".join(line("td", row) for row in group) for _, group in groupby(rows, lambda row: row[1]))
    body = "\n".join(f"<tbody>{step}</tbody>" for step in steps)
    return f'<div class="table" tabindex="0"><table><thead>{line("th", headings)}</thead>{body}</table></div>'


def _section(section: Section, entrants: list[Entrant]) -> str:
    colours = {
        "truth": [("observed", TRUTH)],
        "models": [entrant[:2] for entrant in entrants],
        "challengers": [entrant[:2] for entrant in entrants[:-1]],
    }
    key = "".join(
        f'<span><i style="background: {colour}"></i>{escape(name)}</span>'
        for group in section.key
        for name, colour in colours[group]
    )
    plots = "\n".join(
        f"<figure><figcaption>{escape(caption)}</figcaption>"
        f'<img alt="{escape(section.title)}: {escape(caption)}" src="{address}"></figure>'
        for caption, address in section.plots
    )
    return (
        f'<h2>{escape(section.title)}</h2>\n<p class="quiet">{escape(section.text)}</p>\n'
        f'<p class="key">{key}</p>\n<div class="plots">{plots}</div>'
    )


def _model(entrant: Entrant) -> str:
    manifest = entrant.test.model.manifest
    trained = "; ".join(manifest.training_data) + f" ({manifest.training_period})" * bool(manifest.training_period)
    about = f"{manifest.description} Version {manifest.version}." + f" Trained on {trained}." * bool(trained)
    return f"<dt>{escape(entrant.name)}</dt><dd>{escape(about)}</dd>"
