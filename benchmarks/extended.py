"""What `--extended` gains or loses on each set's test rows, and whether that is more than luck."""

import argparse
import json
import tempfile
from pathlib import Path

from measure import CLASSIFY, run
from sets import Split, each_set


def against_the_default(split: Split, metric: str, scratch: Path) -> dict[str, float]:
    default = scratch / "default.joblib"
    extended = scratch / "extended.joblib"
    fit = [*CLASSIFY, "fit", split.train, "--target", split.target, "--metric", metric]
    run(*fit, "-o", default)
    run(*fit, "-o", extended, "--extended")
    evaluated = run(*CLASSIFY, "evaluate", extended, split.test, "--against", default, "--json")
    return json.loads(evaluated.output)["comparison"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--metric", default="f1-macro")
    arguments = parser.parse_args()

    print("| Set | Gain | Its 95% interval | Beyond luck |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for split in each_set(arguments.folder, Path(scratch)):
            gain = against_the_default(split, arguments.metric, Path(scratch))
            outcome = "better" if gain["low"] > 0 else "worse" if gain["high"] < 0 else ""
            interval = f"{gain['low']:+.3f} to {gain['high']:+.3f}"
            print(f"| {split.name} | {gain['difference']:+.3f} | {interval} | {outcome} |", flush=True)


if __name__ == "__main__":
    main()
