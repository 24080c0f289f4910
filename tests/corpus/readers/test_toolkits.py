import gzip
import json

import numpy as np
import pytest
import soundfile

from locutor.errors import Refusal
from small_corpora import burst, load, record, write


@pytest.fixture
def recipe(tmp_path):
    """Manifests go in `data/`, and name their audio from the recipe's folder."""
    record(tmp_path / "wav/007/a/1.wav", 2)
    record(tmp_path / "wav/bo/b/1.wav", 1)
    return tmp_path


def save(path, records):
    text = "".join(json.dumps(each) + "\n" for each in records)
    write(path, text)
    if path.suffix == ".gz":
        path.write_bytes(gzip.compress(text.encode()))
    return path


def stretches(corpus):
    return sorted((u.speaker, u.session, u.start, u.seconds) for u in corpus.utterances.values())


STRETCHES = [("007", "a", 0, 0.5), ("007", "a", 0.75, 1.25), ("bo", "b", 0, 1)]
NEMO = [
    {"audio_filepath": "wav/007/a/1.wav", "offset": 0, "duration": 0.5, "label": "007"},
    {"audio_filepath": "wav/007/a/1.wav", "offset": 0.75, "duration": 1.25, "label": "007", "text": "-"},
    {"audio_filepath": "../wav/bo/b/1.wav", "offset": None, "duration": None, "label": "bo"},
]


@pytest.mark.parametrize("name", ["train.json", "train.jsonl", "train.json.gz"])
def test_nemo_has_offsets_and_durations(recipe, name):
    corpus = load(recipe, save(recipe / "data" / name, NEMO))
    assert (corpus.name, stretches(corpus)) == ("train", STRETCHES)
    assert list(corpus.utterances) == ["007/a/1-0-0.5", "007/a/1-0.75-2", "bo/b/1"]


def test_a_table_may_give_offsets_and_durations(recipe):
    rows = "wav/007/a/1.wav;007;a;0;0,5\nwav/007/a/1.wav;007;a;0,75;1,25\nwav/bo/b/1.wav;bo;b;;\n"
    assert (
        stretches(load(recipe, write(recipe / "m.csv", "path;speaker;session;offset;duration\n" + rows))) == STRETCHES
    )


def test_wespeaker_keeps_its_keys_and_numbers_stay_text(recipe):
    line = '{"key": "x/1.wav", "spk": 1e3, "wav": "wav/bo/b/1.wav", "vad": [["0.1", "0.5"]]}\n'
    (utterance,) = load(recipe, write(recipe / "data/raw.list", line).parent).utterances.values()
    assert (utterance.id, utterance.speaker, utterance.seconds) == ("x/1.wav", "1e3", 1)


@pytest.mark.parametrize("times", [("0,4000", "6000,16000", "0,8000"), ("0,0.5", "0.75,2", "0,1")])
def test_speechbrain_tables_count_samples_or_seconds(recipe, times):
    rows = "u1,2.0,$data_root/wav/007/a/1.wav,{},007\nu2,2.0,wav/007/a/1.wav,{},007\nu3,1.0,wav/bo/b/1.wav,{},bo\n"
    corpus = load(recipe, write(recipe / "data/t.csv", "ID,duration,wav,start,stop,spk_id\n" + rows.format(*times)))
    assert (list(corpus.utterances), stretches(corpus)) == (["u1", "u2", "u3"], STRETCHES)


def test_a_count_of_samples_with_a_thousands_mark_is_refused(recipe):
    rows = "u1;2;wav/007/a/1.wav;0;4000;007\nu2;2;wav/007/a/1.wav;6.000;16000;007\n"
    with pytest.raises(Refusal, match=r"line 3: '6\.000' is not a count of samples"):
        load(recipe, write(recipe / "t.csv", "ID;Duration;Wav;Start;Stop;Speaker ID\n" + rows))


@pytest.mark.parametrize("indent", [None, 2])
def test_speechbrain_documents_map_ids_to_records(recipe, indent):
    file = "{data_root}/wav/007/a/1.wav"
    document = {
        "u1": {"wav": {"file": file, "start": 0, "stop": 4000}, "spk_id": "007"},
        "u2": {"wav": {"file": file, "start": 6000}, "spk_id": "007"},
        "u3": {"wav": "{data_root}/wav/bo/b/1.wav", "length": 1.0, "spk_id": "bo"},
    }
    corpus = load(recipe, write(recipe / "data/t.json", json.dumps(document, indent=indent)))
    assert (list(corpus.utterances), stretches(corpus)) == (["u1", "u2", "u3"], STRETCHES)


