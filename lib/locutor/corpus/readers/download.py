"""Fetch the LibriSpeech protocol's audio from OpenSLR."""

import shutil
import tarfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from locutor.corpus.readers import librispeech
from locutor.errors import Refusal
from locutor.files import atomically
from locutor.progress import progress

# As listed in torchaudio's LibriSpeech data set.
SHA256 = {
    "dev-clean": "76f87d090650617fca0cac8f88b9416e0ebf80350acb97b343a85fa903728ab3",
    "dev-other": "12661c48e8c3fe1de2c1caa4c3e135193bfb1811584f11f569dd12645aa84365",
    "test-clean": "39fde525e59672dc6d1551919b1478f724438a95aa55f874b576be21967e6c23",
    "test-other": "d09c181bba5cf717b3dee7d4d592af11a3ee3a09e08ae025c5506f6ebe961c29",
}


@dataclass
class _Bar:
    """What pooch expects of a progress bar."""

    show: Callable[[int, int], None]
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        self.show(self.done, self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        """The bar belongs to the caller."""


def download_librispeech(url: str, data: Path) -> Path:
    """The folder with the protocol's files. A subset is fetched only if one of its files is absent."""
    folder = data / "downloads" / "LibriSpeech"
    for subset, checksum in SHA256.items():
        paths = (entry.path for entry in librispeech.protocol() if entry.subset == subset)
        if wanted := {f"LibriSpeech/{path}" for path in paths if not (folder / path).exists()}:
            archive = _fetch(f"{url.rstrip('/')}/{subset}.tar.gz", checksum, folder.parent)
            _extract(archive, wanted, folder.parent)
            archive.unlink()
    return folder


def _fetch(url: str, checksum: str, folder: Path) -> Path:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    name = url.rpartition("/")[2]
    try:
        with progress(f"Downloading {name}") as show:
            downloader = pooch.HTTPDownloader(progressbar=_Bar(show), chunk_size=1 << 20, timeout=60)
            return Path(pooch.retrieve(url, f"sha256:{checksum}", name, folder, downloader=downloader))
    except OSError as error:  # the errors of `requests` are among these, and some are also ValueErrors
        raise Refusal(
            f"{url}: the download failed ({error!s:.200}). Run again, set `librispeech_url` to a mirror, or put the "
            f"archive in {folder}."
        ) from None
    except ValueError:
        raise Refusal(f"{url}: the download has the wrong checksum. Run again, or set `librispeech_url`.") from None


def _extract(archive: Path, wanted: set[str], folder: Path) -> None:
    """Only members that the protocol names are written, each of them whole or not at all."""
    with tarfile.open(archive, "r|gz") as members:
        for member in members:
            if member.name in wanted and (source := members.extractfile(member)):
                with atomically(folder / member.name) as partial, partial.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
