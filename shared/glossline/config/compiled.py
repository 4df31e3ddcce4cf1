"""The configuration as the build hands it to the functions: checked, whole, and in one file."""

import json

from glossline.config.root import Config


def to_compiled(config: Config) -> str:
    """The settings as JSON, with what loading worked out: extracted fields and taxonomies."""
    settings = config.model_dump(mode="json", by_alias=True, exclude_unset=True)
    extracted = {name: type_config.extracted for name, type_config in config.types.items()}
    depends_on = {name: type_config.depends_on for name, type_config in config.types.items()}
    compiled = {"settings": settings, "extracted": extracted, "depends_on": depends_on}
    packed = {name: each.extract.packed for name, each in config.types.items() if each.extract}
    return json.dumps({**compiled, "packed": packed})


def from_compiled(text: str) -> Config:
    """Rebuild the configuration that `to_compiled` wrote, reading no schema or taxonomy file."""
    compiled = json.loads(text)
    config = Config.model_validate(compiled["settings"])
    for name, packed in compiled["packed"].items():
        if extract := config.types[name].extract:
            update = {"extract": extract.with_packed(packed)}
            config.types[name] = config.types[name].model_copy(update=update)
    for name, fields in compiled["extracted"].items():
        depends_on = compiled["depends_on"][name]
        config.types[name] = config.types[name].extracting(tuple(fields), depends_on)
    return config
