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
    -- The relationships behind those edges.
    input_count bigint,
    community_count bigint,
    modularity double precision,
    omitted_conflicts bigint NOT NULL DEFAULT 0,
    omitted_relationships bigint NOT NULL DEFAULT 0,
    -- Entities in components smaller than min_community_size.
    unplaced_entities bigint NOT NULL DEFAULT 0,
    -- The last full run's modularity, and the inputs changed since: how far refreshes have drifted.
    full_modularity double precision,
    changes_since_full bigint NOT NULL DEFAULT 0,
    -- The last number given to a community or a lineage, by this run or any before it.
    last_community_id bigint NOT NULL,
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
-- Runs are never deleted, so neither the next claim nor pruning may have to read them all.
CREATE INDEX run_in_progress ON run (team_id) WHERE status = 'running';
CREATE INDEX run_kept ON run (team_id, run_id) WHERE status = 'completed' AND NOT pruned;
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
    anchor_score integer NOT NULL,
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
    -- The weight of its edge, which a refresh takes off when the edge changes.
    weight integer NOT NULL,
    -- When it stops being eligible with no write.
    lapses_at timestamptz,
    PRIMARY KEY (team_id, lineage_id, relationship_id, born)
);
-- A refresh finds a community's first lapse without reading its sources.
CREATE INDEX community_source_by_lapse ON community_source (team_id, lineage_id, lapses_at)
WHERE lapses_at IS NOT NULL;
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

-- Pruning reads only the rows that have ended.
CREATE INDEX community_ended ON community (team_id, ended) WHERE ended IS NOT NULL;
CREATE INDEX community_summary_ended ON community_summary (team_id, ended) WHERE ended IS NOT NULL;
CREATE INDEX community_member_ended ON community_member (team_id, ended) WHERE ended IS NOT NULL;
CREATE INDEX community_source_ended ON community_source (team_id, ended) WHERE ended IS NOT NULL;
CREATE INDEX community_link_ended ON community_link (team_id, ended) WHERE ended IS NOT NULL;
CREATE INDEX run_omission_ended ON run_omission (team_id, ended) WHERE ended IS NOT NULL;

-- How a lineage began (born, or split from another) or ended (died, or merged into another).
CREATE TABLE lineage_event (
    team_id integer NOT NULL,
    run_id bigint NOT NULL,
    lineage_id bigint NOT NULL,
    other_lineage_id bigint,
    kind text NOT NULL CHECK (kind IN ('born', 'split', 'died', 'merged')),
    -- A lineage that began and ended within one run was never seen, and has no event.
    PRIMARY KEY (team_id, run_id, lineage_id),
    CONSTRAINT other_when_joint CHECK ((other_lineage_id IS NULL) = (kind IN ('born', 'died')))
);
CALL isolate_by_team('lineage_event');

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

-- The four records, whole and with their public IDs, for people who query the database. Each view
-- reads as its caller, so row-level security still confines it to the transaction's team.

CREATE FUNCTION public_id(prefix text, token text, number bigint) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN prefix || '_' || token || '_' || number::text;

CREATE VIEW community_detection_run WITH (security_invoker) AS
SELECT public_id('run', t.token, r.run_id) AS run_id,
       t.name AS team_id,
       r.window_key,
       r.source_change_sequence,
       r.algorithm ->> 'name' AS algorithm_kind,
       r.algorithm ->> 'version' AS algorithm_version,
       r.configuration_hash,
       r.node_count,
       r.edge_count,
       r.status,
       r.started_at,
       r.completed_at
FROM team AS t
JOIN run AS r USING (team_id);

-- What the views below share: the runs whose results can be read.
CREATE VIEW kept_run WITH (security_invoker) AS
SELECT r.team_id, t.token, t.current_run_id, r.run_id, r.generation,
       public_id('run', t.token, r.run_id) AS public_run_id
FROM team AS t
JOIN run AS r USING (team_id)
WHERE r.status = 'completed' AND NOT r.pruned;

CREATE VIEW community_record WITH (security_invoker) AS
SELECT public_id('com', r.token, c.community_id) AS community_id,
       r.public_run_id AS run_id,
       public_id('lin', r.token, c.lineage_id) AS lineage_id,
       (SELECT public_id('com', r.token, p.community_id) FROM community AS p
        WHERE p.team_id = r.team_id AND p.lineage_id = c.parent_lineage_id
          AND alive(p.born, p.ended, r.generation)) AS parent_id,
       c.level,
       c.size,
       s.title,
       s.summary,
       s.generator ->> 'kind' AS summary_generator_kind,
       s.generator ->> 'version' AS summary_generator_version,
       CASE WHEN life.current THEN 'current' ELSE 'superseded' END AS status,
       (SELECT completed_at FROM run
        WHERE team_id = r.team_id AND run_id = c.created_run_id) AS created_at,
       (SELECT completed_at FROM run
        WHERE team_id = r.team_id AND run_id = life.ended AND NOT life.current) AS superseded_at
FROM kept_run AS r,
LATERAL (
    SELECT * FROM community WHERE team_id = r.team_id AND alive(born, ended, r.generation) OFFSET 0
) AS c,
LATERAL (
    SELECT * FROM community_summary
    WHERE team_id = r.team_id AND lineage_id = c.lineage_id AND alive(born, ended, r.generation)
    OFFSET 0
) AS s,
LATERAL (
    SELECT bool_or(alive(born, ended, r.current_run_id)) AS current, max(ended) AS ended
    FROM community WHERE team_id = r.team_id AND community_id = c.community_id
) AS life;

CREATE VIEW community_membership WITH (security_invoker) AS
SELECT public_id('com', r.token, c.community_id) AS community_id,
       r.public_run_id AS run_id,
       public_id('ent', r.token, m.entity_id) AS entity_id,
       m.score AS membership_score,
       m.rank
FROM kept_run AS r,
LATERAL (
    SELECT * FROM community WHERE team_id = r.team_id AND alive(born, ended, r.generation) OFFSET 0
) AS c,
LATERAL (
    SELECT m.entity_id, m.score,
           row_number() OVER (ORDER BY m.score DESC, e.folded, e.key NULLS FIRST) AS rank
    FROM subtree(r.team_id, r.generation, c.lineage_id) AS below,
    LATERAL (
        SELECT * FROM community_member
        WHERE team_id = r.team_id AND lineage_id = below.lineage_id
          AND alive(born, ended, r.generation)
        OFFSET 0
    ) AS m,
    LATERAL (SELECT * FROM entity WHERE team_id = r.team_id AND entity_id = m.entity_id OFFSET 0) AS e
) AS m;

CREATE VIEW community_source_record WITH (security_invoker) AS
SELECT public_id('com', r.token, c.community_id) AS community_id,
       r.public_run_id AS run_id,
       public_id('rel', r.token, s.relationship_id) AS relationship_id,
       (SELECT name FROM profile
        WHERE team_id = r.team_id AND profile_id = s.profile_id) AS owner_profile_id,
       s.version AS relationship_version
FROM kept_run AS r,
LATERAL (
    SELECT * FROM community WHERE team_id = r.team_id AND alive(born, ended, r.generation) OFFSET 0
) AS c,
LATERAL subtree(r.team_id, r.generation, c.lineage_id) AS below,
LATERAL (
    SELECT * FROM community_source
    WHERE team_id = r.team_id AND lineage_id = below.lineage_id
      AND alive(born, ended, r.generation)
    OFFSET 0
) AS s;
