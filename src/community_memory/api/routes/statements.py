"""Remember and retract."""

import community_memory as cm
from community_memory.api.actions import statements as actions
from community_memory.api.keyed import KeyedRouter, Writer

router = KeyedRouter("knowledge")


@router.post("/remember")
async def remember(caller: Writer, body: actions.RememberRequest) -> actions.Remembered:
    """Store relationships as the key's profile. With a `request_id`, a retry is always safe."""
    return await actions.remember(caller, body)


@router.post("/retract")
async def retract(caller: Writer, body: actions.RetractRequest) -> cm.Relationship:
    """Withdraw a relationship. It stays stored, and can still be traced."""
    return await actions.retract(caller, body)
