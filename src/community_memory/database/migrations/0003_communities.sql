-- Runs, and the communities that they find.
--
-- Result rows are keyed by lineage, and each lives from the generation that made it (born) to the
-- one that ended it (ended, exclusive). A run reads the rows alive at its own generation, so it
-- writes only what changed and every kept run still reads whole.
--
-- A run that is to be published has its own number as its generation. Its rows stay invisible
-- until team.current_run_id reaches it. A run that is never to be published has the negative of
-- its number, and rows that end at the next generation, so that no other run can see them.

CREATE FUNCTION alive(born bigint, ended bigint, generation bigint) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN born <= generation AND (ended IS NULL OR generation < ended);

CREATE TABLE run (
    team_id integer NOT NULL REFERENCES team ON DELETE CASCADE,
    run_id bigint NOT NULL,
    window_key text NOT NULL,
    purpose text NOT NULL CHECK (purpose IN ('publish', 'valid_at', 'trial')),
    generation bigint NOT NULL
        GENERATED ALWAYS AS (CASE WHEN purpose = 'publish' THEN run_id ELSE -run_id END) STORED,
    status text NOT NULL DEFAULT 'running'
        CHECK (status IN ('running', 'completed', 'too_large', 'stale', 'failed')),
    reason text,
    mode text NOT NULL DEFAULT 'full' CHECK (mode IN ('full', 'refresh', 'renewal', 'summaries')),
    base_run_id bigint,
    attempts integer NOT NULL DEFAULT 1,
    source_change_sequence bigint NOT NULL,
    valid_at timestamptz NOT NULL,
    -- The first validity boundary after valid_at: the snapshot holds until then.
    next_boundary_at timestamptz,
    algorithm jsonb NOT NULL,
    configuration_hash text NOT NULL,
    node_count bigint,
    edge_count bigint,
    community_count bigint,
    modularity double precision,
    omitted_conflicts bigint NOT NULL DEFAULT 0,
    omitted_relationships bigint NOT NULL DEFAULT 0,
    -- Entities in components smaller than min_community_size.
    unplaced_entities bigint NOT NULL DEFAULT 0,
    -- The input's size and predicted memory, beside the budgets that applied.
    estimate jsonb,
    peak_memory_mb double precision,
    phase_seconds jsonb NOT NULL DEFAULT '{}',
    -- What a summary provider was asked, and how it answered.
    summaries jsonb,
    -- It has written result rows, which must be discarded if it doesn't complete.
    staged boolean NOT NULL DEFAULT false,
    -- Its contents are gone. The row itself is never pruned.
    pruned boolean NOT NULL DEFAULT false,
    started_at timestamptz NOT NULL DEFAULT now(),
    completed_at timestamptz,
    PRIMARY KEY (team_id, run_id),
    -- One durable outcome for each team and window: a retry is a new attempt on the same run.
    UNIQUE (team_id, window_key)
);
CALL isolate_by_team('run');

CREATE TABLE community (
    team_id integer NOT NULL,
    lineage_id bigint NOT NULL,
    born bigint NOT NULL,
    ended bigint,
    -- Fixes one set of members and sources. It outlives the row if only the parent changes.
    community_id bigint NOT NULL,
    -- The run that first found this community_id.
    created_run_id bigint NOT NULL,
    -- 0 at level 0.
    parent_lineage_id bigint NOT NULL,
    level integer NOT NULL,
    size integer NOT NULL,
    leaf boolean NOT NULL,
    oversize boolean NOT NULL,
    -- Its first-ranked member, whose name orders communities of equal size.
    anchor_entity_id bigint NOT NULL,
    -- These cover the whole subtree, so that a refresh can adjust them without reading it.
    source_count bigint NOT NULL,
    inner_weight bigint NOT NULL,
    volume bigint NOT NULL,
    fingerprint bigint NOT NULL,
    -- When the first of its sources lapses with the clock.
    lapses_at timestamptz,
    PRIMARY KEY (team_id, lineage_id, born)
);
-- Users look a community up by its ID.
CREATE INDEX community_by_id ON community (team_id, community_id);
-- Members and sources are read by descending to the leaves.
CREATE INDEX community_by_parent ON community (team_id, parent_lineage_id);
-- Freshness finds what has lapsed without reading the rest.
CREATE INDEX community_by_lapse ON community (team_id, lapses_at) WHERE lapses_at IS NOT NULL;
CALL isolate_by_team('community');

CREATE TABLE community_summary (
    team_id integer NOT NULL,
    lineage_id bigint NOT NULL,
    born bigint NOT NULL,
    ended bigint,
    title text NOT NULL,
    summary text NOT NULL,
    -- {kind, version, …}
    generator jsonb NOT NULL,
    PRIMARY KEY (team_id, lineage_id, born)
);
CALL isolate_by_team('community_summary');

-- Leaves only: a parent's members are its children's.
CREATE TABLE community_member (
    team_id integer NOT NULL,
    -- The entity's weighted degree. Rank is by falling score, then by folded name and key.
    score integer NOT NULL,
    lineage_id bigint NOT NULL,
    entity_id bigint NOT NULL,
    born bigint NOT NULL,
    ended bigint,
    PRIMARY KEY (team_id, lineage_id, entity_id, born)
);
-- Finds an entity's community and, through both ends, a relationship's.
CREATE INDEX community_member_by_entity ON community_member (team_id, entity_id);
CALL isolate_by_team('community_member');

-- Each input once, at the deepest community that holds both of its ends. Lineage 0 holds the
-- inputs that belong to the run alone.
CREATE TABLE community_source (
    team_id integer NOT NULL,
    version integer NOT NULL,
    lineage_id bigint NOT NULL,
    relationship_id bigint NOT NULL,
    born bigint NOT NULL,
    ended bigint,
    profile_id integer NOT NULL,
    PRIMARY KEY (team_id, lineage_id, relationship_id, born)
);
CALL isolate_by_team('community_source');

-- The total weight of the edges between two siblings: what a map draws, and what keeps their
-- parent connected.
CREATE TABLE community_link (
    team_id integer NOT NULL,
    weight integer NOT NULL,
    a_lineage_id bigint NOT NULL,
    b_lineage_id bigint NOT NULL,
    born bigint NOT NULL,
    ended bigint,
    PRIMARY KEY (team_id, a_lineage_id, b_lineage_id, born),
    -- Each pair is stored once.
    CONSTRAINT ordered_pair CHECK (a_lineage_id < b_lineage_id)
);
CALL isolate_by_team('community_link');

-- The relationships that each conflict kept out of the graph.
CREATE TABLE run_omission (
    team_id integer NOT NULL,
    conflict_id bigint NOT NULL,
    relationship_id bigint NOT NULL,
    born bigint NOT NULL,
    ended bigint,
    -- A loser of a resolved conflict, as against a side of an unresolved one.
    resolved boolean NOT NULL,
    PRIMARY KEY (team_id, relationship_id, born)
);
CALL isolate_by_team('run_omission');

-- A community's lineage and those of all its descendants.
CREATE FUNCTION subtree(team integer, generation bigint, root bigint)
RETURNS TABLE (lineage_id bigint) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    WITH RECURSIVE below (lineage_id) AS (
        SELECT root
        UNION ALL
        SELECT child.lineage_id
        FROM below, LATERAL (
            SELECT c.lineage_id FROM community_memory.community AS c
            WHERE c.team_id = team AND c.parent_lineage_id = below.lineage_id
              AND community_memory.alive(c.born, c.ended, generation)
            OFFSET 0
        ) AS child
    )
    SELECT lineage_id FROM below
$$;
