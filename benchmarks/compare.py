"""Run classify and its peers on the same splits and cores, and print their scores, times and memory as Markdown.

    python benchmarks/compare.py [DATA...] [--tools TOOL...] [--only NAME...] [--plot FILE]

DATA is the folder of the public files, a file of your own, a folder with train.csv, new.csv and truth.csv, or a folder
of such files or folders. A file is split 75/25. Without DATA, a few sets are generated.

Each peer is installed on first use, in an environment of its own. Those and the results are kept in `.benchmarks`, or
in the folder that CLASSIFY_BENCHMARKS names. A result is used again while its data, its tool's code, settings and
packages, and the cores are the same, so the same command resumes an interrupted run.
"""

import argparse
import io
import json
import os
import shutil
import signal
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import tools
from environments import InstallError
from process_tree import RunError, cpu_seconds_of_others, run_tree
from results import Result, Slot
from sets import Split, each_set, group_of, read
from sklearn.metrics import accuracy_score, f1_score
from summary import Comparison, summarize

DEFAULT_TOOLS = [name for name in tools.NAMES if name != "classify-embeddings"]
DEFAULT_TIMEOUT = 900
INTERRUPTED = 130
PICTURE_FORMATS = (".svg", ".png")
# Of one core. Boosted trees wait for their slowest thread, so other work slows the peers more than it slows us.
DISTURBING_SHARE = 0.2


@dataclass
class StagedSet:
    """A set's files, in a folder of their own. `new` has the test rows without their labels."""

    split: Split
    new: Path
    group: str
    identity: dict[str, str]


def scores(split: Split, output: str) -> dict[str, float]:
    truth = read(split.test)[split.target]
    predicted = read(io.StringIO(output))["prediction"]
    return {"f1": f1_score(truth, predicted, average="macro"), "accuracy": accuracy_score(truth, predicted)}


def stage(split: Split, folder: Path) -> StagedSet:
    folder.mkdir()
    train = shutil.copy(split.train, folder / "train.csv")
    test = shutil.copy(split.test, folder / "test.csv")
    read(test).drop(columns=split.target).to_csv(folder / "new.csv", index=False)
    identity = {"files": tools.digest([train, test], folder), "target": split.target}
    return StagedSet(Split(split.name, train, test, split.target), folder / "new.csv", group_of(split), identity)


def stage_sets(arguments: argparse.Namespace, scratch: Path) -> dict[str, StagedSet]:
    """All of them before any tool runs, so that a bad file is refused at once."""
    staged: dict[str, StagedSet] = {}
    for source in arguments.data or [None]:
        for split in each_set(source, scratch, arguments.awkward, arguments.only, arguments.target):
            if split.name in staged:
                raise SystemExit(f"Two sets are named {split.name}. Rename one of them.")
            staged[split.name] = stage(split, scratch / f"set{len(staged)}")
            say(f"{split.name}: the target is '{split.target}'")
    if not staged and arguments.only:
        raise SystemExit(f"No set has {' or '.join(arguments.only)} in its name.")
    if not staged:
        raise SystemExit("Found no CSV file, and no folder with train.csv, new.csv and truth.csv.")
    return staged


def measure(tool: tools.Tool, staged: StagedSet, log: Path, timeout: float) -> Result:
    split = staged.split
    log.write_text("")
    others_before = cpu_seconds_of_others()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = folder / "model"
        environment = tool.environment()
        try:
            fitted = run_tree(tool.fit_command(split.train, split.target, model), environment, folder, log, timeout)
            predicted = run_tree(tool.predict_command(model, staged.new), environment, folder, log, timeout)
        except TimeoutError:
            return Result(timed_out_after=timeout)
        except RunError as error:
            return Result(failure=str(error))
    try:
        figures = scores(split, predicted.output)
    except (KeyError, ValueError):
        return Result(failure="it did not give one prediction for each test row")
    figures["fit"] = fitted.seconds
    figures["predict"] = predicted.seconds
    figures["memory"] = max(fitted.megabytes, predicted.megabytes)
    advises_extended = tools.is_ours(tool.name) and bool(json.loads(fitted.output).get("extended_gain"))
    others_share = (cpu_seconds_of_others() - others_before) / (fitted.seconds + predicted.seconds)
    return Result(figures, advises_extended=advises_extended, was_disturbed=others_share > DISTURBING_SHARE)


def is_settled(result: Result | None, arguments: argparse.Namespace) -> bool:
    if result is None:
        return False
    if result.figures:
        return not (arguments.retry and result.was_disturbed)
    has_more_time = result.timed_out_after is not None and arguments.timeout > result.timed_out_after
    return not (arguments.retry or has_more_time)


