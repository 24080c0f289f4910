"""Agreement with Kaldi 5.5. To write `kaldi.ark` again, run this file with Kaldi's programs on the PATH."""

import subprocess
import tempfile
from pathlib import Path

import kaldiio
import numpy as np
import pytest
import soundfile

from locutor.features.cepstra import append_deltas, cosine_basis, log_energies
from locutor.features.filterbank import band_centres_hz, mel, triangular_filters
from locutor.features.moments import cms, sliding_cmvn
from locutor.features.plp import plp
from locutor.features.spectrum import Framing, power_spectrum

ANSWERS = Path(__file__).with_name("kaldi.ark")
TIME = np.arange(1080)
SAMPLES = np.round(3000 * np.sin(TIME**2 * 0.7) + 4 * TIME * np.sin(TIME**2 / 900)).astype(np.int16)
FILTERS = triangular_filters(mel, 23, 129, 8000, 20, 3800)

# Kaldi applies pre-emphasis and removes the mean frame by frame, so both are off.
ANALYSIS = (
    "--sample-frequency=8000 --dither=0 --window-type=hamming --remove-dc-offset=false --preemphasis-coefficient=0 "
    "--num-mel-bins=23 --low-freq=20 --high-freq=3800 --num-ceps=7 --use-energy=false --cepstral-lifter=0 scp:wav.scp"
)
COMMANDS = {
    "mfcc": f"compute-mfcc-feats {ANALYSIS}",
    "plp": f"compute-plp-feats --lpc-order=6 {ANALYSIS}",
    "deltas": "add-deltas --delta-order=1 ark:mfcc",
    "sliding": "apply-cmvn-sliding --center=true --norm-vars=true --cmn-window=6 --min-cmn-window=1 ark:mfcc",
}


@pytest.fixture(scope="module")
def kaldi():
    return dict(kaldiio.load_ark(str(ANSWERS)))


@pytest.fixture(scope="module")
def bands():
    return power_spectrum(SAMPLES.astype(np.float32), Framing.at(8000)) @ FILTERS


def test_mfcc_differ_from_kaldis_by_a_constant(kaldi, bands):
    np.testing.assert_allclose(cms(log_energies(bands) @ cosine_basis(23, 0, 7)), cms(kaldi["mfcc"]), atol=1e-3)


def test_plp_agrees_with_kaldi_on_its_filters_of_unit_height(kaldi, bands):
    edges = np.linspace(mel(20), mel(3800), 25)
    areas = [np.interp(mel(np.linspace(0, 4000, 129)), edges[i : i + 3], [0, 1, 0]).sum() for i in range(23)]
    cepstra = plp(np.log(bands * areas), band_centres_hz(FILTERS, 8000), 6)
    np.testing.assert_allclose(cepstra[:, 1:], kaldi["plp"][:, 1:], atol=3e-3)


def test_deltas_agree_with_kaldi(kaldi):
    np.testing.assert_allclose(append_deltas(kaldi["mfcc"], 1, 2), kaldi["deltas"], atol=1e-4)


def test_sliding_cmvn_agrees_with_kaldi(kaldi):
    np.testing.assert_allclose(sliding_cmvn(kaldi["mfcc"], 6), kaldi["sliding"], atol=1e-3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(Path(folder, "x.wav"), SAMPLES, 8000)
        Path(folder, "wav.scp").write_text("x x.wav\n")
        for name, command in COMMANDS.items():
            subprocess.run([*command.split(), f"ark:{name}"], cwd=folder, check=True)
        outputs = {name: dict(kaldiio.load_ark(f"{folder}/{name}"))["x"] for name in COMMANDS}
        kaldiio.save_ark(str(ANSWERS), outputs)
