-- What teams state. The large tables have no foreign keys: checking one for each row costs five
-- times the write, and only set-based statements under the team's lock fill them.

-- In rising order, which comparisons rely on.
CREATE TYPE tier AS ENUM ('hypothesis', 'candidate', 'validated_claim', 'fact');
CREATE TYPE relationship_status AS ENUM ('active', 'superseded', 'retracted');
-- How a relationship arrived, which says whether a replacing import or a sync may retract it.
-- When it arrives again by another way, the later value in this list wins.
CREATE TYPE origin AS ENUM ('imported', 'remembered', 'mirrored');

CREATE TABLE profile (
    team_id integer NOT NULL,
    profile_id integer NOT NULL,
    name text COLLATE "C" NOT NULL,
    PRIMARY KEY (team_id, profile_id),
    -- Users know a profile by its name, which is also its public ID.
    UNIQUE (team_id, name)
);
CALL isolate_by_team('profile');

CREATE TABLE predicate (
    team_id integer NOT NULL,
    predicate_id integer NOT NULL,
    name text NOT NULL,
    folded text COLLATE "C" NOT NULL,
    single_valued boolean NOT NULL DEFAULT false,
    PRIMARY KEY (team_id, predicate_id),
    -- Spellings that fold alike are one predicate.
    UNIQUE (team_id, folded)
);
-- Every write asks which predicates can clash.
CREATE INDEX predicate_single_valued ON predicate (team_id) WHERE single_valued;
CALL isolate_by_team('predicate');

-- The unattributed source has no row: it is what an empty list of sources means.
CREATE TABLE source (
    team_id integer NOT NULL,
    source_id bigint NOT NULL,
    name text NOT NULL,
    folded text COLLATE "C" NOT NULL,
    authoritative boolean NOT NULL DEFAULT false,
    PRIMARY KEY (team_id, source_id),
    -- One origin is one source, however many profiles cite it.
    UNIQUE (team_id, folded)
);
-- Every write asks which sources make a fact alone.
CREATE INDEX source_authoritative ON source (team_id) WHERE authoritative;
CALL isolate_by_team('source');

CREATE TABLE entity (
    team_id integer NOT NULL,
    entity_id bigint NOT NULL,
    -- Set on an alias: a merged entity, or a former name. It never points to another alias.
    alias_of bigint,
    key text COLLATE "C",
    name text NOT NULL,
    -- Folded in Python, as the C locale folds only ASCII.
    folded text COLLATE "C" NOT NULL,
    type text,
    PRIMARY KEY (team_id, entity_id)
);
-- A key identifies its entity.
CREATE UNIQUE INDEX entity_by_key ON entity (team_id, key) WHERE key IS NOT NULL;
-- Without a key the name does, and any number of keyed entities may share it.
CREATE UNIQUE INDEX entity_by_name
ON entity (team_id, folded, (CASE WHEN key IS NULL THEN 0 ELSE entity_id END));
-- A merge repoints the aliases of the entities that it absorbs.
CREATE INDEX entity_aliases ON entity (team_id, alias_of) WHERE alias_of IS NOT NULL;
CALL isolate_by_team('entity');

