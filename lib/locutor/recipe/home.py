"""Where the recipe's own files are: inside an installed package, or at the top of a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
HOME = PACKAGE / "packaged" if (PACKAGE / "packaged").is_dir() else PACKAGE.parents[1]
EXPERIMENTS = HOME / "workflow" / "experiments"
