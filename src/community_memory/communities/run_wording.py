"""A run in words, so that the command line and the portal say the same."""

from community_memory.communities.records import Run
from community_memory.wording import count, moment


def kind_of(run: Run) -> str:
    if run.purpose == "valid_at":
        return f"run as of {moment(run.valid_at)}"
    if run.purpose == "trial":
        return "trial run"
    return {"full": "full run", "summaries": "summaries run"}.get(run.mode, run.mode)


def left_out(run: Run) -> list[str]:
    """What a completed run's communities don't cover, and why."""
    notes = []
    if run.omitted.conflicts:
        conflicts = count(run.omitted.conflicts, "unresolved conflict")
        notes.append(f"{count(run.omitted.relationships, 'relationship')} in {conflicts}")
    if run.unplaced_entities:
        entities = count(run.unplaced_entities, "entity", "entities")
        notes.append(f"{entities} in groups smaller than min_community_size")
    return notes


def exceeded_setting(run: Run) -> str | None:
    return (run.estimate or {}).get("exceeded")


def next_step(run: Run) -> str | None:
    """What to do about a run that didn't complete."""
    match run.status:
        case "too_large":
            budget = exceeded_setting(run) or "the budget"
            return (
                f"Raise {budget} if the machine has room, or retract what the team no longer "
                "needs. Workers try again once the budget or the graph has changed."
            )
        case "stale":
            return (
                "Run again, when fewer writes are arriving if you can. Workers do so by themselves."
            )
        case "failed":
            return (
                "Mend the cause and run again; workers retry after a pause. If the cause isn't "
                "clear, run community-memory doctor."
            )
        case "running" | "completed":
            return None
