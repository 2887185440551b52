"""Which suites a change of files bears on. Suites are known here by their subject: the policy or the manifest."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from watchfiles import DefaultFilter

from kdeps_test.config.options import Options
from kdeps_test.config.settings import FILE_NAMES
from kdeps_test.discovery.plan import plan_run
from kdeps_test.discovery.selection import in_shard, is_wanted
from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen
from kdeps_test.system.paths import absolute, real
from kdeps_test.workflow.outbound.recording_file import RECORDINGS
from kdeps_test.workflow.scenarios.files import SUFFIXES as SCENARIO_SUFFIXES

_YAML_SUFFIXES = (".yaml", ".yml")
_SCRIPT_SUFFIXES = (".j2", ".py", ".sh")


@frozen
class Outline:
    """What a run would take up if it started now. Two that differ tell of a suite that came, went or broke."""

    suites: Mapping[Path, list[tuple[Path, str]]]  # by subject: each suite's file, and why it cannot run
    folders: Mapping[Path, Path]  # by subject: a workflow's folder, in which its code may read any file
    settings: frozenset[Path]
    is_recording: bool = False
    fault: str = ""  # why there is no plan

    @classmethod
    def of_files(cls, flags: Options, root: Path) -> Outline:
        named_settings = [absolute(flags.settings)] if flags.settings else []
        try:
            plan = plan_run(flags, root, Path.cwd())
        except InputError as error:
            return cls({}, {}, frozenset(named_settings), fault=f"{error.location}: {error.message}")
        suites: dict[Path, list[tuple[Path, str]]] = {}
        folders = {}
        for suite in plan.suites:
            if is_wanted(suite.kind, plan.options) and in_shard(suite.subject, root, plan.options.shard):
                suites.setdefault(suite.subject, []).append((suite.file, suite.error.message if suite.error else ""))
                if suite.kind.runs_checkout_code:
                    folders[suite.subject] = real(suite.file.parent)
        settings = frozenset(real(file.path) for file in plan.settings.files())
        return cls(suites, folders, settings, plan.options.recordings == "record")


class Changes:
    """Remembers what each suite read when it last ran. All the paths of files here are real ones."""

    def __init__(self, flags: Options, root: Path) -> None:
        self._flags = flags
        self._root = root
        self._reports = {real(absolute(path)) for path in flags.reports.values()}
        self._inputs: dict[Path, set[Path]] = {}
        self.outline = Outline.of_files(flags, root)

    def note_inputs(self, by_subject: Mapping[Path, Collection[Path]]) -> None:
        for subject, inputs in by_subject.items():
            self._inputs[subject] = set(map(real, inputs))

    def folders_to_watch(self) -> list[Path]:
        """The repository, and whatever a run reads outside it."""
        named = [real(absolute(path)) for path in self._flags.paths]
        files = [*named, *self._known_files()]
        folders = {real(self._root), *(path if path.is_dir() else path.parent for path in files)}
        return [folder for folder in folders if folder.is_dir() and folders.isdisjoint(folder.parents)]

    def modified_between(self, start: float, end: float) -> set[Path]:
        """The suites' files whose time of change lies in this span."""
        files = self._known_files()
        for folder in self.outline.folders.values():
            files.update(files_below(folder))
        return {file for file in files if start <= _modified(file) <= end}

    def is_source(self, file: Path) -> bool:
        """Whether it is a file that people write, so that a change during a run is unlikely to be the run's own."""
        if file.with_name(file.name + ".j2").exists() or (file.name == RECORDINGS and self.outline.is_recording):
            return False
        if file.name.endswith((*_SCRIPT_SUFFIXES, *SCENARIO_SUFFIXES)):
            return True
        return file.suffix in _YAML_SUFFIXES and file in self._known_files()

    def subjects_to_run(self, files: Collection[Path]) -> set[Path] | None:
        """Look for suites again, and give those that are new or that the files bear on. None stands for all."""
        before = self.outline
        now = self.outline = Outline.of_files(self._flags, self._root)
        settings = before.settings | now.settings
        if now.fault != before.fault or now.settings != before.settings or not settings.isdisjoint(files):
            return None
        if now.fault and any(file.name in FILE_NAMES for file in files):
            return None
        if before.suites and not now.suites:  # which is an error, and no cause for silence
            return None
        subjects = {subject for subject, suites in now.suites.items() if suites != before.suites.get(subject)}
        for file in set(files) - self._reports:
            subjects.update(self._subjects_of(file))
        return subjects

    def _subjects_of(self, file: Path) -> list[Path]:
        """Those that read the file, or else the workflow in whose folder it lies."""
        readers = [subject for subject in self.outline.suites if file in self._inputs.get(subject, ())]
        around = {subject: folder for subject, folder in self.outline.folders.items() if folder in file.parents}
        if readers or not around:
            return readers
        nearest = max(around.values(), key=lambda folder: len(folder.parts))
        return [subject for subject, folder in around.items() if folder == nearest]

    def _known_files(self) -> set[Path]:
        return set(self.outline.settings).union(*self._inputs.values())


def files_below(top: Path) -> Iterator[Path]:
    """List the files in a folder and below it, leaving out folders such as `.git`."""
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if name not in DefaultFilter.ignore_dirs]
        yield from (Path(folder, name) for name in names)


def _modified(file: Path) -> float:
    try:
        return file.stat().st_mtime
    except OSError:
        return 0.0
