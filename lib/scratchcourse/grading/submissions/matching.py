"""Match the sender of a file to the students in a roster or gradebook."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from scratchcourse.grading.assignments.roster import Person, make_id_key, make_name_keys
from scratchcourse.grading.spreadsheet import normalize_text
from scratchcourse.grading.submissions.senders import DATE, Sender


def match_keys(keys: Iterable[str], people: Sequence[Person]) -> list[Person]:
    """Return the people who share the most reliable kind of key with `keys`."""
    keys = set(keys)
    for kind in ("canvas", "id", "name"):
        if selected := {key for key in keys if key.startswith(f"{kind}:")}:
            if matches := [person for person in people if selected & person.keys]:
                if len(matches) > 1:  # Equal names differ in their number on Moodle's worksheet.
                    numbers = {key for key in keys if key.startswith("moodle:")}
                    return [person for person in matches if numbers & person.keys] or matches
                return matches
            if kind == "canvas":  # Another Canvas ID means another person.
                people = [person for person in people if not person.get_values(kind)]
    return []


def match_sender(sender: Sender, people: Sequence[Person]) -> list[Person]:
    """Return the students who match `sender`."""
    if sender.system == "moodle":
        return _match_moodle_sender(sender, people)
    if sender.system == "canvas":
        return _match_canvas_sender(sender, people)
    id_matches = [person for person in people if person.id.casefold() == sender.id.casefold()]
    keys = {make_id_key(sender.id), *make_name_keys(sender.name or sender.id)}
    return id_matches or match_keys(keys, people)


def _match_moodle_sender(sender: Sender, people: Sequence[Person]) -> list[Person]:
    """Match by name too, since the number can be a group's and changes with each assignment."""
    number_key = f"moodle:{sender.id}"
    # Under blind marking, the name and the number together are the worksheet's identifier.
    identifier = normalize_text(sender.name + sender.id)
    # Before version 4.1, a group's files are named "Group-Student", once for each member.
    suffixes = [sender.name[match.end() :] for match in re.finditer("-", sender.name)]
    member_keys = {key for suffix in suffixes for key in make_name_keys(suffix)}
    return [
        person
        for person in people
        if number_key in person.keys
        and (
            identifier in map(normalize_text, person.get_values("id")) or member_keys & person.keys
        )
    ] or match_keys({number_key, *make_name_keys(sender.name)}, people)


def _match_canvas_sender(sender: Sender, people: Sequence[Person]) -> list[Person]:
    name_keys = {make_id_key(sender.name), *make_name_keys(sender.name)} - {"id:"}
    matches = match_keys({f"canvas:{sender.id}", *name_keys}, people)
    if len(matches) == 1 and has_other_name(sender, matches[0]):
        return list(dict.fromkeys(matches + match_keys(name_keys, people)))
    return [person for person in matches if make_id_key(sender.id) in person.keys] or matches


def match_group(sender: Sender, people: Sequence[Person]) -> list[Person]:
    """Return the members of the group whose name Canvas or Moodle put on the files."""
    if sender.system not in ("canvas", "moodle") or not sender.name:
        return []
    groups = {group for person in people for group in person.get_values("group")}
    group_names = {
        group for group in groups if normalize_text(group) == normalize_text(sender.name)
    }
    if len(group_names) > 1:  # "Team 1.1" and "Team 11" are the same without punctuation.
        id_matches = [p for p in people if f"canvas:{sender.id}" in p.keys]
        group_names &= id_matches[0].get_values("group") if id_matches else {sender.name.casefold()}
    return [p for p in people if len(group_names) == 1 and group_names & p.get_values("group")]


def match_path(path: PurePosixPath, owner: Person | None, people: Sequence[Person]) -> list[Person]:
    """Return the students named by a part of `path`, or else by a word in it.

    A bare number may be a course's or a year's, so it does not override the notebook's `owner`.
    """
    parts = [part.removesuffix(".zip") for part in path.with_suffix("").parts]
    for part in parts:
        if matches := match_sender(Sender("path", part), people):
            return matches
    words = re.split(r"[\s_-]+", DATE.sub(" ", " ".join(parts)))
    words = [word for word in words if len(word) > 2 and not (owner and word.isdecimal())]
    return match_keys(map(make_id_key, words), people)


def has_other_name(sender: Sender, person: Person) -> bool:
    """Return whether a learning system's name for `sender` has nothing in common with `person`."""
    keys = {make_id_key(sender.name), *make_name_keys(sender.name)}
    if not sender.name or not person.name or keys & person.keys:
        return False
    words = [normalize_text(word) for word in re.split(r"[\s,_-]+", person.name)]
    return not any(len(word) > 2 and word in normalize_text(sender.name) for word in words)