def in_a_line(result: Result, log: Path) -> str:
    if result.figures:
        line = f"macro-F1 {result.figures['f1']:.3f}, fit {result.figures['fit']:.1f} s"
        return f"{line}, on busy cores" if result.was_disturbed else line
    return f"{'failed' if result.failure else 'timed out'}, see {log}"


def compare(arguments: argparse.Namespace, scratch: Path) -> Comparison:
    cores = pin(arguments.cores)
    staged_sets = stage_sets(arguments, scratch)
    groups = {name: staged.group for name, staged in staged_sets.items()}
    comparison = Comparison(list(dict.fromkeys(arguments.tools)), groups, cores)

    ready = {}
    slots = {}
    for tool_name in comparison.tools:
        set_names = [name for name, group in groups.items() if tools.applies(tool_name, group)]
        if not set_names:
            continue
        try:
            ready[tool_name] = tools.prepare(tool_name, scratch, cores, arguments.search_seconds)
        except InstallError as error:
            say(str(error))
            comparison.results |= {(name, tool_name): Result(failure="it could not be installed") for name in set_names}
            continue
        identity = ready[tool_name].identity()
        slots |= {(name, tool_name): Slot(staged_sets[name].identity, identity, cores) for name in set_names}
    if arguments.fresh:
        for slot in slots.values():
            slot.clear()

    # The tools take turns on each set, so that a slow spell of the machine falls on all of them.
    turns = [(name, tool_name) for name in groups for tool_name in ready if (name, tool_name) in slots]
    for number, (name, tool_name) in enumerate(turns, start=1):
        slot = slots[name, tool_name]
        result = slot.load()
        is_kept = is_settled(result, arguments)
        if not is_kept:
            result = measure(ready[tool_name], staged_sets[name], slot.log, arguments.timeout)
            slot.save(result)
        comparison.results[name, tool_name] = result
        origin = "kept" if is_kept else "ran"
        say(f"[{number}/{len(turns)}] {origin} {tool_name} on {name}: {in_a_line(result, slot.log)}")
    return comparison


def pin(cores: int | None) -> int:
    """Keep this process, and all that it starts, to that many cores. Gives their number."""
    can_pin = hasattr(os, "sched_setaffinity")
    allowed = sorted(os.sched_getaffinity(0)) if can_pin else range(os.cpu_count())
    if cores in (None, len(allowed)):
        return len(allowed)
    if cores > len(allowed):
        raise SystemExit(f"--cores can be at most {len(allowed)} here.")
    if not can_pin:
        raise SystemExit("This system cannot keep a process to some of its cores. Leave out --cores.")
    os.sched_setaffinity(0, allowed[:cores])
    return cores


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def known_tool(name: str) -> str:
    if name not in tools.NAMES and not tools.is_ours(name):
        raise argparse.ArgumentTypeError(f"there is no tool {name}; choose from {', '.join(tools.NAMES)}")
    return name


def positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def picture_path(text: str) -> Path:
    path = Path(text)
    if path.suffix not in PICTURE_FORMATS or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"give a {' or '.join(PICTURE_FORMATS)} file in a folder that exists")
    return path


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("data", nargs="*", type=Path, metavar="DATA")
    add("--target", metavar="COLUMN", help="of your own files; by default `label`, or else the last column")
    add("--awkward", action="store_true", help="without DATA, generate wide, long and many-class sets")
    add("--only", nargs="+", default=[], metavar="NAME", help="the sets with one of these in their name")
    add(
        "--tools",
        nargs="+",
        type=known_tool,
        default=DEFAULT_TOOLS,
        metavar="TOOL",
        help=f"of {', '.join(tools.NAMES)}; by default all but classify-embeddings. The others are set against the "
        "first. Add @REVISION to a classify tool to take it from git, as in classify@HEAD~3",
    )
    add("--cores", type=positive_integer, metavar="N", help="for each tool; all by default")
    add("--search-seconds", type=positive_integer, metavar="S", help="replaces the peers' limits of 60 and 15")
    add(
        "--timeout",
        type=positive_integer,
        default=DEFAULT_TIMEOUT,
        metavar="S",
        help=f"stop a fit or a prediction after this long; {DEFAULT_TIMEOUT} by default",
    )
    add("--retry", action="store_true", help="run again what failed, timed out or ran on busy cores")
    add("--fresh", action="store_true", help="first forget the results of these tools on these sets")
    add("--plot", type=picture_path, metavar="FILE", help="draw macro-F1 against fit time, as .svg or .png")
    return parser.parse_intermixed_args()


def main() -> None:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            comparison = compare(arguments, Path(scratch))
    except KeyboardInterrupt:
        say("Interrupted. To go on from here, run the same command, without --fresh.")
        raise SystemExit(INTERRUPTED) from None
    print(summarize(comparison))
    if arguments.plot:
        from plot import plot  # Matplotlib is slow to import

        plot(comparison, arguments.plot)


if __name__ == "__main__":
    main()
