"""API keys. A key is 256 random bits, so its plain SHA-256 is safe to store."""

import hashlib
import json
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from pincite.pipeline import PinciteError
from pincite.pipeline.files import replacing
from pincite.service.matters.database import Database, now

Role = Literal["reader", "reviewer", "admin"]
EVERY_MATTER = "*"
FIRST_KEY = "first-admin"


@dataclass(frozen=True)
class Grant:
    name: str
    role: Role
    matters: tuple[str, ...]

    @property
    def person(self) -> str | None:
        """None for the key that the service made itself, which is nobody's by name."""
        return None if self.name == FIRST_KEY else self.name

    def covers(self, matter: str) -> bool:
        return matter in self.matters or EVERY_MATTER in self.matters

    def includes(self, matters: Sequence[str]) -> bool:
        """Whether a key with those matters reaches no further. One that has none left is no single matter's."""
        return all(map(self.covers, matters or [EVERY_MATTER]))

    def is_at_least(self, role: Role) -> bool:
        return get_args(Role).index(self.role) >= get_args(Role).index(role)


class Keys:
    def __init__(self, database: Database) -> None:
        self._database, self._run = database, database.run
        self._unstored: str | None = None  # The first key of a read-only library.

    def add(self, name: str, role: Role, matters: Sequence[str]) -> str:
        """Returns the key, which cannot be had again."""
        if not name.strip() or name in (FIRST_KEY, *(grant.name for grant in self.grants())):
            raise PinciteError(f'a key needs a name of its own, and "{name}" is taken or empty')
        return self._insert(name, role, matters)

    def first_key(self, file: Path) -> str | None:
        """The admin key in `file`, while that is in force. A new one is made if no other key would let anyone in."""
        with suppress(OSError):
            if self.grants(key := file.read_text(errors="replace").strip()):
                return key
        if any(grant.person for grant in self.grants()):
            return None
        if self._database.read_only:
            self._unstored = _new_key()
            return self._unstored
        file.unlink(missing_ok=True)  # The new file must not take over its permissions.
        with self._database.transaction(), replacing(file) as draft:
            self._run("UPDATE keys SET revoked = ? WHERE revoked IS NULL", now())
            draft.write_text(key := self._insert(FIRST_KEY, "admin", [EVERY_MATTER]))
        return key

    def _insert(self, name: str, role: Role, matters: Sequence[str]) -> str:
        key = _new_key()
        self._run("INSERT INTO keys VALUES (?, ?, ?, ?, ?, NULL)", _hashed(key), name, role, json.dumps(matters), now())
        return key

    def change(self, name: str, role: Role, matters: Sequence[str]) -> None:
        query = "UPDATE keys SET role = ?, matters = ? WHERE name = ? AND revoked IS NULL"
        self._run(query, role, json.dumps(matters), name)

    def revoke(self, name: str) -> None:
        if not self._run("UPDATE keys SET revoked = ? WHERE name = ? AND revoked IS NULL RETURNING 1", now(), name):
            raise PinciteError(f"there is no key named {name}")

    def withdraw(self, matter: str) -> None:
        """From every key that names it."""
        self._run(
            "UPDATE keys SET matters = (SELECT json_group_array(value) FROM json_each(keys.matters) WHERE value != ?)",
            matter,
        )

    def grants(self, key: str | None = None) -> list[Grant]:
        """Of every key in force, or of that one."""
        query = "SELECT name, role, matters FROM keys WHERE revoked IS NULL AND sha256 = coalesce(?, sha256)"
        rows = self._run(f"{query} ORDER BY name", None if key is None else _hashed(key))
        return [Grant(name, role, tuple(json.loads(matters))) for name, role, matters in rows]

    def grant_for(self, key: str) -> Grant | None:
        if self._unstored and _hashed(key) == _hashed(self._unstored):
            return Grant(FIRST_KEY, "admin", (EVERY_MATTER,))
        return next(iter(self.grants(key)), None)


def _new_key() -> str:
    return f"pincite_{secrets.token_urlsafe(32)}"


def _hashed(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
