"""The templates in `assets`, in which every value is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from copulanet.report.text import legible

TEMPLATES = Environment(
    loader=PackageLoader(__package__, "assets"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "legible": legible,
    "count": "{:,}".format,
    "points": lambda points: " ".join(f"{each.real:.1f},{each.imag:.1f}" for each in points),
}
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
