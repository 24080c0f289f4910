"""`locutor quantise`: a faster copy of a pretrained network."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from locutor.cli.outputs import check_outputs
from locutor.errors import Refusal, unknown

SHOWN, CHECKED = 40, 10  # utterances that set the ranges, and others on which both networks are compared


def quantise(
    corpus: Annotated[Path, Argument(help="A folder or manifest. Only its background speakers are heard.")],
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
    import numpy as np
    import soxr

    from locutor.corpus.speech import read_corpus
    from locutor.embedding import quantising
    from locutor.embedding.front_ends import FRONT_ENDS, RATE
    from locutor.embedding.network import SpeakerNetwork
    from locutor.io.audio import read
    from locutor.io.network_files import network_file
    from locutor.seeds import generator
    from locutor.subspace.projections import unit_length

    if front_end not in (choices := ["auto", *FRONT_ENDS]):
        raise Refusal(f"--front-end: {unknown('front end', front_end, choices)}")
    check_outputs([(out, [".onnx"])], [corpus, source := network_file(model)], replace)
    background = read_corpus(corpus).background
    chosen = generator("quantise").permutation(len(background))[: SHOWN + CHECKED]
    signals = [soxr.resample(*read(background[index]), RATE)[: 30 * RATE] for index in chosen]
    quantising.quantise(source, out, signals[:SHOWN], front_end)
    networks = (SpeakerNetwork.open(path, front_end) for path in (source, out))
    exact, quick = (unit_length(np.array([each.embed(x, 30) for x in signals[-CHECKED:]])) for each in networks)
    print(f"Wrote {out}. Its vectors have a cosine of {np.vecdot(exact, quick).min():.3f} or more to the exact ones.")
