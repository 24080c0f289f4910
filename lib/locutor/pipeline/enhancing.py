"""A system's noise tracker and enhancer, run from audio to audio."""

from locutor.arrays import Array
from locutor.enhance.resynthesis import gains_towards, refilter
from locutor.features.spectrum import Framing
from locutor.methods.facts import Facts
from locutor.methods.spectra import EnergyDetector
from locutor.methods.step import Step


def enhance_audio(samples: Array, rate: int, tracker: Step, enhancer: Step) -> Array:
    """The signal with the enhanced power spectrum and its own phase (RT_012 eq. 9)."""
    steps = [EnergyDetector(), tracker, enhancer] if "speech" in tracker.inputs() else [tracker, enhancer]

    def gains(power: Array, framing: Framing) -> Array:
        facts: Facts = {"framing": framing, "rate": rate}
        facts |= {"observed": power, "power": power, "energy": power.mean(axis=1)}
        for step in steps:
            facts |= step.apply(facts, None)
        return gains_towards(facts["power"], power)

    return refilter(samples, rate, gains)
