"""Infer senders from the directory structure, for files that no learning system named.

A directory is either one student's, or a container such as a section, whose entries are students.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath

from scratchcourse.grading.submissions.contents import ParsedFile
from scratchcourse.grading.submissions.senders import Sender, extract_name_words

_COPY_SUFFIX = re.compile(r"( ?\(\d+\)|[ _-]+copy ?\d*)+$", re.IGNORECASE)
_EXTENSION = re.compile(r"\.ipynb.*|\.(?!edu$|com$|org$)[a-z][a-z0-9]{1,4}$", re.IGNORECASE)


class DirectoryLayout:
    """The files of one download. `senders` maps each path to its inferred sender."""

    def __init__(
        self,
        files: Mapping[PurePosixPath, ParsedFile],
        assignment_names: tuple[str, ...],
        download_name: str,
    ) -> None:
        self.files, self.assignment_names = files, assignment_names
        self.download_name = download_name
        self.senders: dict[PurePosixPath, Sender] = {}
        self._partition_container(PurePosixPath(), list(files))

    def _partition_container(self, container: PurePosixPath, paths: list[PurePosixPath]) -> None:
        location = "/".join(container.parts)
        entries = _group_by_entry(container, paths)
        directories = {
            name: member_paths for name, member_paths in entries.items() if name not in member_paths
        }
        labels = {
            directory: self._get_student_labels(directory, member_paths)
            for directory, member_paths in directories.items()
        }
        # Where most directories hold only generic names (hw1.ipynb), this level names the students.
        student_level_votes = sum(
            (not directory_labels) - (len(directory_labels) > 1)
            for directory_labels in labels.values()
        )
        for directory, member_paths in directories.items():
            label = directory.name.removesuffix(".zip")
            if len(entries) == 1:
                attempt_count = sum(self.files[path].is_attempted for path in member_paths)
                is_container = bool(labels[directory]) or attempt_count > 1
            else:
                is_container = student_level_votes < 0 and bool(labels[directory])
            is_container |= student_level_votes == 0 and len(labels[directory]) > 1
            if is_container or not (self._get_words(label) or label.isdecimal()):
                self._partition_container(directory, member_paths)
            else:
                self.senders |= dict.fromkeys(member_paths, Sender("path", label, "", location))
        file_paths = [path for path in entries if path not in directories]
        for path in file_paths:
            if self.files[path].notebook:
                self.senders[path] = self._infer_sender(path, location)
        siblings = {self.senders[path] for path in paths if path in self.senders}
        for path in file_paths:
            if path not in self.senders:
                self.senders[path] = self._infer_attachment_sender(path, location, siblings)

    def _get_words(self, label: str) -> frozenset[str]:
        return extract_name_words(label, self.assignment_names)

    def _get_student_labels(
        self, directory: PurePosixPath, paths: list[PurePosixPath]
    ) -> set[frozenset[str]]:
        """Return the distinct names, other than its own, on the notebooks under `directory`."""
        own_words = self._get_words(directory.name.removesuffix(".zip"))
        labels = set()
        for path in paths:
            if self.files[path].kind in ("notebook", "unreadable"):
                parts = [*path.relative_to(directory).parent.parts, _remove_extension(path.name)]
                words = (self._get_words(part.removesuffix(".zip")) for part in parts)
                labels.add(frozenset().union(*words) - own_words)
        return labels - {frozenset()}

    def _infer_sender(self, path: PurePosixPath, location: str) -> Sender:
        stem = _remove_extension(path.name)
        label = _COPY_SUFFIX.sub("", stem)
        if self._get_words(label) or label.isdecimal():
            return Sender("path", label, "", location)
        return Sender("anonymous", stem, "", f"{self.download_name}/{location}".strip("/"))

    def _infer_attachment_sender(
        self, path: PurePosixPath, location: str, siblings: set[Sender]
    ) -> Sender:
        """Attribute a file such as `ann_proof.pdf` to the one sibling that its name matches."""
        file_sender = self._infer_sender(path, location)
        if file_sender in siblings:
            return file_sender
        words = self._get_words(file_sender.id)
        if file_sender.system == "anonymous":
            candidates = list(siblings)
        else:
            candidates = [s for s in siblings if words and self._get_words(s.id) == words]
        if not candidates and self.files[path].kind != "unreadable":
            candidates = [s for s in siblings if frozenset() < self._get_words(s.id) < words]
        return candidates[0] if len(candidates) == 1 else file_sender


def _group_by_entry(
    directory: PurePosixPath, paths: list[PurePosixPath]
) -> dict[PurePosixPath, list[PurePosixPath]]:
    entries = defaultdict(list)
    for path in paths:
        entries[directory / path.parts[len(directory.parts)]].append(path)
    return entries


def _remove_extension(name: str) -> str:
    return _EXTENSION.sub("", name, count=1) or name
