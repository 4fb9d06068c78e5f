"""A caller at one of the doors, and what it is allowed."""

from dataclasses import dataclass

from community_memory.database.scope import Team
from community_memory.errors import Forbidden


@dataclass(frozen=True, slots=True)
class Caller:
    """Fixed by a key, or by the flags of ``mcp``. Nothing in a request can change it."""

    team: Team
    profile: str
    read_only: bool = False
    operator: bool = False
    key_id: str | None = None

    @property
    def shares_profile(self) -> bool:
        """An import that names no profile has the default one too, but is not this caller's."""
        return self.profile == "default" and not self.operator

    def require_writer(self) -> None:
        if self.read_only:
            raise Forbidden("This key is read-only.")

    def require_operator(self) -> None:
        if not self.operator:
            raise Forbidden("Only an operator may do this.")

    def require_writing_operator(self) -> None:
        self.require_operator()
        self.require_writer()
