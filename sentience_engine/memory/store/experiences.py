"""Experiences, with their earlier revisions, their vectors and the files that they came from."""

from __future__ import annotations

from msgspec.json import Decoder

from sentience_engine.errors import SentienceError
from sentience_engine.memory.records import Experience
from sentience_engine.memory.store.table import Table, to_json

_decode = Decoder(Experience).decode


class Experiences(Table):
    noun = "experience"

    def find(self, prefix: str) -> Experience:
        return _decode(self._row(prefix)[1])

    def all(self) -> list[Experience]:
        """Newest first."""
        return [_decode(body) for (body,) in self._execute("SELECT body FROM experiences ORDER BY rowid DESC")]

    def history(self, experience: Experience) -> list[Experience]:
        rows = self._execute("SELECT body FROM revisions WHERE experience_id = ? ORDER BY number", [experience.id])
        return [*(_decode(body) for (body,) in rows), experience]

    def save(self, experience: Experience, model: str | None, vector: bytes | None) -> None:
        """Adds an experience, or its next revision. Call it in a transaction."""
        row = {"id": experience.id, "body": to_json(experience), "previous": experience.revision - 1}
        if experience.revision == 1:
            self._execute("INSERT INTO experiences VALUES (:id, :body)", row)
        elif self.find(experience.id).revision != row["previous"]:
            raise SentienceError(f"experience {experience.id} changed in the meantime. Try again")
        else:
            self._execute("INSERT INTO revisions SELECT id, :previous, body FROM experiences WHERE id = :id", row)
            self._execute("UPDATE experiences SET body = :body WHERE id = :id", row)
        self.set_vector(experience.id, model, vector)

    def rewrite(self, revised: Experience) -> None:
        """Replaces one revision in place."""
        row = {"id": revised.id, "body": to_json(revised), "number": revised.revision}
        self._execute("UPDATE revisions SET body = :body WHERE experience_id = :id AND number = :number", row)
        self._execute(
            "UPDATE experiences SET body = :body WHERE id = :id AND json_extract(body, '$.revision') = :number", row
        )

    def set_vector(self, experience_id: str, model: str | None, vector: bytes | None) -> None:
        self._execute("DELETE FROM vectors WHERE experience_id = ?", [experience_id])
        if vector:
            query = "INSERT INTO vectors SELECT id, ?, ? FROM experiences WHERE id = ?"
            self._execute(query, [model, vector, experience_id])

    def vectors(self, model: str | None) -> dict[str, bytes]:
        """Only this model's: vectors of different models cannot be compared."""
        return dict(self._execute("SELECT experience_id, vector FROM vectors WHERE model = ?", [model]))

    def imported_from(self, path: str) -> tuple[Experience, str] | None:
        """The experience that a file gave, and the file's digest at that time."""
        query = "SELECT body, digest FROM imports JOIN experiences ON id = experience_id WHERE path = ?"
        row = self._execute(query, [path]).fetchone()
        return (_decode(row[0]), row[1]) if row else None

    def note_import(self, path: str, digest: str, experience_id: str) -> None:
        self._execute("REPLACE INTO imports VALUES (?, ?, ?)", [path, digest, experience_id])

    def analysis(self) -> tuple[str, str] | None:
        """When a language model last wrote about these experiences, and what."""
        row: tuple[str, str] | None = self._execute("SELECT time, text FROM analyses").fetchone()
        return row

    def set_analysis(self, time: str, text: str) -> None:
        self._execute("REPLACE INTO analyses (rowid, time, text) VALUES (1, ?, ?)", [time, text])

    def drop_analysis(self) -> None:
        self._execute("DELETE FROM analyses")

    def delete(self, record_id: str) -> None:
        self.drop_analysis()  # it may quote what is being deleted
        super().delete(record_id)
