"""Files of earlier formats, brought to today's in memory, so that they score as they did when they were written."""

from collections.abc import Sequence
from typing import Any, NamedTuple

Content = dict[str, Any]  # JSON, with arrays


class GainedOption(NamedTuple):
    slot: str  # `corruption` for a method in `augment`
    method: str
    option: str
    value: Any  # with which the method computes what it did before it had the option


# A saved system spells out every option that there was. Each one added since format 2 needs a line here.
GAINED_OPTIONS: Sequence[GainedOption] = [
    GainedOption("calibration", "logistic", "caution", 1.0),  # only format 1 lacks it
    GainedOption("vector", "glds", "scaling", "utterances"),
    GainedOption("enhance", "berouti", "frame_snr", "pre-emphasised"),
    *(GainedOption("mask", method, "subtraction", "plain") for method in ("negative-energy", "random", "combined")),
    *(
        GainedOption("repair", method, "reliable_cells", "enhanced")
        for method in ("cluster", "covariance", "integrated-background")
    ),
    GainedOption("ubm", "em", "shortlist", False),
    GainedOption("scorer", "pmc", "speaker_means", "linear"),
]

NARROW_CALIBRATION = (
    "locutor 0.1 calibrated this system on its own corpus's conditions alone, so its ratios can be overconfident "
    "elsewhere. Export it again, and enrol its speakers again."
)


def current_system(saved: Content, version: int) -> Content:
    for migrate in (_from_format_1, _from_format_2, _from_format_3)[version - 1 :]:
        saved = migrate(saved)
    return saved


def current_speakers(saved: Content, version: int) -> Content:
    return saved if version > 1 else saved | {"bands": [saved]}  # format 1 had one band


def _from_format_1(saved: Content) -> Content:
    """It had one band and no plug-ins, and its corruptions from files had an empty option `signature`."""

    def migrated(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: migrated(each) for key, each in value.items() if key != "signature"}
        return list(map(migrated, value)) if isinstance(value, list) else value

    band = saved | {"settings": migrated(saved["settings"]), "heard_hz": None, "development": None}
    notes = [*saved["notes"], *[NARROW_CALIBRATION] * bool(saved["calibration"])]
    return saved | {"bands": [band], "plugins": [], "notes": notes}


def _from_format_2(saved: Content) -> Content:
    """It could not be recalibrated, and held all of its cohort itself."""
    return saved | {"bands": [band | {"recalibration": None} for band in saved["bands"]], "kept_apart": []}


def _from_format_3(saved: Content) -> Content:
    """It lacked some options."""
    return saved | {"bands": [band | {"settings": _with_gained_options(band["settings"])} for band in saved["bands"]]}


def _with_gained_options(settings: Content) -> Content:
    def completed(slot: str, methods: list[Content]) -> list[Content]:
        gained = [line for line in GAINED_OPTIONS if line.slot == slot]
        return [{x.option: x.value for x in gained if x.method == each["method"]} | each for each in methods]

    slots = {line.slot: completed(line.slot, settings[line.slot]) for line in GAINED_OPTIONS if line.slot in settings}
    augment = {side: [completed("corruption", x) for x in copies] for side, copies in settings["augment"].items()}
    return settings | slots | {"augment": augment, "fuse": list(map(_with_gained_options, settings["fuse"]))}
