"""Which leaf of the record each leaf of a save is.

A leaf is known by its address: its items' keys, or where an item has no key, its exact text.
Position and likeness count for nothing, so an edited item with no key is a new item.

| Leaves with one address | They are the same leaf if |
|---|---|
| One before the save, and one after | Always |
| Twins, before or after | All the other members of their items are equal. Equals go in order. |
"""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Mapping
from itertools import count

from glossline.records.leaves import RemovedLeaf, configured_as, leaf_id
from glossline.records.lists.twins import LeafTree
from glossline.text.leaves import address, route_to
from glossline.text.values import digest


def match(old: LeafTree, removed: Mapping[str, RemovedLeaf], new: LeafTree) -> dict[str, str]:
    """Map each leaf id of the save to the record's id for the same leaf, or to an unused id."""
    removed_by_address: dict[str, dict[str, RemovedLeaf]] = defaultdict(dict)
    for field, each in removed.items():
        removed_by_address[address(each.leaf.route, each.source)][field] = each
    old_by_address = _with_new_keys(old, new).by_address
    ids: dict[str, str] = {}
    for known_by, new_ids in new.by_address.items():
        ids |= _same_leaves(
            old, old_by_address.get(known_by, []), removed_by_address[known_by], new, new_ids
        )
    ids |= _that_gained_a_key(old, new, ids)
    # Two patterns may reach the same text. A pair counts only if one pattern found both leaves.
    ids = {
        new_id: old_id
        for new_id, old_id in ids.items()
        if configured_as(new_id) == configured_as(old_id)
    }
    return ids | _new_ids(new, ids, taken={*old.leaves, *removed})


def _same_leaves(
    old: LeafTree,
    old_ids: list[str],
    gone: Mapping[str, RemovedLeaf],
    new: LeafTree,
    new_ids: list[str],
) -> dict[str, str]:
    """Pair new leaf ids with old ones that share an address (the same keys, or the same text).

    Duplicates are told apart by their items' other members. Removed leaves (`gone`) may return.
    """
    is_alone = len(new_ids) == 1
    if is_alone and len(old_ids) == 1 and not gone:
        return {new_ids[0]: old_ids[0]}
    old_by_members: dict[str, deque[str]] = defaultdict(deque)
    for field in old_ids:
        old_by_members[old.members(field)].append(field)
    for field, removed in gone.items():
        old_by_members[removed.members].append(field)
    if not old_by_members:
        return {}
    pairs = {}
    for field in new_ids:
        if equals := old_by_members[new.members(field)]:
            pairs[field] = equals.popleft()
    if pairs or not is_alone:
        return pairs
    # A lone leaf whose other members have changed is still the old one, if only one can be meant.
    candidates = old_ids or [field for field, removed in gone.items() if not removed.had_twins]
    return {new_ids[0]: candidates[0]} if len(candidates) == 1 else {}


def _with_new_keys(old: LeafTree, new: LeafTree) -> LeafTree:
    """The old leaves as they would be known today, if the configuration has changed a `key`."""
    keys = {configured_as(field): leaf.key for field, leaf in new.leaves.items()}
    rekeyed = {}
    for field, leaf in old.leaves.items():
        key = keys.get(configured_as(field), leaf.key)
        if key != leaf.key:
            rekeyed[field] = leaf._replace(route=route_to(old.fields, leaf.path, key))
    return LeafTree(old.fields, {**old.leaves, **rekeyed}) if rekeyed else old


def _that_gained_a_key(old: LeafTree, new: LeafTree, ids: Mapping[str, str]) -> dict[str, str]:
    """Pair each leaf whose item has gained a key with the old leaf that was known by its text."""
    paired = set(ids.values())
    unpaired_old = {
        known_by: fields[0]
        for known_by, fields in old.by_address.items()
        if len(fields) == 1 and fields[0] not in paired
    }
    if not unpaired_old:
        return {}
    keyless_addresses = {
        field: address(route_to(new.fields, leaf.path, None), new.source(field))
        for field, leaf in new.leaves.items()
        if leaf.key
    }
    counts = Counter(keyless_addresses.values())
    return {
        field: unpaired_old[known_by]
        for field, known_by in keyless_addresses.items()
        if field not in ids and counts[known_by] == 1 and known_by in unpaired_old
    }


def _new_ids(new: LeafTree, ids: Mapping[str, str], taken: Collection[str]) -> dict[str, str]:
    """An unused id for each unpaired leaf.

    It is made from the leaf's address, so a removed leaf that returns gets its old cells back.
    """
    fresh = {}
    numbers: dict[str, Iterator[int]] = defaultdict(count)
    for known_by, fields in new.by_address.items():
        for field in fields:
            if field in ids:
                continue
            name = known_by if len(fields) == 1 else digest([known_by, new.members(field)])
            candidates = (leaf_id(configured_as(field), name, n) for n in numbers[name])
            fresh[field] = next(each for each in candidates if each not in taken)
    return fresh
