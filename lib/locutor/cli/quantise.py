"""`locutor quantise`: a faster copy of a pretrained network."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from locutor.cli.outputs import check_outputs
from locutor.errors import Refusal, unknown

RECORDINGS = 50


def quantise(
    corpus: Annotated[
        Path, Argument(help="A folder or manifest. If it has the role `background`, only that is heard.")
    ],
    out: Annotated[Path, Option(help="The ONNX file to write.")],
    model: Annotated[str, Option(metavar="PATH", help="An ONNX file or a hub name.")] = "campplus",
    front_end: Annotated[str, Option(help="3d-speaker or wespeaker, if the file does not say.")] = "auto",
    replace: Annotated[bool, Option("--replace", help="Overwrite the file under --out if it exists.")] = False,
) -> None:
    """Write an 8-bit copy of a pretrained network, which is faster and less accurate.

    Give the copy wherever a model is asked for. It is another network, so train and enrol anew with it.

    \b
    Example:
      locutor quantise my/speech --out fast.onnx && locutor run --config corpus=my/speech model=fast.onnx
    """
    import soxr

    from locutor.corpus.load import load_corpus
    from locutor.corpus.settings import CorpusSettings
    from locutor.embedding import quantising
    from locutor.embedding.front_ends import FRONT_ENDS, RATE
    from locutor.io.audio import read
    from locutor.io.network_files import network_file
    from locutor.seeds import generator

    if front_end not in (choices := ["auto", *FRONT_ENDS]):
        raise Refusal(f"--front-end: {unknown('front end', front_end, choices)}")
    check_outputs([(out, [".onnx"])], [corpus, source := network_file(model)], replace)
    every = load_corpus(CorpusSettings(corpus=str(corpus)), Path("data"), Path("exp/corpus")).utterances.values()
    heard = [each for each in every if each.role == "background"] or list(every)
    chosen = generator("quantise").permutation(len(heard))[:RECORDINGS]
    signals = [soxr.resample(*read(heard[index]), RATE)[: 30 * RATE] for index in chosen]
    cosine = quantising.quantise(source, out, signals, front_end)
    print(f"Wrote {out}. On other recordings, its vectors had a cosine of {cosine:.3f} or more to the exact ones.")
