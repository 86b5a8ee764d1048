"""`tree`, `svm` and `naive-bayes` beside Weka's own J48, SMO and NaiveBayes, on the ball in soccer logs.

python benchmarks/against_weka.py WEKA.jar FOLDER...      (needs Java)
"""

import argparse
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import f1_score

import watchlearn as wl
from watchlearn.studies.soccer.samples import Team
from watchlearn.studies.soccer.tuning import Choice

PEERS = {"tree": "trees.J48", "svm": "functions.SMO", "naive-bayes": "bayes.NaiveBayes"}
TRAINING_SHARE = 0.7


def balls(run: wl.Run) -> list[dict]:
    return [{"ball": seen["ball"]} for seen in run.observations]


def arff(vectors: np.ndarray, actions: list[str]) -> str:
    columns = [f"@attribute x{place} numeric" for place in range(vectors.shape[1])]
    rows = [",".join([*map(str, vector), action]) for vector, action in zip(vectors, actions, strict=True)]
    return "\n".join(["@relation steps", *columns, "@attribute action {dash,kick,turn}", "@data", *rows])


def wekas_answers(jar: Path, classifier: str, train: wl.Run, test: wl.Run) -> list[str]:
    padding = wl.PaddingTransformer().fit(balls(train))
    command = ["java", "-cp", str(jar), f"weka.classifiers.{classifier}", "-p", "0"]
    with TemporaryDirectory() as folder:
        for flag, name, run in (("-t", "train.arff", train), ("-T", "test.arff", test)):
            Path(folder, name).write_text(arff(padding.transform(balls(run)), run.actions))
            command += flag, str(Path(folder, name))
        printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    # A row is: its number, the actual class, the predicted one as "1:dash", ...
    return [
        row[2].partition(":")[2] for row in map(str.split, printed.splitlines()) if row and row[0].isdigit()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jar", type=Path, metavar="WEKA.jar")
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="one team's logs")
    options = parser.parse_args()
    print(f"{'team':<14}{'learner':<14}{'same answer':>12}{'mean F':>9}{'Weka':>9}")
    for folder in options.folders:
        team = Team.of(folder.name, wl.read(folder, directions="neck"))
        run = team.sample(team.aside, len(team.aside), seed=0)  # not the steps that the study scores
        cut = int(TRAINING_SHARE * len(run))
        train, test = run[:cut], run[cut:]
        for name, classifier in PEERS.items():
            ours = Choice(name, {"ball": 1}).learner.fit(train).predict(test)
            theirs = wekas_answers(options.jar, classifier, train, test)
            scores = "".join(
                f"{f1_score(test.actions, each, average='macro'):>9.3f}" for each in (ours, theirs)
            )
            print(f"{team.name:<14}{name:<14}{np.mean(np.equal(ours, theirs)):>12.1%}{scores}", flush=True)


if __name__ == "__main__":
    main()
