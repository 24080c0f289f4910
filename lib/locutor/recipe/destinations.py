"""Where a run's results and Kaldi folders go, so that they replace nothing but their own earlier selves."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from locutor.corpus.kaldi_folders import write_data_folders
from locutor.corpus.settings import CorpusSettings
from locutor.engine.cache import EXP
from locutor.engine.fingerprints import digest
from locutor.errors import Refusal
from locutor.owned import Ledger, Origin, conflicts, publishing
from locutor.recipe.config import PAGE, folder_name
from locutor.recipe.plan import DATA, Plan, Study
from locutor.recipe.presentation import Presentation

RESULTS = Path("results")
PLACES = ("corpus", "background", "trials", "enrolment")
SIGNS_OF_RESULTS = ("metrics.tsv", "README.md")
# These decide which experiments run, or reach only some of them. An experiment's own origin covers what it uses.
OF_EXPERIMENTS = {"name", "run", "experiments", "evaluate", "plugins", "noises", "impulse_responses"}


@dataclass(frozen=True)
class Destination:
    folder: Path
    origin: Origin  # of the run: its corpus, and the settings that all its experiments share
    experiments: Mapping[str, Origin]


def choose_destination(plan: Plan, overwrite: bool) -> Destination:
    """Without a `name`, results that would replace others get a folder of their own. With one, they are refused."""
    config, run = plan.study.config, run_origin(plan.study)
    origins = {name: _experiment_origin(plan, name, run) for name in plan.experiments}
    usual = Destination(RESULTS / config.results_name(plan.study.corpus.name), run, origins)
    if not (fault := next(_losses(usual), "")) or (config.name and overwrite):
        return usual
    if config.name:
        raise Refusal(f"{fault} Choose another `name`, or give --replace.")
    for suffix in (run.location, digest(repr(origins))):
        other = Destination(RESULTS / folder_name(f"{usual.folder.name[:70]}-{suffix[:6]}"), run, origins)
        if not next(_losses(other), ""):
            print(f"{fault} So these results go to {other.folder}.", file=sys.stderr)
            return other
    raise Refusal(f"{fault} Give these results a `name`.")


def _losses(destination: Destination) -> Iterator[str]:
    folder, ledgers = destination.folder, filter(None, map(Ledger.read, destination.folder.glob("*/")))
    earlier = [Origin(each.details["run"], each.details["run_location"]) for each in ledgers if each.details]
    if page := Ledger.read(folder):
        earlier = [page.origin] * bool(earlier)  # it is the latest run's, and stands for nothing without experiments
    elif (folder / PAGE).exists():
        yield f"{folder} holds results whose corpus and settings are not on record."
    if not all(map(destination.origin.matches, earlier)):
        yield f"{folder} holds results of another corpus or other settings."
    for name, origin in destination.experiments.items():
        if ledger := Ledger.read(folder / name):
            if not ledger.origin.matches(origin):
                yield f"{folder / name} holds results of another corpus or other settings."
        elif conflicts(folder / name, SIGNS_OF_RESULTS, origin):
            yield f"{folder / name} holds results whose corpus and settings are not on record."


def run_origin(study: Study) -> Origin:
    """Its content is the same on every machine, so that committed results can be regenerated anywhere."""
    config, corpus = study.config, study.corpus
    written = config.model_dump(mode="json", exclude_defaults=True, exclude=OF_EXPERIMENTS | {"allow_commands"})
    settings = {key: _as_text(value) for key, value in written.items() if value != {}}
    places = {key: _place(getattr(config, key)) for key in PLACES}
    speech = [(u.id, u.speaker, u.session, u.sex, u.role, u.digest) for u in corpus.utterances.values()]
    lists = [_file_digest(getattr(config, key)) for key in ("trials", "enrolment")]
    of_systems = {key: value for key, value in settings.items() if key not in CorpusSettings.model_fields}
    return Origin(_digest(speech, lists, of_systems), _digest(settings | places))


def _experiment_origin(plan: Plan, name: str, run: Origin) -> Origin:
    """A shipped experiment's definition counts as code, and a user's own as settings."""
    graph, config = plan.study.graph, plan.study.config
    shown = {"about", *Presentation.model_fields}
    definition = plan.definitions[name].model_dump(mode="json", exclude=shown, exclude_defaults=True)
    own = {} if config.is_shipped(name) else _as_text(definition)
    files = {
        file for ref in graph.stages(plan.experiments[name].stages()) for file in graph.nodes[ref].description.files
    }
    files -= {Path(each.path) for each in plan.study.corpus.utterances.values()} if files else set()
    sizes, folders = sorted((x.name, x.stat().st_size) for x in files), sorted({str(x.parent) for x in files})
    return Origin(_digest(run.content, own, sizes), _digest(run.location, own, folders))


def write_kaldi_folders(plan: Plan, name: str) -> None:
    """Under data/<name>/, or in the cache if that lies in a corpus or holds anything else."""
    study, origin = plan.study, run_origin(plan.study)
    corpora = [Path(place) for key in ("corpus", "background") if (place := _place(getattr(study.config, key)))]
    for index, (protocol, planner) in enumerate(study.divisions.values()):
        folder = DATA / name / (f"protocol-{index + 1}" if index else "")
        ledger = Ledger(origin, {"sets": _digest(origin.location, origin.content, str(planner.sets[0].trials))})
        in_corpus = any(folder.resolve().is_relative_to(x) or x.is_relative_to(folder.resolve()) for x in corpora)
        if in_cache := in_corpus or not _is_free(DATA / name, folder, origin):
            folder = EXP / "locutor-data" / folder.relative_to(DATA)
        if not ((earlier := Ledger.read(folder)) and earlier.details == ledger.details and earlier.is_in_place(folder)):
            with publishing(folder, ledger, overwrite=in_cache) as fresh:
                write_data_folders(study.corpus, protocol.evaluation, fresh)
            if in_cache:
                print(f"{DATA / name} is left as it is. This run's Kaldi folders are in {folder}.", file=sys.stderr)


def _is_free(top: Path, folder: Path, origin: Origin) -> bool:
    if not (ledger := Ledger.read(folder)):
        return not folder.exists() and (not top.exists() or bool(Ledger.read(top))) and not DATA.is_file()
    ours = {folder / name for name in ledger.files}
    return not conflicts(folder, ledger.files, origin) and all(path in ours for path in folder.glob("*/segments"))


def _place(written: str | None) -> str | None:
    return written if written in (None, "sample", "librispeech") else str(Path(str(written)).expanduser().resolve())


def _file_digest(written: str | None) -> str | None:
    return written and digest(Path(written).expanduser().read_text(encoding="utf-8", errors="replace"))


def _as_text(value: Any) -> Any:
    """Snakemake's own `--config` gives numbers where the launcher gives text. Descriptions change no result."""
    if isinstance(value, Mapping):
        return {key: _as_text(each) for key, each in value.items() if key != "about"}
    return list(map(_as_text, value)) if isinstance(value, list) else str(value)


def _digest(*parts: Iterable[Any] | str) -> str:
    return digest(json.dumps(parts, sort_keys=True))
