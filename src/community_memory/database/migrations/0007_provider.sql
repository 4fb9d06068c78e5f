-- What the summary provider has been asked, so that nothing is paid for twice. It lives apart from
-- runs, and so outlasts an attempt that is discarded.
CREATE TABLE provider_reply (
    team_id integer NOT NULL,
    -- Of the input, the model, the prompt and the contract.
    digest text COLLATE "C" NOT NULL,
    -- The anchor of the community that was asked about. It tells which communities may have a
    -- reply here, without building the input of each.
    anchor_entity_id bigint NOT NULL,
    -- What was sent, so that a purge finds the replies that may repeat it.
    entity_ids bigint[] NOT NULL,
    relationship_ids bigint[] NOT NULL,
    title text,
    summary text,
    -- Why the model's answer was turned down. It was paid for, so it is not asked for again.
    rejection text,
    -- The runs in which there was no answer at all, and the provider's Retry-After.
    faults integer NOT NULL,
    not_before timestamptz,
    asked_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (team_id, digest),
    -- A reply is a text, a rejection or a fault.
    CONSTRAINT one_outcome CHECK (num_nonnulls(summary, rejection, nullif(faults, 0)) = 1)
);
-- Finds a community's replies, and the old ones to drop.
CREATE INDEX provider_reply_by_anchor ON provider_reply (team_id, anchor_entity_id);
CALL isolate_by_team('provider_reply');
