"""Continue a model on new rows, unless that harms it, and calibrate and score it again on those held out."""

from copy import deepcopy

import numpy as np
from msgspec.structs import replace

from selector.detect.kinds.words import is_text_data
from selector.detect.moments import read_times
from selector.detect.subjects import named_groups
from selector.detect.weights import read_weights
from selector.messages import common, updating
from selector.messages.base import Message, NoticeMessage
from selector.model.columns.values import Values, hash_rows
from selector.model.decision import TradeOffs
from selector.model.label_heads import LabelRule
from selector.model.members import members_of
from selector.model.model import Model
from selector.model.schema import ModelState
from selector.monitoring.histograms import count_answers
from selector.monitoring.overlap import Overlap, extend_sample
from selector.options import DEFAULT_MEMORY, usable_cores
from selector.privacy import hide_private_details
from selector.report import NO_BETTER, Assessment, Notice, Report, notice
from selector.scoring.assessment import PredictionCounts
from selector.scoring.cutoffs import reported_cutoffs, reported_label_cutoffs
from selector.scoring.label_assessment import LabelCounts
from selector.scoring.scored_rows import LabelRows, ScoredRows
from selector.scoring.trade_offs import measure_trade_offs
from selector.scoring.verdict import no_better_than_guessing, verdict
from selector.streaming.budget import shard_footprint
from selector.streaming.shards import Shards
from selector.streaming.spill import spill
from selector.tables.source import Source
from selector.tables.table import Table
from selector.training.data.plan import holds_for
from selector.training.train import solver_settings
from selector.training.updating import Calibrated, check_classes_present, resume
from selector.util.progress import Progress
from selector.util.workers import Workers
from selector.workflows.label_threshold import restate_label_rule
from selector.workflows.new_data import InputChecks, NewData
from selector.workflows.record import record_change
from selector.workflows.update_folds import CannotHoldOutError, UpdateFolds
from selector.workflows.update_labels import NewLabels, new_labels

_EXPECTED_SHARDS = 8  # a guess; shards that come out too large are split again
_SCORE_OUTDATED = "score-outdated"
_RULE_OUTDATED = "decision-outdated"


class _LearnedRows:
    """What a model keeps of the rows that it has learned, as new ones join them."""

    def __init__(self, data: NewData) -> None:
        self.state = data.model.state
        self.rows = Overlap(self.state.row_sample)
        self.groups = Overlap(self.state.group_sample)
        training = self.state.training
        self._group = data.find(training.group) if training.group else None
        self._time_conventions = None
        if training.time and data.find(training.time.name):
            self._time_conventions = data.conventions(column=training.time)

    def add(self, table: Table, values: list[Values]) -> None:
        state = self.state
        row_hashes = hash_rows(values)
        self.rows.add(row_hashes)
        if state.row_sample:
            state = replace(state, row_sample=extend_sample(state.row_sample, row_hashes))
        if self._group and state.group_sample:
            group_hashes = named_groups(table, self._group)
            self.groups.add(group_hashes)
            state = replace(state, group_sample=extend_sample(state.group_sample, group_hashes))
        n_rows = state.training.n_rows + len(table)
        training = replace(state.training, n_rows=n_rows, latest_time=self._latest_time(table))
        self.state = replace(state, training=training)

    def _latest_time(self, table: Table) -> float | None:
        """Of the rows learned so far, and these."""
        latest = self.state.training.latest_time
        if not self._time_conventions:
            return latest
        times = read_times(table, self._time_conventions.settle(table).columns[0])
        candidates = times[~np.isnan(times)].tolist()
        if latest is not None:
            candidates.append(latest)
        return max(candidates, default=None)

    def why_not_unseen(self) -> NoticeMessage | None:
        """Why holding new rows out does not make them unseen."""
        if self._group and self.groups.is_high:
            return updating.SharedGroups(column=self._group)
        return updating.AlreadyLearned() if self.rows.is_high else None


