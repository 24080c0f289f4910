"""How the files beside this one were made, from synthetic voices. Once a format is released, its files never change.

Those of format 1 were made in the same way, with a logistic calibration on the estimated SNR and no twin.
"""

import json
import tempfile
from contextlib import chdir
from pathlib import Path

import locutor

HERE = Path(__file__).resolve().parent
TEST = HERE.with_name("format-1") / "test.flac"
SETTINGS = {
    "ubm": {"gaussians": 4},
    "features": {"coefficients": 6},
    "augment": {"enrol": ["white"]},
    "fuse": [{"norm": "zt-norm"}, {"filterbank": "linear"}],
    "calibration": "robust",
    "telephone_twin": True,
}

with tempfile.TemporaryDirectory() as folder, chdir(folder):
    speech = locutor.read_corpus(sample={"targets": 2, "background": 12, "sessions": 2, "utterances": 1, "seconds": 1})
    system = locutor.train(speech, SETTINGS)
    speakers = system.enrol(speech.enrolments)
    scores = system.score(speakers.joined(system.enrol({"self": [TEST]})), [TEST])
system.save(HERE / "sample.system")
speakers.save(HERE / "sample.speakers")
(HERE / "scores.json").write_text(json.dumps({"raw": scores.raw[:, 0].tolist(), "llr": scores.llr[:, 0].tolist()}))
