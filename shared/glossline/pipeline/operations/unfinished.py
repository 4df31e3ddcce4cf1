"""A long text whose translation failed, put together again for a person to finish.

A failure keeps only the segment at fault. The segments that passed are in memory.
"""

from glossline.config.root import TypeConfig
from glossline.contracts.review_replies import Unfinished
from glossline.pipeline.services import Services
from glossline.pipeline.workers.memory import MemoryPlaces, whole_unit
from glossline.pipeline.workers.recollection import Recollection
from glossline.records.cells import Slot
from glossline.records.leaves import configured_as
from glossline.records.record import Record
from glossline.translation.segments import split


def unfinished(
    services: Services, record: Record, slot: Slot, type_config: TypeConfig
) -> Unfinished | None:
    """None unless the cell is a translation of several segments that a model failed at."""
    failure = record.blocker_at(slot)
    if not (slot.language and type_config.translate and failure and failure.model):
        return None
    whole = whole_unit(record, slot, type_config)
    text = split(whole.text, type_config.formats.get(configured_as(slot.field), "text"))
    if len(text.segments) < 2:
        return None

    places = MemoryPlaces(record, type_config, failure.model)
    place_of = {}
    for segment in text.segments:
        unit = whole._replace(text=segment, max_length=None)
        [place_of[segment]] = places.of_model(unit, is_long=True)
    remembered = Recollection(services.memory, place_of.values())
    translations = {
        segment: hit.text for segment, place in place_of.items() if (hit := remembered.at(place))
    }
    if not translations:
        return None

    open_segments = [segment for segment in place_of if segment not in translations]
    # A failure does not name its segment, so its answer has a sure place only if one is open.
    if len(open_segments) == 1 and (answer := failure.candidate):
        [segment] = open_segments
        # With other line breaks, it would move every later paragraph away from its source.
        if answer.count("\n") == segment.count("\n"):
            translations[segment] = answer
    joined = text.join([translations.get(segment, segment) for segment in text.segments])
    return Unfinished(text=joined, open_segments=open_segments)
