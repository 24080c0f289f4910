"""How the files beside this one were made, from synthetic voices. Once a format is released, its files never change.

Those of format 3 were made in the same way. Those of format 2 had only its first two members, and no recalibration.
"""

import json
import tempfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import locutor
from locutor.scores.fusion import Fusion

HERE = Path(__file__).resolve().parent
TEST = HERE.with_name("format-1") / "test.flac"
SETTINGS = {
    "ubm": {"gaussians": 4},
    "features": {"coefficients": 6},
    "augment": {"enrol": ["white"]},
    "fuse": [
        {"norm": "zt-norm"},
        {"filterbank": "linear"},
        {"scorer": {"method": "eigenchannel", "rank": 2, "scoring": "cosine"}, "norm": "s-norm"},
    ],
    "calibration": "robust",
    "telephone_twin": True,
}

with tempfile.TemporaryDirectory() as folder, chdir(folder):
    speech = locutor.read_corpus(sample={"targets": 2, "background": 12, "sessions": 2, "utterances": 1, "seconds": 1})
    system = locutor.train(speech, SETTINGS)
    recalibrated = replace(system.bands[0], recalibration=Fusion((0.25, 0.5), -0.125, (-8.0, 8.0)))
    system = replace(system, bands=(recalibrated, *system.bands[1:]))
    speakers = system.enrol(speech.enrolments)
    scores = system.score(speakers.joined(system.enrol({"self": [TEST]})), [TEST])
system.save(HERE / "sample.system", replace=True)
speakers.save(HERE / "sample.speakers", replace=True)
(HERE / "scores.json").write_text(json.dumps({"raw": scores.raw[:, 0].tolist(), "llr": scores.llr[:, 0].tolist()}))
