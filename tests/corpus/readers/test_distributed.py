"""Mocks of public corpora, with invented speakers."""

import shutil

import pytest

from encoded_audio import encode
from locutor.errors import Refusal
from small_corpora import burst, divide, labelled, load, record, tree, write


def people(corpus):
    return {(u.speaker, u.sex, u.role) for u in corpus.utterances.values()}


def sessions(corpus, speaker):
    return {u.session for u in corpus.utterances.values() if u.speaker == speaker}


def pairs(*speakers):
    """A VoxCeleb list in which each speaker meets each."""
    return "".join(f"{int(a == b)} {a}/va/00001.wav {b}/vb/00001.wav\n" for a in speakers for b in speakers)


def voxceleb(top, dev="vox1_dev_wav/wav", test="vox1_test_wav/wav"):
    parts = {"id10001": dev, "id10002": dev, "id10003": test, "id10004": test}
    for speaker, part in parts.items():
        for video in ("va", "vb"):
            record(top / part / speaker / video / "00001.wav")
    rows = "id10001\tA\tm\tUK\tdev\nid10002\tB\tf\tUK\tdev\nid10003\tC\tm\tUK\ttest\nid10004\tD\tf\tUK\ttest\n"
    write(top / "vox1_meta.csv", "VoxCeleb1 ID\tVGGFace1 ID\tGender\tNationality\tSet\n" + rows)
    write(top / "veri_test2.txt", pairs("id10003", "id10004"))
    return top


@pytest.mark.parametrize("parts", [(), ("dev/wav", "test/wav"), ("wav", "wav")])
def test_voxceleb1_has_its_sexes_roles_and_official_list(tmp_path, parts):
    corpus = load(tmp_path, voxceleb(tmp_path / "vox", *parts))
    roles = ["background", "background", "test", "test"]
    assert people(corpus) == set(zip(["id10001", "id10002", "id10003", "id10004"], "mfmf", roles, strict=True))
    assert (sessions(corpus, "id10001"), len(corpus.listed.trials)) == ({"va", "vb"}, 4)
    assert len(divide(corpus).evaluation.background) == 4


def test_a_part_of_voxceleb_finds_the_tables_above_it(tmp_path):
    top = voxceleb(tmp_path / "vox")
    alone = load(tmp_path, top / "vox1_test_wav/wav")
    assert (people(alone), alone.listed) == ({("id10003", "m", ""), ("id10004", "f", "")}, None)
    assert "needs a training corpus" in alone.notes[0]
    assert len(load(tmp_path, top / "vox1_test_wav", background=str(top / "vox1_dev_wav")).listed.trials) == 4
    assert "veri_test" not in str(load(tmp_path, top / "vox1_dev_wav").notes)


def test_an_official_list_with_missing_recordings_is_not_shortened(tmp_path):
    top = voxceleb(tmp_path / "vox")
    shutil.rmtree(top / "vox1_test_wav/wav/id10004/vb")
    corpus = load(tmp_path, top)
    assert corpus.listed is None
    assert "Caution: the official list veri_test2.txt is not used" in corpus.notes[0]


def test_a_list_may_evaluate_the_training_part(tmp_path):
    top = voxceleb(tmp_path / "vox")
    some = write(tmp_path / "some.txt", pairs("id10001", "id10003"))
    background = divide(load(tmp_path, top, trials=str(some))).evaluation.background
    assert {name.split("/")[2] for name in background} == {"id10002"}
    everyone = write(tmp_path / "list_test_all2.txt", pairs("id10001", "id10002", "id10003", "id10004"))
    with pytest.raises(Refusal, match="background=PATH"):
        divide(load(tmp_path, top, trials=str(everyone)))
    tree(tmp_path / "other")
    split = divide(load(tmp_path, top, trials=str(everyone), background=str(tmp_path / "other"))).evaluation
    assert (len(split.trials), len(split.background)) == (16, 16)


def test_voxceleb2_is_read_from_its_aac_and_not_again_from_its_video(tmp_path):
    for part, speaker in (("dev", "id00012"), ("test", "id00017")):
        for folder, suffix in (("aac", "m4a"), ("mp4", "mp4")):
            encode(tmp_path / f"v/{part}/{folder}/{speaker}/x/00001.{suffix}", burst(speaker), 8000, "mp4", "aac")
    write(tmp_path / "v/vox2_meta.csv", "VoxCeleb2 ID ,VGGFace2 ID ,Gender ,Set \r\nid00012 ,n000012 ,m ,dev \r\n")
    corpus = load(tmp_path, tmp_path / "v")
    assert list(corpus.utterances) == ["dev/aac/id00012/x/00001", "test/aac/id00017/x/00001"]
    assert people(corpus) == {("id00012", "m", "background"), ("id00017", "", "test")}
    assert "2 audio files of v are left out: dev/mp4/id00012/x/00001.mp4" in corpus.notes[0]


@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_timit_has_speakers_below_its_dialects(tmp_path, case):
    for name in ("train/dr1/faaa0/sa1", "train/dr1/mbbb0/sx10", "train/dr2/mccc0/si648", "test/dr1/fddd0/sa1"):
        record(tmp_path / "t" / case(f"{name}.wav"), format="NIST")
    record(tmp_path / "t" / f"{case('train/dr1/faaa0/sa1.wav')}.wav")  # a converted copy
    training = {(case("faaa0"), "f"), (case("mbbb0"), "m"), (case("mccc0"), "m")}
    whole = load(tmp_path, tmp_path / "t")
    assert people(whole) == {(*each, "background") for each in training} | {(case("fddd0"), "f", "test")}
    assert len(whole.utterances) == 4
    assert people(load(tmp_path, tmp_path / "t" / case("train"))) == {(*each, "") for each in training}
    assert len(people(load(tmp_path, tmp_path / "t" / case("train/dr1")))) == 2


