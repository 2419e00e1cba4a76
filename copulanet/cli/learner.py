"""The options that choose a learner."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from copulanet.cli.options import TEST_NAMES, flag
from copulanet.errors import passed_settings

if TYPE_CHECKING:
    from copulanet.graphs.knowledge import Knowledge


@dataclass(frozen=True)
class Learner:
    """A method, its settings, and what is known beforehand."""

    method: Annotated[str, Option(metavar="order|miic|pc|tabu", help="The learner.")] = "order"
    knowledge: Annotated[
        Path | None,
        Option(metavar="FILE", help="Required and forbidden arcs, and tiers: TOML or Tetrad's."),
    ] = None
    score: Annotated[
        str | None, Option(metavar="flexible|gaussian|bge", help="order, tabu: [default: flexible]")
    ] = None
    max_parents: Annotated[
        int | None, Option(metavar="N", help="order, tabu: of one variable. [default: 12]")
    ] = None
    restarts: Annotated[int | None, Option(metavar="N", help="tabu: [default: 8]")] = None
    test: Annotated[
        str | None, Option(metavar="NAME", help=f"pc: {TEST_NAMES} [default: partial-copula]")
    ] = None
    significance: Annotated[
        float | None, Option(metavar="P", help="pc: the level of each test. [default: 0.01]")
    ] = None
    max_given: Annotated[
        int | None, Option(metavar="N", help="pc: the largest conditioning set. [default: 3]")
    ] = None
    copula: Annotated[
        str | None, Option(metavar="bernstein|gaussian", help="miic: [default: bernstein]")
    ] = None
    alpha: Annotated[
        float | None,
        Option(metavar="NATS", help="miic: a constant correction. [default: follows the rows]"),
    ] = None
    degree: Annotated[
        int | None, Option(metavar="K", help="miic: the Bernstein order. [default: MISE rule]")
    ] = None

    def choose(self) -> Any:
        """The method with the settings that were passed, of which it must ignore none."""
        from copulanet.pipeline.miic import MiicMethod
        from copulanet.pipeline.pc import PcMethod
        from copulanet.pipeline.scored import OrderMethod, TabuMethod

        methods = {"order": OrderMethod, "miic": MiicMethod, "pc": PcMethod, "tabu": TabuMethod}
        settings = vars(self) | {"method": None, "knowledge": None}
        passed = passed_settings(methods, self.method, settings, flag)
        return methods[self.method](**passed)

    def read_knowledge(self) -> Knowledge | None:
        from copulanet.graphs.knowledge_files import read_knowledge

        return read_knowledge(self.knowledge) if self.knowledge else None

    def record(self) -> dict[str, object]:
        """The options that apply, defaults included, for run.json."""
        return {"method": self.method, **asdict(self.choose()), "knowledge": self.knowledge}
