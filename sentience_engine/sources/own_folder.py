"""An agent's notes and settings, described by their names."""

from __future__ import annotations

from sentience_engine.rules.scope import AgentFiles, Places, inside


class OwnFolders(AgentFiles):
    """For an agent with folders in the user's home, and one in each project. Names are of their entries."""

    project_folder: str
    notes: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    settings_anywhere: tuple[str, ...] = ()  # the ends of paths

    def homes(self, places: Places) -> list[str]:
        """The folders of whoever ran the session, and this user's."""
        raise NotImplementedError

    def is_note(self, path: str, places: Places) -> bool:
        folders = [places.real(folder) for folder in self.homes(places)]
        return any(name in self.notes for name in _names_in(folders, path))

    def is_setting(self, path: str, places: Places, removing: bool) -> bool:
        from fnmatch import fnmatchcase

        if path.endswith(self.settings_anywhere):
            return True
        folders = self.homes(places)
        above, found, _ = f"{path}/".rpartition(f"/{self.project_folder}/")
        if found:
            folders.append(f"{above}/{self.project_folder}")
        names = _names_in(folders, path)
        if removing and "" in names:
            return True
        # A name that comes from a command may be a pattern.
        return any(fnmatchcase(setting, name) for name in names for setting in self.settings)


def _names_in(folders: list[str], path: str) -> list[str]:
    """For each folder that holds the path, the entry of that folder which leads to it."""
    return [path[len(folder) + 1 :].partition("/")[0] for folder in folders if inside(path, folder)]
