"""Loading the code and data that a task needs, ahead of a worker's first record."""

from itertools import islice

from glossline.pipeline.services import Services
from glossline.records.cells import Task
from glossline.text.languages import AUTO
from glossline.text.numbers import read_numbers
from glossline.translation import detection
from glossline.translation.units import Unit, check_answer

# A wrong number makes the checks load a language's words for numbers and units.
_SOURCE, _ANSWER = "The 25 kg for {name} are ready.", "31 kg, {name}"
# Lambda gives init ten seconds, and a language or a schema may take a tenth of one.
_MOST = 12


def preload(services: Services, task: str) -> None:
    """Load the code and data that the task needs, before the worker's first record."""
    if task == Task.TRANSLATE:
        _for_translation(services)
    else:
        _for_extraction(services)


def _for_translation(services: Services) -> None:
    """Check a dummy answer in each language, only to load that language's data."""
    configs = [each.translate for each in services.config.types.values() if each.translate]
    config_by_language = {language: config for config in configs for language in config.languages}
    for language, config in islice(config_by_language.items(), _MOST):
        check_answer(Unit(_SOURCE, _usual_language(services), language), _ANSWER, config)
    detection.sure_language(_SOURCE * 2)  # Twice, so that it is long enough to load the detector.


def _for_extraction(services: Services) -> None:
    """Load schemas, taxonomies and number data. Not the detector: plain English never needs it."""
    from glossline.extraction.classifying.extractor import ClassifyingExtractor
    from glossline.pipeline.workers.extract import extractor_for

    for type_config in islice((t for t in services.config.types.values() if t.extract), _MOST):
        extractor = extractor_for(type_config)
        if isinstance(extractor, ClassifyingExtractor):
            extractor.load_taxonomies()
    read_numbers(detection.sample_of([(_SOURCE, None)]), _usual_language(services))


def _usual_language(services: Services) -> str:
    language = services.config.default_language
    return "en" if language == AUTO else language
