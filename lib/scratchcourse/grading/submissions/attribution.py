"""Attribute uploads to the students on a roster, by sender and by notebook token."""

from collections import Counter
from collections.abc import Sequence

from scratchcourse.grading.assignments.assignment import Assignment
from scratchcourse.grading.assignments.roster import Person, make_id_key
from scratchcourse.grading.spreadsheet import normalize_text
from scratchcourse.grading.submissions.matching import (
    has_other_name,
    match_group,
    match_path,
    match_sender,
)
from scratchcourse.grading.submissions.senders import Sender
from scratchcourse.grading.submissions.submission import Submission, Upload

# Moodle's name for every student under blind marking. In other languages, a repeated name is one.
_BLIND_NAMES = {"participant", "teilnehmerin", "participante"}


class RosterMatcher:
    """Matches by file name first, since a notebook's token is copied along with the notebook."""

    def __init__(self, assignment: Assignment, senders: Sequence[Sender]) -> None:
        self.roster = assignment.roster
        self.submissions = {
            p.id: Submission(p, assignment.compute_token(p.id)) for p in self.roster
        }
        self.owners = {s.token: s.person for s in self.submissions.values()}
        names = Counter(normalize_text(s.name) for s in senders if s.system == "moodle")
        self.blind_names = _BLIND_NAMES | {name for name, count in names.items() if count > 1}

    def add_uploads(self, sender: Sender, uploads: list[Upload]) -> list[Upload]:
        """Add one sender's uploads to their students' submissions, and return the remainder."""
        if not self.roster:
            return uploads
        if members := match_group(sender, self.roster):
            self._add_group(members, uploads)
            return []
        tokens = {upload.parsed.token for upload in uploads} & self.owners.keys()
        shared_owner = self.owners[tokens.pop()] if len(tokens) == 1 else None
        candidates = [] if sender.system == "anonymous" else match_sender(sender, self.roster)
        unmatched = []
        for upload in uploads:
            owner, matches = shared_owner, candidates
            if not sender.is_authenticated:
                owner = owner or self.owners.get(upload.parsed.token)
                matches = matches or match_path(upload.parsed.file.path, owner, self.roster)
            if len(matches) == 1:
                self._add_matched_upload(matches[0], upload, owner)
            elif owner and (
                owner in matches or not (matches or self._has_name_conflict(sender, owner))
            ):
                self.submissions[owner.id].uploads.append(upload)
                self.submissions[owner.id].unverified_senders.add(sender)
            else:
                unmatched.append(upload)
        return unmatched

    def _has_name_conflict(self, sender: Sender, person: Person) -> bool:
        if sender.system != "moodle" and make_id_key(sender.id) in person.keys:
            return False
        return normalize_text(sender.name) not in self.blind_names and has_other_name(
            sender, person
        )

    def _add_matched_upload(self, person: Person, upload: Upload, owner: Person | None) -> None:
        submission = self.submissions[person.id]
        submission.uploads.append(upload)
        if upload.sender.system == "canvas" and has_other_name(upload.sender, person):
            submission.notes.append(
                f"submitted as {upload.sender.name}: if that is a group, its other members have "
                "no score, because the roster does not list them"
            )
            submission.token = self.submissions[(owner or person).id].token

    def _add_group(self, members: list[Person], uploads: list[Upload]) -> None:
        """Grade every member on the data of the member whose handout the group used."""
        member_tokens = [self.submissions[member.id].token for member in members]
        attempted_first = sorted(uploads, key=lambda upload: not upload.parsed.is_attempted)
        notebook_tokens = [
            u.parsed.token for u in attempted_first if u.parsed.token in member_tokens
        ]
        for member in members:
            submission = self.submissions[member.id]
            submission.uploads += uploads
            submission.token = (notebook_tokens or member_tokens)[0]
            submission.group_ids = tuple(member.id for member in members)
