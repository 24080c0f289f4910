"""A system's enhancers and a condition's corruptions, run from audio to audio."""

from collections.abc import Sequence

from locutor.arrays import Array
from locutor.enhance.resynthesis import gains_towards, refilter
from locutor.features.spectrum import Framing
from locutor.methods.facts import Observation
from locutor.methods.spectra import EnergyDetector, NothingAdded
from locutor.methods.step import Corruption, Step
from locutor.pipeline.chain import Chain, Link, prune
from locutor.pipeline.routes import corruption_links


def enhance_audio(samples: Array, rate: int, tracker: Step, enhancer: Step) -> Array:
    """The signal with the enhanced power spectrum and its own phase (RT_012 eq. 9)."""
    links = [Link("vad", EnergyDetector()), Link("noise", tracker), Link("enhance", enhancer)]
    chain = Chain.prepare(prune(links, {"power"}), {})

    def gains(power: Array, framing: Framing) -> Array:
        heard = {"framing": framing, "rate": rate, "observed": power, "power": power, "energy": power.mean(axis=1)}
        return gains_towards(next(chain.run([heard], {"power"}))["power"], power)

    return refilter(samples, rate, gains)


def filter_audio(heard: Observation, step: Step) -> Array:
    """The signal after a method of the slot `signal`."""
    return next(Chain.prepare([Link("signal", step)], {}).run([heard], {"samples"}))["samples"]


def degrade_audio(clean: Observation, corruptions: Sequence[Corruption]) -> Observation:
    """The samples and their rate, the labels that were drawn, and the added noise if that is all that happened."""
    additive = not any("true_noise" in step.invalidates for step in corruptions)
    links = [Link("source", NothingAdded(), True), *corruption_links(corruptions, 0)]
    return next(Chain.prepare(links, {}).run([clean], {"samples", "rate", *["true_noise"] * additive}))