def update_model(model: Model, dataset: Source, target: str | None, progress: Progress) -> Model:
    """A new model that has also learned these rows. `model` is left as it is."""
    data = NewData(model, dataset)
    labels = new_labels(data, target)
    threads = usable_cores()
    shard_bytes = shard_footprint(DEFAULT_MEMORY)
    folds = None
    obstacle = None  # why the new rows cannot measure the score again
    with (
        spill(dataset.batches(), _EXPECTED_SHARDS * shard_bytes, shard_bytes, 0, threads, progress) as shards,
        solver_settings(Workers(threads)),
    ):
        labels.count(shards, dataset.title)
        check_classes_present(model, labels.known, labels.n_rows, dataset.title)
        try:
            folds = UpdateFolds(data, shards, labels)
        except CannotHoldOutError as error:
            obstacle = error.reason
        progress.stage(updating.LearningNewRows())
        learned = _LearnedRows(data)
        state, checks = _learn(data, shards, labels, folds, learned, progress)

    report = deepcopy(model.report)
    report["notices"] = [entry for entry in report["notices"] if entry["code"] not in (_SCORE_OUTDATED, _RULE_OUTDATED)]
    trade_offs = None
    if folds:
        new_share = labels.n_rows / state.training.n_rows
        calibrated, obstacle = _judge(folds, learned, new_share, dataset.title)
        state = _with_calibration(model, state, calibrated)
        _restate_rule(report, state)
        if obstacle is None:
            outcome = _restate_score(report, _assess(folds, calibrated))
            trade_offs = _measure_trade_offs(calibrated, state)
    if obstacle is not None:
        outcome = _keep_score(report, obstacle, model.report)
    _restate_cutoffs(report, state, trade_offs)

    _, weight_notices = data.weighting()
    report["notices"] += data.notices(checks)
    if folds:
        report["notices"] += folds.validation.notices
    report["notices"] += labels.notices + weight_notices
    report["notices"] += _outdated_rule(model, can_be_set_again=trade_offs is not None)
    hide_private_details(report, dataset.typed_paths)
    report["notices"] = _without_repeats(report["notices"])
    _record_update(report, labels, dataset.name, outcome)

    answers = _count_answers(report, calibrated.rows) if trade_offs else None
    if state.histograms:
        state = replace(state, histograms=replace(state.histograms, answers=answers))
    updated = Model(state.with_heads(trade_offs=trade_offs), report)
    record_change(updated, dataset.sha256())
    return updated


def _learn(
    data: NewData,
    shards: Shards,
    labels: NewLabels,
    folds: UpdateFolds | None,
    learned: _LearnedRows,
    progress: Progress,
) -> tuple[ModelState, InputChecks]:
    """One pass for the model and all its copies."""
    model = data.model
    conventions = data.conventions()
    weighting, _ = data.weighting()
    final = resume(model)
    checks = InputChecks()
    for shard in shards.shuffled_tables():
        table, y = labels.labelled_rows(shard)
        if not len(table):
            continue
        inputs = model.encode(table, conventions.settle(table))
        inputs.X.sample_weight = read_weights(table, weighting, data.dataset.describe)
        checks.merge(InputChecks.of(model, inputs))
        learned.add(table, inputs.values)
        final.partial_fit(inputs.X, y)
        if folds:
            folds.learn(table, inputs, y)
        progress.advance(learned.rows.rows, learned.rows.rows / shards.rows)
    return learned.state.with_heads(members=members_of(final.learner)), checks


def _judge(
    folds: UpdateFolds, learned: _LearnedRows, new_share: float, title: str
) -> tuple[Calibrated, NoticeMessage | None]:
    """The update's calibration, and why the held-out rows cannot score it, if so. A harmful update is refused."""
    held_out = folds.held_out()
    obstacle = folds.why_not_unseen() or learned.why_not_unseen()
    are_unseen = obstacle is None
    if are_unseen:
        untested = held_out.untested_classes()
        if untested:
            obstacle = updating.UntestedClasses(classes=common.listing(untested, 3))
    calibrated = held_out.calibrated(new_share) if obstacle is None else held_out.no_surer(new_share)
    held_out.check_harmless(calibrated, title, folds.method, are_unseen)
    return calibrated, obstacle


def _with_calibration(model: Model, state: ModelState, calibrated: Calibrated) -> ModelState:
    """A cut-off that was set stays."""
    if model.is_multilabel:
        rule = replace(calibrated.decision, thresholds=model.label_heads.decision.thresholds)
    else:
        before = model.head.decision
        rule = replace(calibrated.decision, positive=before.positive, threshold=before.threshold)
    return state.with_heads(calibration=calibrated.calibration, decision=rule)


