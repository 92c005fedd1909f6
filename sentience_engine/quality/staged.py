"""A copy of what is staged, for `check --staged`. The user's files, index and repository are only read.

The copy is a repository of its own that borrows the project's objects, so tools and `git diff` see an ordinary
checkout. It is kept between runs, so that git rewrites only what changed and the tools' caches stay warm.
"""

from __future__ import annotations

import fcntl
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from sentience_engine.quality import git
from sentience_engine.quality.json_files import QualityError
from sentience_engine.quality.project import STATE, Project, is_ours
from sentience_engine.system.files import open_private

DEPENDENCY_FOLDERS = ("node_modules", ".venv", "venv")
# What tools derive from the sources. Shared with the copy, it would describe the wrong code in one of the two.
_DERIVED = re.compile(rf"__pycache__|coverage|\.coverage|\.\w+cache|.*\.tsbuildinfo|{re.escape(STATE)}")
_WHERE = ("rev-parse", "--git-path", "index", "--git-path", "objects")
_PLAIN_INDEX = ("core.splitIndex", "core.fsmonitor", "core.untrackedCache", "index.sparse", "submodule.recurse")


@contextmanager
def staged_project(project: Project) -> Iterator[Project]:
    """The project as it would be committed: a copy, or the project itself if its files are just what is staged."""
    top = git.top(project.root)
    if top is None:
        raise QualityError("--staged needs a git repository")
    # During `git commit --all` or `git commit FILE`, this variable names the index that will be committed.
    usual_index, objects = (top / path for path in git.ask(top, *_WHERE).splitlines())
    index = top / (os.environ.get("GIT_INDEX_FILE") or usual_index)
    if _is_all_staged(top, index):
        yield project
        return
    home = project.cache_root / "cache" / "staged" / sha256(bytes(top)).hexdigest()[:16]
    with open(home / "origin", "ab", opener=open_private) as origin:
        fcntl.flock(origin, fcntl.LOCK_EX)
        if not origin.tell():
            origin.write(bytes(top))
            origin.flush()
            _remove_orphans(home.parent)
        copy = home.resolve() / "tree" / top.name
        _unlink(copy)
        _check_out(top, index, objects, copy)
        _link(top, index, copy)
        yield replace(project, root=copy / project.root.relative_to(top), origin=project)


def _is_all_staged(top: Path, index: Path) -> bool:
    differing = git.names(top, "--modified", "--others", "--exclude-standard", index=index)
    return all(map(is_ours, differing))


def _check_out(top: Path, index: Path, objects: Path, copy: Path) -> None:
    repository = copy / ".git"
    if not (repository / "objects").exists():
        copy.mkdir(parents=True, exist_ok=True)
        hashing = git.ask(top, "rev-parse", "--show-object-format").strip()
        git.ask(copy, "-c", "init.defaultRefFormat=files", "init", "--template=", f"--object-format={hashing}")
    (repository / "objects/info/alternates").write_bytes(bytes(objects) + b"\n")
    (repository / "packed-refs").write_text(git.ask(top, "for-each-ref", "--format=%(objectname) %(refname)"))
    (repository / "HEAD").write_text(f"{git.commit(top) or 'ref: refs/heads/unborn'}\n")
    # `write-tree` changes the index that it reads.
    borrowed = repository / "borrowed-index"
    for source, target in ((index, borrowed), (objects.with_name("shallow"), repository / "shallow")):
        target.unlink(missing_ok=True)
        if source.exists():
            shutil.copy(source, target)
    (repository / "index.lock").unlink(missing_ok=True)  # left by a run that was killed

    # The project's own repository does the work, so that its filters and line endings apply.
    plain = [word for name in _PLAIN_INDEX for word in ("-c", f"{name}=false")]
    own_objects = {"GIT_OBJECT_DIRECTORY": str(repository / "objects")}
    tree = git.ask(top, *plain, "write-tree", env=own_objects | {"GIT_INDEX_FILE": str(borrowed)}).strip()
    own_index = own_objects | {"GIT_INDEX_FILE": str(repository / "index")}
    git.ask(top, *plain, f"--work-tree={copy}", "read-tree", "--reset", "-u", tree, env=own_index)
    git.ask(copy, "clean", "-d", "--force", "--quiet")


def _link(top: Path, index: Path, copy: Path) -> None:
    """Links what the code needs and git does not hold: installed packages, generated files and submodules."""
    excluded = [f"--exclude={name}" for name in DEPENDENCY_FOLDERS]
    ignored = git.names(top, "--others", "--ignored", "--exclude-standard", *excluded, "--directory", index=index)
    entries = git.names(copy, "--stage") if (copy / ".gitmodules").exists() else []
    submodules = [entry.partition("\t")[2] for entry in entries if entry.startswith("160000")]
    for name in submodules:
        shutil.rmtree(copy / name, ignore_errors=True)
    links = []
    for name in (each.rstrip("/") for each in (*ignored, *submodules)):
        link = copy / name
        is_free = link.parent.is_dir() and link.parent.resolve() == link.parent and not os.path.lexists(link)
        if is_free and not _is_derived(top / name):
            links.append(name)
    # The list comes first, so that the next run removes the links of one that was killed.
    (copy / ".git/links").write_text("\0".join(links))
    (copy / ".git/info").mkdir(exist_ok=True)
    (copy / ".git/info/exclude").write_text("".join(re.sub(r"[][*?\\]", r"\\\g<0>", f"/{name}\n") for name in links))
    for name in links:
        if (copy / name).parent.is_symlink():
            continue
        if Path(name).name == "node_modules":
            _link_packages(top, Path(name), copy)
        else:
            (copy / name).symlink_to(top / name)


def _link_packages(top: Path, folder: Path, copy: Path) -> None:
    """Links installed packages. Those of the project's own workspace lead to their staged copies."""
    installed = [*(top / folder).glob("[!@]*"), *(top / folder).glob("@*/*")]
    own = {package: source for package in installed if (source := _workspace_source(top, package))}
    if not own:
        (copy / folder).symlink_to(top / folder)
        return
    for package in installed:
        link = copy / package.relative_to(top)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(copy / own[package] if package in own else package)


def _workspace_source(top: Path, package: Path) -> Path | None:
    """The project's folder that an installed package is a link to, if it is one."""
    if not package.is_symlink():
        return None
    target = Path(os.path.realpath(package))
    if not target.is_relative_to(top.resolve()):
        return None
    source = target.relative_to(top.resolve())
    return None if "node_modules" in source.parts else source


def _is_derived(path: Path) -> bool:
    is_cache = (path / "CACHEDIR.TAG").exists() and not (path / "pyvenv.cfg").exists()
    return is_cache or bool(_DERIVED.fullmatch(path.name))


def _unlink(copy: Path) -> None:
    """Removes the last run's links, so that git cannot write through one."""
    listed = copy / ".git/links"
    for name in listed.read_text().split("\0") if listed.exists() else ():
        link = copy / name
        if link.is_symlink():
            link.unlink()
        elif link.name == "node_modules" and link.resolve() == link:  # a folder of links
            shutil.rmtree(link, ignore_errors=True)


def _remove_orphans(folder: Path) -> None:
    """Deletes the copies of repositories that are gone."""
    for origin in folder.glob("*/origin"):
        path = origin.read_bytes()
        if path and not os.path.exists(path):
            shutil.rmtree(origin.parent, ignore_errors=True)
