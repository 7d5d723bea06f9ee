"""Two plain sentences for a student: what the algorithm kept does, and why the chart led there."""

from itertools import takewhile

from selector.flowchart import CHART, DONE, TITLES, Question
from selector.report import Report

WHAT_IT_DOES = {
    "sgd": "gives each column a weight, and nudges the weights after each row, so it can learn from any number of rows",
    "linear-svc": "gives each column or word a weight, so as to separate the classes by the widest margin it can",
    "naive-bayes": "counts how often each word or value occurs in each class, and multiplies that evidence together",
    "knn": "finds the training rows that are most like a new row, and lets them vote on its label",
    "perceptron": "gives each column a weight, and corrects the weights whenever it gets a row wrong",
    "mini-batch-gd": "gives each column a weight, and improves the weights after each small batch of rows",
    "batch-gd": "gives each column a weight, and improves the weights once for each pass over all rows",
    "kernel-approximation": "describes a row by its nearness to some sample rows, and fits a linear model to that",
    "svc": "separates the classes by a curved boundary, which rests on the training rows that lie closest to it",
    "boosted-trees": "adds up many small decision trees, each of which corrects the mistakes of those before it",
    "blend": "takes a weighted average of the other models, whose mistakes partly cancel out",
}


def _why(report: Report) -> str:
    steps = [step["step"] for step in report["path"]]
    if steps[0] == "forced":
        return "It was asked for by name, so the chart did not choose it."
    evidence = {step["step"]: step["text"] for step in report["path"]}
    if "good-enough" in evidence:
        evidence["good-enough"] = f"a score of {evidence['good-enough']}"
    before = reversed(steps[: steps.index(report["algorithm"])])
    questions = list(takewhile(lambda step: isinstance(CHART.get(step), Question), before))
    tried = " and ".join(evidence[step] for step in reversed(questions)) or "--extended asks for more models"
    if DONE in steps:
        return f"The chart tried it because {tried}, and stopped because {evidence.get('good-enough')}."
    if len(report["trials"]) > 1:
        return f"The chart tried it because {tried}, and kept it as the best of the {len(report['trials'])} it tried."
    return f"The chart chose it because {tried}."


def lesson(report: Report) -> str:
    name = report["algorithm"]
    subject = {"boosted-trees": "A model of boosted trees", "blend": "A blend"}.get(name, TITLES[name])
    return f"{subject} {WHAT_IT_DOES[name]}. {_why(report)}"
