"""The decision module: the chart as data, and its one walker."""

from collections.abc import Callable
from dataclasses import dataclass, field

from selector.report import DECIMALS, Step

LARGE_ROWS = 100_000
BLEND = "blend"
DONE = "done"
START = "size"

TITLES = {
    "sgd": "SGD",
    "linear-svc": "LinearSVC",
    "naive-bayes": "Naive Bayes",
    "knn": "KNN",
    "perceptron": "Perceptron",
    "mini-batch-gd": "Mini-batch gradient descent",
    "batch-gd": "Batch gradient descent",
    "kernel-approximation": "Kernel approximation",
    "svc": "RBF SVC",
    "boosted-trees": "Boosted trees",
    BLEND: "Blend",
}


@dataclass(frozen=True)
class Facts:
    rows: int
    is_text: bool
    text_reason: str
    bar: float
    metric: str = "macro-F1"
    judged_on: str = "held-out rows"


@dataclass
class Walk:
    path: list[Step] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)

    @property
    def best(self) -> str:
        """The best algorithm tried; a tie keeps the earlier."""
        return max(self.scores, key=self.scores.__getitem__)


@dataclass(frozen=True)
class Skipped:
    """What a trial returns when it was not run."""

    reason: str


@dataclass(frozen=True)
class Question:
    title: str
    ask: Callable[[Facts, Walk], tuple[bool, str]]
    yes: str
    no: str


@dataclass(frozen=True)
class Attempt:
    title: str
    then: str | None = None
    dotted: bool = False  # the line to `then` is walked only with --extended


def _is_large(facts: Facts, _: Walk) -> tuple[bool, str]:
    large = facts.rows >= LARGE_ROWS
    return large, f"{facts.rows:,} rows is {'at least' if large else 'under'} {LARGE_ROWS:,}"


def _is_good_enough(facts: Facts, walked: Walk) -> tuple[bool, str]:
    score = walked.scores[walked.best]
    enough = score >= facts.bar
    shown = f"{round(score, DECIMALS):.3f}"
    shown = shown if (float(shown) >= facts.bar) == enough else f"{score:.6f}"
    return enough, f"{shown} {'reaches' if enough else 'is below'} the bar of {facts.bar:g}"


def _is_text(facts: Facts, _: Walk) -> tuple[bool, str]:
    return facts.is_text, facts.text_reason


CHART: dict[str, Question | Attempt] = {
    START: Question(f"{LARGE_ROWS:,} rows or more?", _is_large, yes="sgd", no="linear-svc"),
    "sgd": Attempt(TITLES["sgd"], "kernel-approximation", dotted=True),
    "kernel-approximation": Attempt(TITLES["kernel-approximation"], "boosted-trees", dotted=True),
    "linear-svc": Attempt(TITLES["linear-svc"], "good-enough"),
    "good-enough": Question("Good enough?", _is_good_enough, yes=DONE, no="text"),
    DONE: Attempt("Done"),
    "text": Question("Text data?", _is_text, yes="naive-bayes", no="knn"),
    "naive-bayes": Attempt(TITLES["naive-bayes"], BLEND, dotted=True),
    "knn": Attempt("KNN, k by cross-validation", "svc", dotted=True),
    "svc": Attempt(TITLES["svc"], "boosted-trees", dotted=True),
    "boosted-trees": Attempt(TITLES["boosted-trees"], BLEND, dotted=True),
    BLEND: Attempt("Blend of the models tried"),
}


def walk(
    facts: Facts, run_trial: Callable[[str], float | Skipped], *, extended: bool = False, forced: str | None = None
) -> Walk:
    """Follow the chart, calling `run_trial` for each algorithm on the way."""
    walked = Walk()

    def note(step: str, text: str) -> None:
        walked.path.append({"step": step, "text": text})

    def attempt(algorithm: str) -> None:
        outcome = run_trial(algorithm)
        if isinstance(outcome, Skipped):
            note(algorithm, f"skipped: {outcome.reason}")
        else:
            walked.scores[algorithm] = outcome
            note(algorithm, f"{facts.metric} {round(outcome, DECIMALS):.3f} on {facts.judged_on}")

    if forced:
        note("forced", f"--algorithm {forced} sets the chart aside")
    if forced and forced != BLEND:
        attempt(forced)
        return walked

    # A forced blend needs members, so it walks every line of its branch.
    name: str | None = START
    while name:
        node = CHART[name]
        if isinstance(node, Question):
            answer, evidence = node.ask(facts, walked)
            if forced and node.yes == DONE:
                answer, evidence = False, "not asked: a blend needs more than one model"
            note(name, evidence)
            name = node.yes if answer else node.no
        elif name == DONE:
            note(DONE, "no need to look further" + (", and one model makes no blend" if extended else ""))
            name = None
        else:
            attempt(name)
            name = node.then if extended or forced or not node.dotted else None
    return walked


def first_algorithm(rows: int, forced: str | None = None) -> str:
    """Where the chart starts for this many rows."""
    return next(iter(walk(Facts(rows, False, "", 0), lambda _: 1.0, forced=forced).scores))


def describe_chart() -> list[dict[str, object]]:
    """The chart as plain data."""
    return [
        {"step": name} | {key: value for key, value in vars(node).items() if key != "ask"}
        for name, node in CHART.items()
    ]
