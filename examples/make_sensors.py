"""Write made-up machine readings, enough of them for the chart to choose SGD.

python examples/make_sensors.py [FILE] [ROWS]
"""

import sys

import numpy as np
import pandas as pd


def main(path: str = "examples/sensors.csv", rows: str = "120000") -> None:
    random, count = np.random.default_rng(0), int(rows)
    frame = pd.DataFrame(
        {
            "temperature": random.normal(70, 8, count).round(1),
            "vibration": random.gamma(2, 1.5, count).round(2),
            "load": random.uniform(0, 100, count).round(),
            "line": random.choice(["north", "south", "east"], count),
        }
    )
    strain = (frame["temperature"] - 70) / 8 + frame["vibration"] / 2 + frame["load"] / 50
    strain += 0.5 * (frame["line"] == "east") + random.normal(0, 0.4, count)
    frame["status"] = np.select([strain > 5, strain > 3.5], ["failing", "worn"], "fine")
    frame.to_csv(path, index=False)
    print(f"Wrote {count:,} rows to {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
