from support import inspect, mixed, run, save


def test_inspect_shows_how_the_file_was_read():
    shown = run("inspect", save(mixed().to_csv(index=False, sep=";").encode("utf-16"))).stdout
    for expected in ("semicolon", "utf-16", "梨子 (50)", "LinearSVC", "holds dates", "2023-"):
        assert expected in shown
    assert inspect("data.csv")["columns"][1]["empty"] == 9
