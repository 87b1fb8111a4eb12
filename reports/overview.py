"""What the first page lists for a paper: its findings in groups, the heaviest first."""

from typing import NamedTuple

from lemmacheck.reports import wording
from lemmacheck.reports.content import Group
from lemmacheck.reports.entries import EntryWriter
from lemmacheck.reports.standing import Standing, findings

_FAILING, _WITH_A_GAP = "Failing the gate", "Resting on a step that is not proved"
_SLIGHT = (_WITH_A_GAP, wording.WEIGHTS["ours"])
_ORDER = [_FAILING, *(name for name in wording.WEIGHTS.values() if name not in _SLIGHT), *_SLIGHT]
_MOST_LINES, _MOST_NAMES = 20, 6  # in a group


class Listing(NamedTuple):
    name: str
    members: list[list[Standing]]  # the points of a sweep stand together

    @property
    def is_slight(self) -> bool:
        """Such findings are only named, and a short report does not set them out."""
        return self.name in _SLIGHT


def _group_of(standing: Standing) -> str:
    if not standing.passed:
        return _FAILING
    if standing.claim.weight is None and not wording.is_trouble(standing.claim.verdict):
        return _WITH_A_GAP
    return wording.WEIGHTS[standing.claim.weight]


def listings(paper: list[Standing]) -> list[Listing]:
    groups: dict[str, dict[object, list[Standing]]] = {name: {} for name in _ORDER}
    for standing in findings(paper):
        key = (standing.claim.sweep, standing.label) if standing.claim.sweep else standing
        groups[_group_of(standing)].setdefault(key, []).append(standing)
    found = [Listing(name, list(members.values())) for name, members in groups.items() if members]
    is_unweighed = bool(found) and found[0].name == wording.WEIGHTS[None]
    return [found[0]._replace(name="Findings"), *found[1:]] if is_unweighed else found


def leading(groups: list[Listing]) -> list[Standing]:
    """The findings that are set out first."""
    return [points[0] for group in groups if not group.is_slight for points in group.members]


def group(listing: Listing, writer: EntryWriter) -> Group:
    if listing.is_slight:
        everyone = [standing for points in listing.members for standing in points]
        names = list(map(writer.reference, everyone[:_MOST_NAMES]))
        return Group(listing.name, [], names, len(everyone) - len(names))
    mentions = [writer.mention(points[0], len(points)) for points in listing.members[:_MOST_LINES]]
    return Group(listing.name, mentions, [], len(listing.members) - len(mentions))
