"""Synthetic voices by source-filter synthesis: glottal pulses and noise through a cascade of formant resonators.

They babble. What they share with real speech is what a verifier needs: phones that differ more than speakers do,
speakers who differ in every phone, and sessions that shift both the voice and the channel.
"""

from dataclasses import dataclass, replace

import numpy as np

from locutor.arrays import Array
from locutor.kernels import compiled

RATE = 16000
HOP = 80  # samples between updates of the filters: 5 ms

# F1, F2, F3 and the centre of frication in Hz for a man, then the amplitudes of voicing and of frication.
PHONES = np.array(
    [
        [280, 2250, 2950, 4000, 1.0, 0.0],  # i
        [400, 1950, 2600, 4000, 1.0, 0.0],  # lax i
        [520, 1820, 2480, 4000, 1.0, 0.0],  # e
        [660, 1680, 2420, 4000, 0.9, 0.0],  # front a
        [720, 1150, 2480, 4000, 0.9, 0.0],  # a
        [540, 880, 2450, 4000, 0.9, 0.0],  # o
        [320, 850, 2280, 4000, 1.0, 0.0],  # u
        [500, 1400, 2400, 4000, 0.9, 0.0],  # schwa
        [260, 1050, 2250, 4000, 0.5, 0.0],  # m
        [270, 1550, 2600, 4000, 0.5, 0.0],  # n
        [350, 1200, 2750, 4000, 0.6, 0.0],  # l
        [380, 1250, 1700, 4000, 0.6, 0.0],  # r
        [320, 1500, 2600, 5600, 0.0, 1.0],  # s
        [320, 1800, 2500, 3000, 0.0, 1.0],  # sh
        [330, 1100, 2200, 4500, 0.0, 0.4],  # f
        [260, 1450, 2550, 5200, 0.3, 0.6],  # z
    ]
)
VOWELS = 8  # the first rows
UPPER_FORMANTS_HZ = (3400.0, 4400.0, 5400.0, 6300.0)
BANDWIDTHS_HZ = np.array([80.0, 100.0, 150.0, 220.0, 300.0, 400.0, 500.0, 1400.0])  # seven formants, then frication


@dataclass(frozen=True)
class Voice:
    frequencies_hz: Array  # (phones, 8) seven formants and the centre of frication
    bandwidths_hz: Array  # (8,)
    pitch_hz: float
    softness_hz: float  # where the glottal spectrum begins to fall
    breath: float


@dataclass(frozen=True)
class Room:
    """A session's recording channel."""

    response: Array  # (taps,)
    snr_db: float
    level_db: float  # RMS, relative to full scale


def draw_voice(rng: np.random.Generator, sex: str) -> Voice:
    """An average man or woman, varied as much as speakers vary."""
    upper = np.tile(UPPER_FORMANTS_HZ, (len(PHONES), 1))
    frequencies = np.column_stack([PHONES[:, :3], upper, PHONES[:, 3]]) * (1.14 if sex == "f" else 1.0)
    return vary(rng, Voice(frequencies, BANDWIDTHS_HZ, 205.0 if sex == "f" else 115.0, 600.0, 0.02), 1.0)


def vary(rng: np.random.Generator, voice: Voice, amount: float) -> Voice:
    """Move every trait by a log-normal factor. An `amount` of 1 is the spread between speakers."""

    def factor(spread: float, *shape: int) -> Array:
        return np.exp(amount * spread * rng.standard_normal(shape))

    tract, formants, accent = factor(0.035), factor(0.03, 8), factor(0.045, len(PHONES), 8)
    return replace(
        voice,
        frequencies_hz=voice.frequencies_hz * tract * formants * accent,
        bandwidths_hz=voice.bandwidths_hz * factor(0.2, 8),
        pitch_hz=float(voice.pitch_hz * factor(0.13)),
        softness_hz=float(voice.softness_hz * factor(0.35)),
        breath=float(voice.breath * factor(0.4)),
    )