def recording(name, source, channels=(0,), kind="file"):
    return {
        "id": name,
        "sources": [{"type": kind, "channels": list(channels), "source": source}],
        "sampling_rate": 8000,
    }


def supervision(name, source, start, duration, speaker, channel=0):
    times = {"start": start, "duration": duration, "channel": channel}
    return {"id": name, "recording_id": source, **times, "speaker": speaker, "gender": "F"}


RECORDINGS = [recording("r1", "wav/007/a/1.wav"), recording("r2", "wav/bo/b/1.wav")]
SUPERVISIONS = [
    supervision("u1", "r1", 0, 0.5, "007"),
    supervision("u2", "r1", 0.75, 1.25, "007"),
    supervision("u3", "r2", 0, 1, "bo"),
]


def test_lhotse_is_read_from_either_manifest_or_their_folder(recipe):
    first = save(recipe / "data/c_recordings_all.jsonl.gz", RECORDINGS)
    with pytest.raises(Refusal, match=r"c_supervisions_all\.jsonl\.gz"):
        load(recipe, first)
    for path in (first, save(recipe / "data/c_supervisions_all.jsonl.gz", SUPERVISIONS), recipe / "data"):
        corpus = load(recipe, path)
        assert (stretches(corpus), corpus.utterances["u3"].sex) == (STRETCHES, "f")


def test_lhotse_cuts_shift_their_supervisions_and_their_names_give_roles(recipe):
    def cut(start, source, *supervisions):
        return {"id": "c", "start": start, "channel": 0, "supervisions": supervisions, "recording": source}

    later = supervision("u2", "r1", 0.25, 1.25, "007")
    save(recipe / "data/cuts_test.jsonl.gz", [cut(0, RECORDINGS[0], SUPERVISIONS[0]), cut(0.5, RECORDINGS[0], later)])
    save(recipe / "data/cuts_train.jsonl.gz", [cut(0, RECORDINGS[1], SUPERVISIONS[2])])
    corpus = load(recipe, recipe / "data")
    assert stretches(corpus) == STRETCHES
    assert [u.role for u in corpus.utterances.values()] == ["test", "test", "background"]


def test_lhotse_channels_are_found_in_their_own_files(recipe):

    soundfile.write(recipe / "call.wav", np.column_stack([burst("a"), burst("b")]), 8000)
    call = recording("r", "call.wav", (0, 1))
    call["sources"] += recording("r", "wav/bo/b/1.wav", (2,))["sources"]
    save(recipe / "data/recordings.jsonl", [call])
    save(recipe / "data/supervisions.jsonl", [supervision(f"u{n}", "r", 0, 0.1, f"s{n}", n) for n in range(3)])
    found = [(u.path.rpartition("/")[2], u.channel) for u in load(recipe, recipe / "data").utterances.values()]
    assert found == [("call.wav", 0), ("call.wav", 1), ("1.wav", None)]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (recording("r2", "cat wav/bo/b/1.wav", kind="command"), "allow_commands"),
        (recording("r2", "elsewhere", kind="url"), "type 'url'"),
        (RECORDINGS[1] | {"transforms": [{"name": "Speed"}]}, "perturbed"),
        (RECORDINGS[0], "'r2' is not listed"),
    ],
)
def test_lhotse_audio_that_is_not_a_plain_file_is_refused(recipe, source, cause):
    save(recipe / "recordings.jsonl", [source])
    with pytest.raises(Refusal, match=cause):
        load(recipe, save(recipe / "supervisions.jsonl", SUPERVISIONS[2:]))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"audio_filepath": "wav/bo/b/1.wav", "lab', "line 2: this is not JSON"),
        ('{"audio_filepath": "wav/bo/b/1.wav"}', "line 2: there is no speaker"),
        ('{"audio_filepath": "wav/bo/b/1.wav", "label": "bo", "duration": "long"}', "line 2, end: 'long' is not a"),
        ("[1, 2]", "line 2: this is not a record"),
    ],
)
def test_a_bad_line_is_refused_by_its_number(recipe, line, cause):
    with pytest.raises(Refusal, match=cause):
        load(recipe, write(recipe / "m.json", f"{json.dumps(NEMO[0])}\n{line}\n"))


def test_a_gzip_file_that_is_cut_short_is_refused(recipe):
    path = save(recipe / "m.json.gz", NEMO)
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(Refusal, match="cut short"):
        load(recipe, path)
