"""Whether a recording holds enough speech to be enrolled or scored, and what it holds if not."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import soxr

from locutor.arrays import Array
from locutor.features.sound_classes import CLASSES, WINDOW, SoundClassifier
from locutor.features.speech_cues import HOP, RATE, power_spectra, speech_cues

SHORTEST_RECORDING_S = 0.5
LEAST_SPEECH_S = 0.4
SILENCE_DB = -70  # below full scale, in the loudest frame: 10 steps of a 16-bit recording
STEP = 8  # frames from one window to the next
BLOCK_S, MARGIN_S = 32, 2  # a long recording is analysed in blocks of whole steps, each with its surroundings
LONGEST_PAUSE = 16  # frames: a gap of up to 0.26 s is part of the speech around it
MOST_ODDS = 8.0  # the log odds that one window can give either way
NEEDED, NEEDED_PER_DOUBT, CERTAIN = 0.0, 3.0, 16.0

HEARD = {
    "tone": "a steady tone",
    "beeps": "beeps or ringing",
    "sweep": "a sweep or a siren",
    "hum": "a hum or a buzz",
    "noise": "hiss or other noise",
    "clicks": "clicks or knocks",
    "music": "music or other pitched sounds",
    "crowd": "background noise or the babble of a crowd",
    "calls": "cries, whistles or other gliding sounds",
}


@dataclass(frozen=True)
class SpeechCheck:
    fault: str  # empty for usable speech, else a phrase that contains "no speech" or "too little speech"
    speech_seconds: float  # with the short gaps between words, without the pauses


@dataclass(frozen=True)
class _Hearing:
    powers: Array  # (frames,)
    active: Array  # (frames,) whether the frame would be speech, in a window of speech
    log_posteriors: Array  # (windows, classes); window w begins at frame STEP * w

    @property
    def odds(self) -> Array:
        """The log odds of speech in each window."""
        odds = self.log_posteriors[:, 0] - np.logaddexp.reduce(self.log_posteriors[:, 1:], axis=1)
        return np.clip(odds, -MOST_ODDS, MOST_ODDS)


def check_speech(samples: Array, rate: int) -> SpeechCheck:
    """Judge mono samples whose full scale is 1. Only the band below 4 kHz is heard."""
    if len(samples) < SHORTEST_RECORDING_S * rate:
        return SpeechCheck(f"it holds too little speech, since it lasts only {len(samples) / rate:.2f} s", 0.0)
    hearing = _hear(samples, rate)
    if hearing.powers.max() < 10 ** (SILENCE_DB / 10):
        return SpeechCheck("it holds no speech, only silence or near-silence", 0.0)
    if _surplus(hearing.odds) <= 0:
        return SpeechCheck(_absence(hearing), 0.0)
    seconds = _seconds((hearing.active > 0) & _in_windows(hearing.odds > 0, len(hearing.active)))
    if seconds < LEAST_SPEECH_S:
        return SpeechCheck(f"it holds too little speech, only {seconds:.2f} s", seconds)
    return SpeechCheck("", seconds)


def _hear(samples: Array, rate: int) -> _Hearing:
    classifier = SoundClassifier.fitted()
    powers, active, sums = [], [], []
    for power, own in _blocks(samples, rate):
        traits = classifier.traits(speech_cues(power)[own])
        powers.append(power[own].sum(axis=1))
        active.append(classifier.activity(traits))
        sums.append(np.add.reduceat(traits, np.arange(0, len(traits), STEP)))
    frames, steps = sum(map(len, powers)), np.concatenate(sums)
    span = min(WINDOW // STEP, len(steps))
    starts = np.arange(len(steps) - span + 1)
    counts = np.minimum(frames - STEP * starts, WINDOW).astype(np.float32)
    means = sum(steps[offset:][: len(starts)] for offset in range(span)) / counts[:, None]
    return _Hearing(np.concatenate(powers), np.concatenate(active), classifier.log_posteriors(means))


def _blocks(samples: Array, rate: int) -> Iterator[tuple[Array, slice]]:
    """The power spectra of each block with its margins, and the frames that are its own."""
    for start in range(0, len(samples) - rate // 10, BLOCK_S * rate):
        before = min(start // rate, MARGIN_S)
        block = np.ascontiguousarray(samples[start - before * rate : start + (BLOCK_S + MARGIN_S) * rate], np.float32)
        first = before * RATE // HOP
        narrow = block if rate == RATE else soxr.resample(block, rate, RATE)
        yield power_spectra(narrow), slice(first, first + BLOCK_S * RATE // HOP)


def _surplus(odds: Array) -> float:
    """How far the best stretch of windows exceeds the evidence that is asked of it.

    A second of music resembles speech now and then, so more is asked the more doubtful sound there is.
    Silence and plain noise raise no doubt, however long they last.
    """
    per_second = max(min(len(odds), WINDOW // STEP // 2), 1)
    running = np.concatenate([[0], np.cumsum(odds, dtype=float)]) / per_second
    evidence = (running[1:] - np.minimum.accumulate(running[:-1])).max()
    doubts = np.count_nonzero((odds < 0) & (odds > -MOST_ODDS)) / (WINDOW // STEP)
    return float(evidence - min(NEEDED + NEEDED_PER_DOUBT * np.log1p(doubts), CERTAIN))


def _absence(hearing: _Hearing) -> str:
    """Name the class that most of the sound's power falls in."""
    windows = len(hearing.log_posteriors)
    loudness = np.convolve(hearing.powers, np.ones(WINDOW))[WINDOW - 1 :: STEP][:windows]
    shares = np.sqrt(loudness) @ np.exp(hearing.log_posteriors)
    if shares.argmax() == 0:
        return "it holds too little speech to be told from the other sounds in it"
    return f"it holds no speech, only {HEARD[CLASSES[shares.argmax()]]}"


def _in_windows(chosen: Array, frames: int) -> Array:
    """Which frames lie in a chosen window."""
    return np.repeat(np.convolve(chosen, np.ones(WINDOW // STEP)) > 0, STEP)[:frames]


def _seconds(speaking: Array) -> float:
    gaps = np.diff(np.flatnonzero(speaking), prepend=-2 * LONGEST_PAUSE)
    return float(np.where(gaps <= LONGEST_PAUSE + 1, gaps, 1).sum() * HOP / RATE)
