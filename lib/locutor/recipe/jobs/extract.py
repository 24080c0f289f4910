"""Features or statistics of one shard of utterances."""

from locutor.recipe.store import Output, Spec
from locutor.recipe.views import View, ragged


def run(spec: Spec, threads: int) -> Output:
    return ragged(list(View(spec["view"]).read(range(spec["count"]))))
