"""Recall and fill."""

from community_memory.api.actions import recall as actions
from community_memory.api.keyed import KeyedRouter, Operator, Reader
from community_memory.retrieval.records import Fill, Recall

router = KeyedRouter("knowledge")


@router.post("/recall")
async def recall(caller: Reader, body: actions.RecallRequest) -> Recall:
    """Rank the team's relationships. Clues fill unused slots: each is a lead, never a fact."""
    return await actions.recall(caller, body)


@router.post("/fill")
async def fill(caller: Operator, body: actions.FillRequest) -> Fill:
    """Clues for the unused slots of a host that ranks its own results."""
    return await actions.fill(caller, body)
