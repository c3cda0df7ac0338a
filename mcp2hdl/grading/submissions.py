"""Which files of a class's folder are whose, and which of them each submission may read."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..diagnostics import InputError, Problem
from ..files import located, real_path

SPEC, VERILOG = (".toml",), (".v", ".sv")
MAX_BYTES, MAX_ARCHIVE_BYTES = 20_000_000, 100_000_000
_SUPPORTING = (".csv", ".npy", ".vh", ".svh")
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "pyproject.toml"}
_CLUTTER |= {"readme", "readme.md", "readme.txt"}
MOST_FILES = 2000


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _CLUTTER


def suffix_of(path: Path) -> str:
    """Notepad saves xor.toml as xor.toml.txt, and Windows hides that."""
    return Path(path.name.lower().removesuffix(".txt")).suffix


def is_used(path: Path) -> bool:
    """Whether marking may need a file of this name."""
    return suffix_of(path) in (*SPEC, *VERILOG, *_SUPPORTING) or path.suffix.lower() in (".txt", ".tsv")


@dataclass(frozen=True)
class Submission:
    """A file or a folder in the class's folder, which is given without links in its path.

    `private` are the teacher's files. `shared` are those that a submission of one file may read.
    """

    path: Path
    private: frozenset[Path]
    shared: frozenset[Path]

    @property
    def name(self) -> str:
        """A folder's ends in a slash, which also keeps a spreadsheet from making a number of 007."""
        return self.path.name + "/" * self.path.is_dir()

    def may_read(self, path: Path) -> bool:
        if path.anchor != self.path.anchor:
            return False  # on Windows, only to look at such a path can call another machine
        target = real_path(path)
        return target not in self.private and (target.is_relative_to(self.path) or target in self.shared)

    def files(self) -> list[Path]:
        """Its specs, or else its Verilog files."""
        found = [
            path for path in self._everything() if real_path(path) not in self.private or path.is_symlink()
        ]
        for suffixes in SPEC, VERILOG:
            if files := [path for path in found if suffix_of(path) in suffixes]:
                for path in files:
                    self._check(path)
                return files
        raise InputError("there is no spec (.toml) and no Verilog (.v or .sv) in it")

    def archive(self) -> Path | None:
        """Its zip file, if it has one and nothing else that can be marked."""
        found = self._everything()
        archives = [path for path in found if path.suffix.lower() == ".zip"]
        if not archives or any(suffix_of(path) in (*SPEC, *VERILOG) for path in found):
            return None
        if len(archives) > 1:
            raise undecided(archives)
        self._check(archives[0], MAX_ARCHIVE_BYTES)
        return archives[0]

    def _everything(self) -> list[Path]:
        if self.path.is_symlink():
            raise InputError("it is a link, which is not followed; hand in the file itself")
        found = [] if self.path.is_dir() else [self.path]
        for folder, folders, names in os.walk(self.path):
            folders[:] = sorted(name for name in folders if not _is_clutter(name))
            found += [Path(folder, name) for name in sorted(names) if not _is_clutter(name)]
            if len(found) > MOST_FILES:
                raise InputError(f"it has more than {MOST_FILES:,} files")
        return found

    def _check(self, path: Path, limit: int = MAX_BYTES) -> None:
        if not self.may_read(path):
            raise InputError(Problem("this is a link to a file outside the submission", path))
        if not path.is_file():
            raise InputError(Problem("this is not an ordinary file", path))
        if path.stat().st_size > limit:
            raise InputError(Problem(f"this is larger than the limit of {limit:,} bytes", path))


def undecided(candidates: Sequence[Path]) -> InputError:
    listed = ", ".join(path.name for path in candidates[:8])
    return InputError(f"any of {listed} could be the answer; hand in one of them")


def find_submissions(folder: Path, private: Iterable[Path]) -> list[Submission]:
    """Everything in the folder but the teacher's files, clutter, and the weights beside a submission.

    One spec or Verilog file stands for a class of one.
    """
    hidden = frozenset(map(real_path, private))
    with located(folder):
        if folder.is_file() and suffix_of(folder) in (*SPEC, *VERILOG):
            around = find_submissions(folder.parent, hidden)
            return [each for each in around if each.path.name == folder.name]
        if folder.is_file():
            raise InputError(
                Problem("give one spec or Verilog file, or a folder; unpack a zip file first", folder)
            )
        entries = [real_path(folder) / path.name for path in folder.iterdir() if not _is_clutter(path.name)]
        entries = sorted(
            (path for path in entries if path not in hidden), key=lambda p: (p.name.casefold(), p)
        )
        supporting = {path for path in entries if path.suffix.lower() in _SUPPORTING and not path.is_dir()}
    handed_in = [path for path in entries if path not in supporting]
    # A file such as ada.h.weights.csv goes with ada.toml, and any other with everyone.
    stems = {path.stem for path in handed_in}
    owners = {
        path: max((stem for stem in stems if path.name.startswith(f"{stem}.")), key=len, default=None)
        for path in supporting
    }

    def shared_with(path: Path) -> frozenset[Path]:
        mine = (each for each, owner in owners.items() if owner in (None, path.stem))
        return frozenset(() if path.is_dir() else mine)

    return [Submission(path, hidden, shared_with(path)) for path in handed_in]
