"""The best models so far. Bounds only nominate a model: it is fitted by QR before it takes a place."""

from selector.search.kernel import arrays
from selector.search.kernel.arrays import BY_CRITERION, BY_SIZE, MODEL, STATE, SUSPECTS, Records, Scratch, Space
from selector.search.kernel.atomics import acquire, exchange, release
from selector.search.kernel.compiling import compiled, inlined
from selector.search.kernel.fitting import fit_marked, has_idle_term
from selector.search.kernel.lanes import Pointer, row_of, shift, start_of
from selector.search.kernel.terms import keeps_hierarchy, term_count
from selector.search.kernel.turns import spend

tie_width = inlined(arrays.tie_width)
SCORE_ROUNDING = 1e-10
FORBIDDEN, KNOWN = -1, -2  # What `offer` returns in place of a size.


@compiled
def compare_names(model: Pointer, other: Pointer, terms: int) -> int:
    """Negative if `model` comes first by name, which is when it has the first term that they do not share."""
    for term in range(terms):
        if (model[term] != 0) != (other[term] != 0):
            return -1 if model[term] else 1
    return 0


@inlined
def members_at(records: Records, size: int, place: int) -> Pointer:
    _, places, terms = records.members.shape
    return shift(start_of(records.members), (size * places + records.slots[size, place]) * terms)


@compiled
def place_for(records: Records, model: Pointer, size: int, rss: float) -> int:
    """Where a model belongs among those of its size; past the last place if it is there already."""
    _, places, terms = records.members.shape
    place, width, fits = records.counts[size], tie_width(rss), row_of(records.rss, size)
    while place and fits[place - 1] >= rss - width:
        if fits[place - 1] <= rss + width:
            order = compare_names(model, members_at(records, size, place - 1), terms)
            if order == 0:
                return places
            if order > 0:
                break
        place -= 1
    return place


@compiled
def fingerprint(model: Pointer, terms: int) -> int:
    code = 0
    for term in range(terms):
        code = code * 1_000_003 + model[term]
    return code


@compiled
def is_recorded(records: Records, model: Pointer, size: int) -> bool:
    _, places, terms = records.members.shape
    code, codes = fingerprint(model, terms), row_of(records.fingerprints, size)
    members = shift(start_of(records.members), size * places * terms)
    for slot in range(records.counts[size]):
        if codes[slot] == code and compare_names(model, shift(members, slot * terms), terms) == 0:
            return True
    return False


@inlined
def score_of(records: Records, size: int, rss: float) -> float:
    return records.slopes[size] * rss + records.offsets[size]


@compiled
def insert(records: Records, model: Pointer, size: int, rss: float, place: int) -> None:
    """Put a model in its place, in a new slot or in that of the model that it pushes off the end."""
    _, places, terms = records.members.shape
    fits, slots, count = row_of(records.rss, size), row_of(records.slots, size), records.counts[size]
    slot, records.counts[size] = count if count < places else slots[places - 1], min(count + 1, places)
    for later in range(min(count, places - 1), place, -1):
        fits[later], slots[later] = fits[later - 1], slots[later - 1]
    fits[place], slots[place], records.fingerprints[size, slot] = rss, slot, fingerprint(model, terms)
    members = members_at(records, size, place)
    for term in range(terms):
        members[term] = model[term]
    if records.counts[size] == places:
        lower_bar(records, BY_SIZE, size, records.rss[size, places - 1])
        lower_bar(records, BY_CRITERION, size, records.rss[size, places - 1])
    rank_among_leaders(records, score_of(records, size, rss))


@inlined
def rank_among_leaders(records: Records, score: float) -> None:
    """A new leader by the criterion lowers the bar at every size."""
    leaders, place = records.leaders, len(records.leaders) - 1
    if score < leaders[place]:
        while place and leaders[place - 1] > score:
            leaders[place] = leaders[place - 1]
            place -= 1
        leaders[place] = score
        last = leaders[len(leaders) - 1]
        for other in range(len(records.counts)):
            margin = SCORE_ROUNDING * (abs(last) + abs(records.offsets[other]))
            lower_bar(records, BY_CRITERION, other, (last + margin - records.offsets[other]) / records.slopes[other])


@inlined
def lower_bar(records: Records, aim: int, size: int, rss: float) -> None:
    """From now on a model matters only if it beats or ties this RSS."""
    bar = rss + tie_width(abs(rss))
    if bar < records.to_beat[aim, size]:
        records.to_beat[aim, size] = bar


@inlined
def is_known(records: Records, model: Pointer, size: int) -> bool:
    acquire(start_of(records.lock))
    known = is_recorded(records, model, size)
    release(start_of(records.lock))
    return known


@inlined
def record(records: Records, model: Pointer, size: int, rss: float) -> None:
    """Give a fitted model its place, if it earns one."""
    acquire(start_of(records.lock))
    place = place_for(records, model, size, rss)
    if place < records.rss.shape[1] and not is_recorded(records, model, size):
        edition = shift(start_of(records.editions), size)
        exchange(edition, edition[0] + 1)
        insert(records, model, size, rss, place)
        exchange(edition, edition[0] + 1)
    release(start_of(records.lock))


@compiled
def offer(space: Space, records: Records, scratch: Scratch, expected_size: int) -> int:
    """Record the marked model if it is allowed and good enough. Returns its size, if that took a fit."""
    model, suspects = row_of(scratch.marks, MODEL), row_of(scratch.marks, SUSPECTS)
    spend(scratch, 50 + term_count(space))
    if not keeps_hierarchy(space, model):
        return FORBIDDEN
    if expected_size <= space.largest and is_known(records, model, expected_size):
        return KNOWN

    for term in range(term_count(space)):
        suspects[term] = 0
    rss, size, dependent = fit_marked(space, scratch)
    if size > space.largest or rss >= records.to_beat[BY_SIZE, size]:
        return size
    if not (dependent and has_idle_term(space, scratch, size)):
        record(records, model, size, rss)
    return size


@compiled
def is_open(space: Space, records: Records, scratch: Scratch, aim: int, size: int, floor: float) -> bool:
    """Whether the node may improve on a size. Only an earlier name can displace a perfect fit."""
    if records.to_beat[BY_SIZE, size] <= space.perfect + 3 * tie_width(space.perfect):
        last = members_at(records, size, records.rss.shape[1] - 1)
        if compare_names(row_of(scratch.marks, STATE), last, term_count(space)) >= 0:
            return False
    return floor < records.to_beat[aim, size]
