"""The results of a comparison, as Markdown."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

from results import Result
from sets import GROUPS
from tools import is_ours

ABSENT = "–"
DECIMALS = 3  # of a set's score. Scores that look the same are a tie.
LONGEST_CAUSE = 200
SCORES = {"f1": "Macro-F1", "accuracy": "Accuracy"}
COSTS = {"fit": "Fit time", "predict": "Predict time", "memory": "Peak memory"}
TITLES = SCORES | COSTS


@dataclass
class Comparison:
    tools: list[str]  # the others are set against the first
    group_of: dict[str, str]  # by the name of the set
    cores: int
    results: dict[tuple[str, str], Result] = field(default_factory=dict)  # by set and tool, where the tool applies

    @property
    def groups(self) -> dict[str, list[str]]:
        """The sets of each group that has any."""
        members = {group: [name for name in self.group_of if self.group_of[name] == group] for group in GROUPS}
        return {group: names for group, names in members.items() if names}

    def tools_tried_on(self, sets: Iterable[str]) -> list[str]:
        return [tool for tool in self.tools if any((name, tool) in self.results for name in sets)]

    def finished(self, tool: str, sets: Iterable[str]) -> list[str]:
        return [name for name in sets if (name, tool) in self.results and self.results[name, tool].figures]

    def figure(self, name: str, tool: str, figure: str) -> float:
        return self.results[name, tool].figures[figure]

    def mean(self, tool: str, figure: str, sets: list[str]) -> float | None:
        """None unless the tool finished every one of the sets, since a mean over fewer would not compare."""
        if not sets or self.finished(tool, sets) != sets:
            return None
        return fmean(self.figure(name, tool, figure) for name in sets)

    def lead(self, name: str, tool: str, other: str, score: str) -> float:
        return round(self.figure(name, tool, score), DECIMALS) - round(self.figure(name, other, score), DECIMALS)


def summarize(comparison: Comparison) -> str:
    sections = {
        "Means": _means(comparison),
        f"Against {comparison.tools[0]}": _against_the_first(comparison),
        f"Where {comparison.tools[0]} loses": _losses(comparison),
        **{f"{title} by set": _by_set(comparison, figure) for figure, title in TITLES.items()},
        "Not finished": _unfinished(comparison),
        "Measured on busy cores": _disturbed(comparison),
        "Advice": _advice(comparison),
    }
    parts = [f"### {title}\n\n{text}" for title, text in sections.items() if text]
    return "\n\n".join([_conditions(comparison), *parts])


def _table(header: list[str], rows: list[list[str]]) -> str:
    if not rows:
        return ""
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in [header, *rows]]
    lines.insert(1, "|---" * len(header) + "|")
    return "\n".join(lines)


def _shown(value: float | None, figure: str, decimals: int = DECIMALS) -> str:
    if value is None:
        return ABSENT
    if figure in SCORES:
        return f"{value:.{decimals}f}"
    return f"{value:,.0f} MB" if figure == "memory" else f"{value:.1f} s"


def _conditions(comparison: Comparison) -> str:
    cores = "one core" if comparison.cores == 1 else f"{comparison.cores} cores"
    times = [result.measured_at for result in comparison.results.values()]
    if not times:
        return "None of these tools applies to these sets."
    return (
        f"Measured on {cores}, from {min(times)} to {max(times)}. Times are for the whole process, start-up included. "
        f"Peak memory is the higher of the fit's and the prediction's, child processes included. {ABSENT} marks a set "
        "that a tool does not apply to, and a mean over sets that it did not all finish."
    )


def _means(comparison: Comparison) -> str:
    rows = []
    for group, sets in comparison.groups.items():
        for tool in comparison.tools_tried_on(sets):
            means = [_shown(comparison.mean(tool, figure, sets), figure, DECIMALS + 1) for figure in TITLES]
            rows.append([group, tool, f"{len(comparison.finished(tool, sets))} of {len(sets)}", *means])
    return _table(["Group", "Tool", "Sets finished", *TITLES.values()], rows)


def _against_the_first(comparison: Comparison) -> str:
    first, *others = comparison.tools
    groups = comparison.groups
    if len(groups) > 1:
        groups["all"] = list(comparison.group_of)
    rows = []
    for group, sets in groups.items():
        for tool in others:
            shared = comparison.finished(tool, comparison.finished(first, sets))
            if shared:
                rows.append([group, tool, str(len(shared)), *_differences(comparison, tool, shared)])
    if not rows:
        return ""
    legend = (
        f"Over the sets that both finished. Scores are the tool's mean less that of {first}. Times and memory are its "
        f"mean over that of {first}. Wins, ties and losses are the tool's, in macro-F1."
    )
    return f"{legend}\n\n{_table(['Group', 'Tool', 'Sets', *TITLES.values(), 'Wins, ties, losses'], rows)}"


def _differences(comparison: Comparison, tool: str, sets: list[str]) -> list[str]:
    first = comparison.tools[0]
    cells = []
    for figure in TITLES:
        mean = comparison.mean(tool, figure, sets)
        reference = comparison.mean(first, figure, sets)
        cells.append(f"{mean - reference:+z.4f}" if figure in SCORES else f"{mean / reference:.2f}×")
    leads = [comparison.lead(name, tool, first, "f1") for name in sets]
    n_wins = sum(lead > 0 for lead in leads)
    n_losses = sum(lead < 0 for lead in leads)
    return [*cells, f"{n_wins}, {len(sets) - n_wins - n_losses}, {n_losses}"]


def _losses(comparison: Comparison) -> str:
    """To the peers and the baseline. Another variant of classify is no rival."""
    first, *others = comparison.tools
    rivals = [tool for tool in others if not is_ours(tool)]
    if not rivals:
        return ""
    rows = []
    for name in comparison.finished(first, comparison.group_of):
        finishers = [tool for tool in rivals if comparison.finished(tool, [name])]
        cells = [_better_than_the_first(comparison, name, finishers, figure) for figure in [*SCORES, "fit"]]
        if any(cells):
            rows.append([name, *cells])
    header = ["Set", "Higher macro-F1", "Higher accuracy", "Faster fit"]
    return _table(header, rows) or "On no set that it finished, in score or in fit time."


def _better_than_the_first(comparison: Comparison, name: str, rivals: list[str], figure: str) -> str:
    first = comparison.tools[0]
    if figure in SCORES:
        gains = {tool: comparison.lead(name, tool, first, figure) for tool in rivals}
        template = "{} +{:.3f}"
    else:
        seconds = comparison.figure(name, first, figure)
        gains = {tool: round(seconds - comparison.figure(name, tool, figure), 1) for tool in rivals}
        template = "{} by {:.1f} s"
    ranked = sorted(gains, key=gains.get, reverse=True)
    return ", ".join(template.format(tool, gains[tool]) for tool in ranked if gains[tool] > 0)


def _by_set(comparison: Comparison, figure: str) -> str:
    tools = comparison.tools_tried_on(comparison.group_of)
    rows = []
    for group, sets in comparison.groups.items():
        rows += [[name, *_cells_of_set(comparison, name, tools, figure)] for name in sets]
        if len(sets) > 1:
            means = [_shown(comparison.mean(tool, figure, sets), figure) for tool in tools]
            rows.append([f"*Mean of {group} sets*", *means])
    return _table(["Set", *tools], rows) if tools else ""


def _cells_of_set(comparison: Comparison, name: str, tools: list[str], figure: str) -> list[str]:
    """With the best in bold."""
    values = {tool: comparison.figure(name, tool, figure) for tool in tools if comparison.finished(tool, [name])}
    pick_best = max if figure in SCORES else min
    best = _shown(pick_best(values.values()), figure) if len(values) > 1 else None
    cells = []
    for tool in tools:
        if tool in values:
            shown = _shown(values[tool], figure)
            cells.append(f"**{shown}**" if shown == best else shown)
        elif (name, tool) in comparison.results:
            cells.append("failed" if comparison.results[name, tool].failure else "timed out")
        else:
            cells.append(ABSENT)
    return cells


def _unfinished(comparison: Comparison) -> str:
    sets_by_cause = defaultdict(list)
    for (name, tool), result in comparison.results.items():
        if result.failure:
            sets_by_cause[tool, f"failed: {result.failure[:LONGEST_CAUSE]}"].append(name)
        elif result.timed_out_after:
            sets_by_cause[tool, f"timed out after {result.timed_out_after} s"].append(name)
    rows = [[tool, ", ".join(sets), cause] for (tool, cause), sets in sets_by_cause.items()]
    return _table(["Tool", "Sets", "Cause"], rows)


def _disturbed(comparison: Comparison) -> str:
    sets_by_tool = defaultdict(list)
    for (name, tool), result in comparison.results.items():
        if result.was_disturbed:
            sets_by_tool[tool].append(name)
    if not sets_by_tool:
        return ""
    legend = "Other programs slowed these, which may also lower a score under a time limit. `--retry` runs them again."
    return f"{legend}\n\n{_table(['Tool', 'Sets'], [[tool, ', '.join(sets)] for tool, sets in sets_by_tool.items()])}"


def _advice(comparison: Comparison) -> str:
    sets = comparison.finished("classify", comparison.group_of)
    advised = [name for name in sets if comparison.results[name, "classify"].advises_extended]
    return f"classify advises `--extended` on {', '.join(advised)}." if advised else ""