CREATE TABLE relationship (
    team_id integer NOT NULL,
    profile_id integer NOT NULL,
    relationship_id bigint NOT NULL,
    subject_id bigint NOT NULL,
    -- An entity's number or, for a literal, a negative hash of the value. Never NULL, so one
    -- index and plain equality serve both.
    object_id bigint NOT NULL,
    -- A hash of polarity, scope and validity. Relationships that agree on subject, predicate,
    -- object and variant are equivalent.
    variant bigint NOT NULL,
    -- The team's write that last raised the version, so that one write raises it once.
    revised_in bigint NOT NULL,
    predicate_id integer NOT NULL,
    version integer NOT NULL DEFAULT 1,
    status relationship_status NOT NULL,
    tier tier NOT NULL,
    -- The writer's own word: a ceiling below validated_claim, and a floor from there up.
    stated_tier tier,
    origin origin NOT NULL,
    positive boolean NOT NULL,
    valid_from timestamptz,
    valid_to timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    superseded_by bigint,
    conflict_id bigint,
    -- When its conflict holds it back: the times at which a rival is valid too.
    held_during tstzmultirange,
    -- Named sources, sorted. Kept here so that a snapshot reads one table.
    source_ids bigint[] NOT NULL,
    scope text,
    value text,
    -- What a host system calls it, and the host's own judgement of a conflict.
    host_id text,
    host_version text,
    host_conflict_key text COLLATE "C",
    host_conflict_resolved boolean,
    host_preferred boolean,
    PRIMARY KEY (team_id, relationship_id),
    -- A relationship has an object or a value, never both.
    CONSTRAINT object_or_value CHECK ((object_id < 0) = (value IS NOT NULL)),
    -- It is valid for some time.
    CONSTRAINT validity_not_empty CHECK (valid_from < valid_to)
);
-- Stating a relationship again finds it. The same index finds its equivalents and its rivals.
CREATE UNIQUE INDEX relationship_identity
ON relationship (team_id, subject_id, predicate_id, object_id, variant, profile_id);
-- Relationships are found from either end.
CREATE INDEX relationship_by_object ON relationship (team_id, object_id, predicate_id)
WHERE object_id > 0;
-- A conflict finds its sides.
CREATE INDEX relationship_by_conflict ON relationship (team_id, conflict_id)
WHERE conflict_id IS NOT NULL;
CREATE INDEX relationship_by_host_conflict ON relationship (team_id, host_conflict_key)
WHERE host_conflict_key IS NOT NULL;
-- The clock passing a validity boundary is a change, so the next one must be cheap to find.
CREATE INDEX relationship_by_start ON relationship (team_id, valid_from)
WHERE valid_from IS NOT NULL;
CREATE INDEX relationship_by_end ON relationship (team_id, valid_to) WHERE valid_to IS NOT NULL;
CALL isolate_by_team('relationship');

CREATE TABLE evidence (
    team_id integer NOT NULL,
    relationship_id bigint NOT NULL,
    -- A hash of the source and the text.
    digest bigint NOT NULL,
    -- NULL is the unattributed source.
    source_id bigint,
    text text NOT NULL,
    -- The same words from the same source are stored once.
    PRIMARY KEY (team_id, relationship_id, digest)
);
CALL isolate_by_team('evidence');

-- A conflict's sides are the relationships that point to it. It is deleted when they stop clashing.
CREATE TABLE conflict (
    team_id integer NOT NULL,
    conflict_id bigint NOT NULL,
    -- A hash of its positions. An operator's decision stands until this changes.
    positions_digest bigint NOT NULL,
    -- A relationship of the preferred position, or NULL while unresolved.
    preferred_id bigint,
    decided_by text,
    opened_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (team_id, conflict_id),
    CONSTRAINT known_judge CHECK (decided_by IN ('policy', 'operator', 'host')),
    -- A resolved conflict says who resolved it.
    CONSTRAINT judged_when_resolved CHECK ((preferred_id IS NULL) = (decided_by IS NULL))
);
CALL isolate_by_team('conflict');

-- One row for each material change. Sequences have no gaps, so a difference is a count.
CREATE TABLE change (
    team_id integer NOT NULL,
    -- The relationship is new, so no earlier run can have used it.
    added boolean NOT NULL,
    sequence bigint NOT NULL,
    changed_at timestamptz NOT NULL DEFAULT now(),
    relationship_id bigint,
    -- An entity that was renamed, merged or purged.
    entity_id bigint,
    PRIMARY KEY (team_id, sequence),
    CONSTRAINT one_subject CHECK (num_nonnulls(relationship_id, entity_id) = 1)
);
-- Only these can make a community stale, so freshness never wades through a large import.
CREATE INDEX change_to_existing ON change (team_id, sequence) WHERE NOT added;
-- Freshness finds renames without reading the other changes.
CREATE INDEX change_to_entity ON change (team_id, sequence) WHERE entity_id IS NOT NULL;
CALL isolate_by_team('change');

-- The functions below are inlined by the planner, so callers' conditions still use the indexes.

-- The one definition of a tier. Support is strong with two sources, or an authoritative one.
CREATE FUNCTION tier_of(stated tier, sources bigint[], require_source boolean, strong boolean)
RETURNS tier LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN stated <> 'validated_claim' THEN stated
            WHEN stated IS NULL AND require_source AND sources = '{}' THEN 'candidate'
            WHEN strong THEN 'fact'
            ELSE 'validated_claim' END;