def _restate_rule(report: Report, state: ModelState) -> None:
    rule = state.heads.decision
    if isinstance(rule, LabelRule):
        restate_label_rule(report, rule, state.classes)
        return
    report["explanation"] = rule.restate(report["explanation"], state.classes)
    report["details"]["prior_power"] = rule.prior_power


def _measure_trade_offs(calibrated: Calibrated, state: ModelState) -> TradeOffs:
    rule = state.heads.decision
    if isinstance(rule, LabelRule):
        return measure_trade_offs(calibrated.rows, label_cutoffs=rule.cutoffs)
    return measure_trade_offs(calibrated.rows, rule.threshold)


def _restate_cutoffs(report: Report, state: ModelState, trade_offs: TradeOffs | None) -> None:
    """The slider's counts. Labels are set again one by one, so each is marked as outdated by itself."""
    rule = state.heads.decision
    if not isinstance(rule, LabelRule):
        report["cutoffs"] = reported_cutoffs(trade_offs, state.classes, rule)
        return
    report["cutoffs"] = reported_label_cutoffs(trade_offs, state.classes, rule, report["decision"]["positive"])
    for decision in report["decision"].get("by_label", []):
        decision["is_outdated"] = True


def _assess(folds: UpdateFolds, calibrated: Calibrated) -> Assessment:
    model = folds.model
    counts: PredictionCounts
    if model.is_multilabel:
        counts = LabelCounts.of(model.classes, calibrated.rows)
    else:
        counts = PredictionCounts.of(model.classes, calibrated.rows, model.head.decision.positive)
    assessment = counts.assess(model.state.training.metric, folds.method)
    assessment["score"]["holds_for"] = holds_for(folds.validation, is_text_data(model.columns)[0])
    return assessment


def _count_answers(report: Report, rows: ScoredRows) -> np.ndarray | None:
    """By the rows' weights, which may stand for another mix of labels than the new rows have."""
    if isinstance(rows, LabelRows):
        return count_answers(report, rows.predicted * rows.even_weights[:, None])
    return count_answers(report)


def _outdated_rule(model: Model, can_be_set_again: bool) -> list[Notice]:
    if model.report["decision"]["threshold"] is None:
        return []
    advice = updating.SetAgain() if can_be_set_again else updating.SetAgainOnData()
    return [notice(updating.CutoffOutdated(), advice)]


def _keep_score(report: Report, obstacle: NoticeMessage, earlier: Report) -> Message:
    """Mark the score as outdated. Returns the sentence for the list of updates."""
    report["notices"].append(notice(obstacle, updating.MeasureAgain()))
    was_outdated = any(entry["code"] == _SCORE_OUTDATED for entry in earlier["notices"])
    if not was_outdated:
        report["score"]["method"] = updating.BeforeAnUpdate(method=report["score"]["method"])
    report["verdict"] = updating.TrustNotKnown()
    return updating.ScoreKept()


def _restate_score(report: Report, assessment: Assessment) -> Message:
    """Put the new figures in place of the old. Returns the sentence for the list of updates."""
    before = report["score"]["value"]
    report["score"] = assessment["score"]
    report["per_class"] = assessment["per_class"]
    report["confusion"] = assessment["confusion"]
    report["calibration"] = assessment["calibration"]
    others = [entry for entry in report["notices"] if entry["code"] != NO_BETTER]
    report["notices"] = no_better_than_guessing(report["score"]) + others
    report["verdict"] = verdict(assessment, report["notices"])
    return updating.ScoreRestated(before=before, after=report["score"]["value"])


def _without_repeats(notices: list[Notice]) -> list[Notice]:
    """Each update of the same file would add the same notices again."""
    by_message = {entry["message"]: entry for entry in notices}
    return list(by_message.values())


def _record_update(report: Report, labels: NewLabels, data_name: str, outcome: Message) -> None:
    n_rows = labels.n_rows
    report["rows"] += n_rows
    report["extended_gain"] = None
    report["classes"] = {label: count + labels.known[label] for label, count in report["classes"].items()}
    text = common.sentences(updating.UpdatedWith(n_rows=n_rows, data=data_name), outcome)
    report["updates"].append({"data": data_name, "rows": n_rows, "text": text})
