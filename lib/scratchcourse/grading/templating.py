"""The Jinja settings that the reports and the assignment's site share."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def create_template_environment(package: str) -> Environment:
    """Return an environment for the `templates` directory of `package`, which escapes values."""
    return Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