def draw_room(rng: np.random.Generator) -> Room:
    """A smooth random frequency response, a few dB deep, with its own noise floor and level."""
    gain_db = np.cos(np.outer(np.linspace(0, np.pi, 17), np.arange(1, 6))) @ (rng.normal(0, 2.5, 5) / np.arange(1, 6))
    response = np.fft.fftshift(np.fft.irfft(10 ** (gain_db / 20)))[11:22]
    return Room(response, rng.uniform(30, 42), rng.uniform(-32, -26))


def speak(rng: np.random.Generator, voice: Voice, room: Room, seconds: float) -> Array:
    """One utterance of float32 samples at `RATE`."""
    frames = round(seconds * RATE / HOP)
    phones, lengths, loudness = _babble(rng, frames)
    targets = voice.frequencies_hz[phones] * np.exp(0.03 * rng.standard_normal((len(phones), 8)))
    pitch = voice.pitch_hz * np.exp(0.07 * rng.standard_normal(len(phones)))
    per_phone = np.column_stack([np.minimum(targets, 0.47 * RATE), pitch, PHONES[phones, 4:] * loudness[:, None]])
    tracks = np.repeat(per_phone, lengths, axis=0)[:frames]
    hiss, floor = rng.standard_normal((2, frames * HOP), np.float32)
    speech = _synthesise(tracks, voice.bandwidths_hz, voice.softness_hz, voice.breath, hiss)
    speech = np.convolve(speech, room.response.astype(np.float32), "same")
    noisy = speech / speech.std() + np.float32(10 ** (-room.snr_db / 20)) * floor
    return noisy * np.float32(min(10 ** (room.level_db / 20), 0.9 / np.abs(noisy).max()))


def _babble(rng: np.random.Generator, frames: int) -> tuple[Array, Array, Array]:
    """Words of one to three syllables with pauses between: each phone, its length in frames and its loudness."""
    parts, left = [(0, 30, 0.0)], frames - 30
    while left > 60:
        for _ in range(min(int(rng.integers(1, 4)), left // 60)):
            stress = np.exp(0.25 * rng.standard_normal())
            parts.append((int(rng.integers(VOWELS, len(PHONES))), int(rng.integers(10, 17)), stress))
            parts.append((int(rng.integers(VOWELS)), int(rng.integers(14, 28)), stress))
        parts.append((parts[-1][0], int(rng.integers(16, 36)), 0.0))
        left = frames - sum(length for _, length, _ in parts)
    phones, lengths, loudness = zip(*parts, (0, 60, 0.0), strict=True)
    return np.array(phones), np.array(lengths), np.array(loudness)


@compiled(error_model="numpy")
def _synthesise(tracks: Array, bandwidths_hz: Array, softness_hz: float, breath: float, hiss: Array) -> Array:
    """`tracks` is (frames, 11): 8 frequencies, pitch, voicing and frication. Each glides towards its target."""
    speech, now = np.empty_like(hiss), tracks[0].copy()
    pull, decay, last, before = np.zeros(8), np.zeros(8), np.zeros(8), np.zeros(8)
    soft, phase, glottis = np.exp(-2 * np.pi * softness_hz / RATE), 0.0, 0.0
    for frame in range(len(tracks)):
        for k in range(11):
            now[k] += (0.25 if k < 9 else 0.45) * (tracks[frame, k] - now[k])
        for k in range(8):  # two-pole resonators with unit gain at 0 Hz
            radius = np.exp(-np.pi * bandwidths_hz[k] / RATE)
            pull[k], decay[k] = 2 * radius * np.cos(2 * np.pi * now[k] / RATE), -radius * radius
        for n in range(frame * HOP, (frame + 1) * HOP):
            phase += now[8] / RATE
            pulse = 1.0 if phase >= 1 else 0.0
            phase -= pulse
            glottis = soft * glottis + (1 - soft) * (pulse - now[8] / RATE + breath * hiss[n])
            voiced = now[9] * glottis
            for k in range(7):
                voiced = (1 - pull[k] - decay[k]) * voiced + pull[k] * last[k] + decay[k] * before[k]
                before[k], last[k] = last[k], voiced
            fricative = 0.012 * now[10] * hiss[n] + pull[7] * last[7] + decay[7] * before[7]
            before[7], last[7] = last[7], fricative
            speech[n] = voiced + fricative
    return speech