@pytest.mark.parametrize(
    ("folder", "endings", "prefix"),
    [("wav48", [".wav"], ""), ("wav48_silence_trimmed", ["_mic1.flac", "_mic2.flac"], "p")],
)
def test_vctk_has_one_session_and_one_microphone(tmp_path, folder, endings, prefix):
    for name in (f"{s}/{s}_00{n}{ending}" for s in ("p225", "p226") for n in (1, 2) for ending in endings):
        record(tmp_path / "v" / folder / name)
    rows = f"{prefix}225  23  F    English    Southern  England\n{prefix}226  22  M    English    Surrey\n"
    write(tmp_path / "v/speaker-info.txt", "ID  AGE  GENDER  ACCENTS  REGION  \n" + rows)
    for part in ("", folder):
        corpus = load(tmp_path, tmp_path / "v" / part)
        assert (people(corpus), sessions(corpus, "p225")) == ({("p225", "f", ""), ("p226", "m", "")}, {"1"})
        assert [u.path.endswith(endings[0]) for u in corpus.utterances.values()] == [True] * 4


def test_cn_celeb_is_scored_on_its_list_and_never_trains_on_evaluated_speakers(tmp_path):
    top, evaluated = tmp_path / "CN-Celeb_flac", ("id00800", "id00801")
    for speaker in ("id00000", "id00001", *evaluated):
        for name in ("singing-01-001", "singing-01-002", "live_broadcast-02-001"):
            record(top / f"data/{speaker}/{name}.flac")
    for speaker in evaluated:
        record(top / f"eval/enroll/{speaker}-enroll.flac")
        (top / "eval/test").mkdir(exist_ok=True)
        shutil.copy(top / f"data/{speaker}/singing-01-001.flac", top / f"eval/test/{speaker}-singing-01-001.flac")
    write(top / "dev/dev.lst", "id00000\nid00001\n")
    rows = (f"{a}-enroll test/{b}-singing-01-001.wav {int(a == b)}\n" for a in evaluated for b in evaluated)
    write(top / "eval/lists/trials.lst", "".join(rows))
    for corpus in (load(tmp_path, top), load(tmp_path, top / "eval", background=str(top / "data/id00000"))):
        protocol = divide(corpus)
        assert sorted(target for _, _, target in labelled(protocol.evaluation.trials)) == [False, False, True, True]
        assert {corpus.utterances[name].speaker for name in protocol.evaluation.background} <= {"id00000", "id00001"}
        assert protocol.same_session
    data = load(tmp_path, top / "data")
    assert sessions(data, "id00000") == {"singing-01", "live_broadcast-02"}
    assert {speaker for speaker, _, role in people(data) if role == "test"} == set(evaluated)


def test_voxforge_joins_a_users_submissions_and_keeps_anonymous_ones_apart(tmp_path):
    readmes = {
        "ana-maria-20080318-lbb/wav/b1.wav": b"Gender: Female\nAge Range: Adult \xe9",
        "ana-maria-20090101-xyz/flac/b1.flac": b"Gender: Please Select",
        "anonymous-20080318-aaa/wav/b1.wav": b"Gender: [male];",
        "anonymous-20080318-bbb/wav/b1.wav": b"",
    }
    for name, readme in readmes.items():
        (etc := record(tmp_path / "v" / name).parents[1] / "etc").mkdir()
        (etc / "README").write_bytes(readme)
    corpus = load(tmp_path, tmp_path / "v")
    anonymous = {("anonymous-20080318-aaa", "m", ""), ("anonymous-20080318-bbb", "", "")}
    assert (people(corpus), len(corpus.utterances)) == ({("ana-maria", "f", ""), *anonymous}, 4)
    assert sessions(corpus, "ana-maria") == {"20080318", "20090101"}


def test_common_voice_is_read_from_a_release_a_language_its_clips_or_a_table(tmp_path):
    rows = [
        ("a1", '"An open quote', "male_masculine"),
        ("a1", "Plain.", ""),
        ("b2", 'It closes" here', "female"),
        ("c3", '"Quoted," she said.', "do_not_wish_to_say"),
        ("d4", "One.", "male"),
        ("d4", "Two.", "female_feminine"),
    ]
    language = tmp_path / "release/es"
    text = "".join(f"{who}\tcv_{n}.mp3\t{said}\t2\t{sex}\t\n" for n, (who, said, sex) in enumerate(rows))
    write(language / "validated.tsv", "client_id\tpath\tsentence\tup_votes\tgender\tsegment\n" + text)
    for n in range(len(rows) + 1):
        record(language / f"clips/cv_{n}.mp3")
    for path in (language.parent, language, language / "clips", language / "validated.tsv"):
        corpus = load(tmp_path, path)
        assert people(corpus) == {("a1", "m", ""), ("b2", "f", ""), ("c3", "", ""), ("d4", "", "")}
        assert list(corpus.utterances) == [f"cv_{n}" for n in range(6)]
        assert "cv_6.mp3" in corpus.notes[0]


def test_an_unknown_tree_that_is_too_deep_gets_a_caution(tmp_path):
    for region in ("north", "south"):
        tree(tmp_path / "c" / region, 2, prefix=region)
    assert "If 'north' is not its speaker" in load(tmp_path, tmp_path / "c").notes[0]
