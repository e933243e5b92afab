"""Whether the names of two columns are those of two kinds of thing, as userId and movieId are."""

import re
from collections.abc import Sequence

# The words on a line may all name the same nodes.
_KINDS = [
    line.split()
    for line in (
        "user person people customer client member student actor actress author woman man player "
        "voter senator legislator director employee patient individual participant account buyer "
        "reviewer hero character artist developer teacher researcher",
        "item product movie film book song track album game show comic recipe paper article "
        "publication document doc post video page repo repository project title",
        "group club team event course class board committee company firm organization organisation "
        "school meeting party business restaurant store shop venue journal forum subreddit",
        "term word keyword tag hashtag topic genre category skill ingredient",
        "place site location plot country city region",
        "species taxon otu host parasite",
        "gene protein",
        "drug compound chemical",
        "disease phenotype symptom pathway",
        "plant",
        "pollinator",
        "sample cell",
        "bill vote rollcall",
        "order basket transaction invoice playlist",
    )
]
_KIND_OF = {word: kind for kind, words in enumerate(_KINDS) for word in words}
# What one node is to another of its kind.
_RELATION = re.compile(
    r"source|target|src|dst|from|^to|friend|follow|parent|child|other|related|similar|partner|"
    r"neighbo|manager|contact|reply|ref|cit|send|receiv|recipient|node|vertex|^co|next|prev"
)


def is_id(title: str) -> bool:
    """Whether a column is called as ``id``, ``user_id`` and ``userId`` are."""
    return bool(re.search(r"(?i:(^|[\W_])id)$|[a-z]I[dD]$", title))


def two_kinds(titles: Sequence[str | int]) -> bool | None:
    """Whether two columns hold different kinds of node. None if they are ids of unknown things."""
    plain = [re.sub(r"[\W_]+", "", str(title).casefold()) for title in titles]
    nouns = [re.sub(r"(ids?|name)$", "", name) for name in plain]
    kinds = [_KIND_OF.get(noun, _KIND_OF.get(noun.removesuffix("s"))) for noun in nouns]
    if None not in kinds:
        return kinds[0] != kinds[1]
    unknown = [noun for noun, kind in zip(nouns, kinds, strict=True) if kind is None]
    first, second = (re.sub(r"\d", "", noun) for noun in nouns)
    alike = first in second or second in first or first[:-1] == second[:-1]
    are_ids = all(is_id(str(title)) for title in titles)
    return None if are_ids and not (alike or any(map(_RELATION.search, unknown))) else False