-- The relationship with an identity. OFFSET 0 keeps it one index probe in any join.
CREATE FUNCTION identified(
    team integer, subject bigint, predicate integer, object bigint, qualifiers bigint, owner integer
) RETURNS SETOF relationship LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM community_memory.relationship
    WHERE team_id = team AND subject_id = subject AND predicate_id = predicate
      AND object_id = object AND variant = qualifiers AND profile_id = owner
    OFFSET 0
$$;

-- What could clash over a subject, a predicate and an object (NULL is any), or did until now.
CREATE FUNCTION answers(team integer, subject bigint, predicate integer, object bigint)
RETURNS SETOF relationship LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM community_memory.relationship
    WHERE team_id = team AND subject_id = subject AND predicate_id = predicate
      -- Not coalesce, which row-level security keeps from the index.
      AND object_id BETWEEN CASE WHEN object IS NULL THEN -9223372036854775807 ELSE object END
                        AND CASE WHEN object IS NULL THEN 9223372036854775807 ELSE object END
      AND ((status = 'active' AND tier >= 'validated_claim') OR conflict_id IS NOT NULL)
    OFFSET 0
$$;

-- An entity and its aliases, from any one of them.
CREATE FUNCTION namesakes(team integer, number bigint) RETURNS TABLE (entity_id bigint)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT unnest(root || ARRAY(
        SELECT entity_id FROM community_memory.entity WHERE team_id = team AND alias_of = root))
    FROM (
        SELECT coalesce(alias_of, entity_id) AS root FROM community_memory.entity
        WHERE team_id = team AND entity_id = number
        OFFSET 0
    ) AS found
$$;

-- The relationships that a merge moves, with their new ends. What an earlier merge left behind on
-- an alias is history, and stays.
CREATE FUNCTION moving(team integer, absorbed bigint[], target bigint)
RETURNS TABLE (
    relationship_id bigint, new_subject_id bigint, predicate_id integer, new_object_id bigint,
    variant bigint, profile_id integer, status relationship_status, tier tier, origin origin
) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT r.relationship_id,
           CASE WHEN r.subject_id = ANY (absorbed) THEN target ELSE r.subject_id END,
           r.predicate_id,
           CASE WHEN r.object_id = ANY (absorbed) THEN target ELSE r.object_id END,
           r.variant, r.profile_id, r.status, r.tier, r.origin
    FROM (
        SELECT * FROM community_memory.relationship
        WHERE team_id = team AND subject_id = ANY (absorbed)
        UNION ALL
        SELECT * FROM community_memory.relationship
        WHERE team_id = team AND object_id = ANY (absorbed) AND object_id > 0
          AND subject_id <> ALL (absorbed)
    ) AS r
    WHERE NOT EXISTS (
        SELECT FROM community_memory.entity
        WHERE team_id = team AND entity_id IN (r.subject_id, r.object_id)
          AND entity_id <> ALL (absorbed) AND alias_of IS NOT NULL
        OFFSET 0)
$$;

-- Accepted knowledge that is valid at a time, before conflicts have their say.
CREATE FUNCTION accepted(team integer, at timestamptz) RETURNS SETOF relationship
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM community_memory.relationship
    WHERE team_id = team AND status = 'active' AND tier >= 'validated_claim'
      AND (valid_from IS NULL OR valid_from <= at) AND (valid_to IS NULL OR at < valid_to)
$$;

-- The one definition of eligibility.
CREATE FUNCTION eligible(team integer, at timestamptz) RETURNS SETOF relationship
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM community_memory.accepted(team, at)
    WHERE held_during IS NULL OR NOT held_during @> at
$$;

-- What conflicts keep out: the accepted relationships that are not eligible.
CREATE FUNCTION held_back(team integer, at timestamptz) RETURNS SETOF relationship
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM community_memory.accepted(team, at)
    WHERE conflict_id IS NOT NULL AND held_during @> at
$$;

-- The input of a run: the eligible relationships that give an edge.
CREATE FUNCTION graph_input(team integer, at timestamptz) RETURNS SETOF relationship
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM community_memory.eligible(team, at)
    WHERE positive AND object_id > 0 AND object_id <> subject_id
$$;

-- When a relationship that is eligible at a time stops being so, with no write. NULL is never.
CREATE FUNCTION lapses_at(valid_to timestamptz, held_during tstzmultirange, at timestamptz)
RETURNS timestamptz LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN held_during IS NULL THEN valid_to
            ELSE least(valid_to, lower(held_during * tstzmultirange(tstzrange(at, NULL)))) END;
