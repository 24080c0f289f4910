import hashlib
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from locutor.corpus.readers import download, librispeech
from locutor.corpus.readers.manifest import read_manifest
from locutor.errors import Refusal
from small_corpora import load, record

ENTRIES = (
    librispeech.ProtocolLine("1-2-0000", "dev-clean", "m", "enrol"),
    librispeech.ProtocolLine("3-4-0000", "dev-other", "f", "background"),
)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A loopback server with two small archives, and a protocol to match."""
    checksums, served = {}, tmp_path / "served"
    for entry in ENTRIES:
        record(served / "LibriSpeech" / entry.path)
        record(served / "LibriSpeech" / entry.subset / "9/9/9-9-0000.flac")
        with tarfile.open(archive := served / f"{entry.subset}.tar.gz", "w:gz") as packed:
            packed.add(served / "LibriSpeech" / entry.subset, f"LibriSpeech/{entry.subset}")
        checksums[entry.subset] = hashlib.sha256(archive.read_bytes()).hexdigest()
    monkeypatch.setattr(download, "SHA256", checksums)
    monkeypatch.setattr(librispeech, "protocol", lambda: ENTRIES)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield partial(load, tmp_path, "librispeech", librispeech_url=f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


def test_the_download_keeps_the_protocol_alone_and_credits_its_source(tmp_path, mirror):
    corpus = mirror()
    assert [(u.id, u.role) for u in corpus.utterances.values()] == [("1-2-0000", "enrol"), ("3-4-0000", "background")]
    assert (corpus.name, corpus.notes) == ("librispeech", (librispeech.MISMATCH, librispeech.CREDIT))
    assert {path.name for path in (tmp_path / "data").rglob("*.*")} == {"1-2-0000.flac", "3-4-0000.flac"}


def test_a_failed_download_is_refused_and_resumes_at_its_subset(tmp_path, mirror):
    second = (tmp_path / "served/dev-other.tar.gz").rename(tmp_path / "aside")
    with pytest.raises(Refusal, match=r"dev-other\.tar\.gz: the download failed \(404"):
        mirror()
    second.rename(tmp_path / "served/dev-other.tar.gz")
    (tmp_path / "served/dev-clean.tar.gz").unlink()
    assert len(mirror().utterances) == 2


def test_an_archive_with_the_wrong_checksum_is_not_unpacked(tmp_path, mirror):
    with (tmp_path / "served/dev-clean.tar.gz").open("ab") as archive:
        archive.write(b"\0")
    with pytest.raises(Refusal, match="wrong checksum"):
        mirror()
    assert not [path for path in (tmp_path / "data").rglob("*") if path.is_file()]


def test_the_download_gives_the_utterances_of_the_published_tables(shared):
    published = read_manifest(shared / "librispeech/manifest.tsv").utterances
    assert librispeech.read_protocol(shared / "librispeech").utterances == sorted(published, key=lambda u: u.id)
