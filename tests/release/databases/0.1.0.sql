SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA community_memory;
CREATE TYPE community_memory.candidate AS (
	relationship_id bigint,
	subject_id bigint,
	predicate_id integer,
	object_id bigint,
	variant bigint,
	fact boolean,
	held boolean
);
CREATE TYPE community_memory.origin AS ENUM (
    'imported',
    'remembered',
    'mirrored'
);
CREATE TYPE community_memory.relationship_status AS ENUM (
    'active',
    'superseded',
    'retracted'
);
CREATE TYPE community_memory.tier AS ENUM (
    'hypothesis',
    'candidate',
    'validated_claim',
    'fact'
);
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE community_memory.relationship (
    team_id integer NOT NULL,
    profile_id integer NOT NULL,
    relationship_id bigint NOT NULL,
    subject_id bigint NOT NULL,
    object_id bigint NOT NULL,
    variant bigint NOT NULL,
    revised_in bigint NOT NULL,
    predicate_id integer NOT NULL,
    version integer DEFAULT 1 NOT NULL,
    status community_memory.relationship_status NOT NULL,
    tier community_memory.tier NOT NULL,
    stated_tier community_memory.tier,
    origin community_memory.origin NOT NULL,
    positive boolean NOT NULL,
    valid_from timestamp with time zone,
    valid_to timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    superseded_by bigint,
    conflict_id bigint,
    held_during tstzmultirange,
    source_ids bigint[] NOT NULL,
    scope text,
    value text,
    host_id text,
    host_version text,
    host_conflict_key text COLLATE pg_catalog."C",
    host_conflict_resolved boolean,
    host_preferred boolean,
    CONSTRAINT object_or_value CHECK (((object_id < 0) = (value IS NOT NULL))),
    CONSTRAINT validity_not_empty CHECK ((valid_from < valid_to))
);
ALTER TABLE ONLY community_memory.relationship ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.relationship FORCE ROW LEVEL SECURITY;
CREATE FUNCTION community_memory.accepted(team integer, at timestamp with time zone) RETURNS SETOF community_memory.relationship
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT * FROM community_memory.relationship
    WHERE team_id = team AND status = 'active' AND tier >= 'validated_claim'
      AND (valid_from IS NULL OR valid_from <= at) AND (valid_to IS NULL OR at < valid_to)
$$;
CREATE FUNCTION community_memory.alive(born bigint, ended bigint, generation bigint) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((born <= generation) AND ((ended IS NULL) OR (generation < ended)));
CREATE FUNCTION community_memory.answers(team integer, subject bigint, predicate integer, object bigint) RETURNS SETOF community_memory.relationship
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT * FROM community_memory.relationship
    WHERE team_id = team AND subject_id = subject AND predicate_id = predicate
      -- Not coalesce, which row-level security keeps from the index.
      AND object_id BETWEEN CASE WHEN object IS NULL THEN -9223372036854775807 ELSE object END
                        AND CASE WHEN object IS NULL THEN 9223372036854775807 ELSE object END
      AND ((status = 'active' AND tier >= 'validated_claim') OR conflict_id IS NOT NULL)
    OFFSET 0
$$;
CREATE FUNCTION community_memory.candidates(team integer, at timestamp with time zone) RETURNS SETOF community_memory.candidate
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT relationship_id, subject_id, predicate_id, object_id, variant, tier = 'fact',
           coalesce(held_during @> at, false)
    FROM community_memory.accepted(team, at)
$$;
CREATE FUNCTION community_memory.current_team() RETURNS integer
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN (NULLIF(current_setting('community_memory.team'::text, true), ''::text))::integer;
CREATE FUNCTION community_memory.eligible(team integer, at timestamp with time zone) RETURNS SETOF community_memory.relationship
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT * FROM community_memory.accepted(team, at)
    WHERE held_during IS NULL OR NOT held_during @> at
$$;
CREATE FUNCTION community_memory.graph_input(team integer, at timestamp with time zone) RETURNS SETOF community_memory.relationship
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT * FROM community_memory.eligible(team, at)
    WHERE positive AND object_id > 0 AND object_id <> subject_id
$$;
CREATE FUNCTION community_memory.held_back(team integer, at timestamp with time zone) RETURNS SETOF community_memory.relationship
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT * FROM community_memory.accepted(team, at)
    WHERE conflict_id IS NOT NULL AND held_during @> at
$$;
CREATE FUNCTION community_memory.hypotheses(team integer, at timestamp with time zone) RETURNS SETOF community_memory.candidate
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT relationship_id, subject_id, predicate_id, object_id, variant, false, false
    FROM community_memory.relationship
    WHERE team_id = team AND status = 'active' AND tier = 'hypothesis'
      AND (valid_from IS NULL OR valid_from <= at) AND (valid_to IS NULL OR at < valid_to)
$$;
CREATE FUNCTION community_memory.identified(team integer, subject bigint, predicate integer, object bigint, qualifiers bigint, owner integer) RETURNS SETOF community_memory.relationship
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT * FROM community_memory.relationship
    WHERE team_id = team AND subject_id = subject AND predicate_id = predicate
      AND object_id = object AND variant = qualifiers AND profile_id = owner
    OFFSET 0
$$;
CREATE FUNCTION community_memory.in_system_mode() RETURNS boolean
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN COALESCE((current_setting('community_memory.system'::text, true) = 'on'::text), false);
CREATE PROCEDURE community_memory.isolate_by_team(IN target regclass, IN open_to_system boolean DEFAULT false)
    LANGUAGE plpgsql
    AS $$
BEGIN
    EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', target);
    -- As subqueries, the settings are read once for a statement and not once for each row.
    EXECUTE format(
        'CREATE POLICY own_team ON %s USING (team_id = (SELECT community_memory.current_team()) %s)',
        target, CASE WHEN open_to_system THEN 'OR (SELECT community_memory.in_system_mode())' END);
    -- With statistics, a team newer than the last ANALYZE is planned as one row, and gets
    -- quadratic plans. Without them, every team gets the same plan.
    EXECUTE format('ALTER TABLE %s ALTER team_id SET STATISTICS 0', target);
END $$;
CREATE FUNCTION community_memory.lapses_at(valid_to timestamp with time zone, held_during tstzmultirange, at timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (held_during IS NULL) THEN valid_to ELSE LEAST(valid_to, lower((held_during * tstzmultirange(tstzrange(at, NULL::timestamp with time zone))))) END;
CREATE FUNCTION community_memory.moving(team integer, absorbed bigint[], target bigint) RETURNS TABLE(relationship_id bigint, new_subject_id bigint, predicate_id integer, new_object_id bigint, variant bigint, profile_id integer, status community_memory.relationship_status, tier community_memory.tier, origin community_memory.origin)
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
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
CREATE FUNCTION community_memory.namesakes(team integer, number bigint) RETURNS TABLE(entity_id bigint)
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT unnest(root || ARRAY(
        SELECT entity_id FROM community_memory.entity WHERE team_id = team AND alias_of = root))
    FROM (
        SELECT coalesce(alias_of, entity_id) AS root FROM community_memory.entity
        WHERE team_id = team AND entity_id = number
        OFFSET 0
    ) AS found
$$;
CREATE FUNCTION community_memory.public_id(prefix text, token text, number bigint) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((((prefix || '_'::text) || token) || '_'::text) || (number)::text);
CREATE FUNCTION community_memory.sample_links(team integer, at timestamp with time zone, entities bigint[], preferred integer[], fan integer) RETURNS TABLE(entity bigint, others bigint[], roles integer[])
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_sort TO 'off'
    AS $$
BEGIN
    RETURN QUERY
    SELECT asked.id, sample.others, sample.roles
    FROM unnest(entities, preferred) AS asked (id, first), LATERAL (
        SELECT array_agg(other) AS others, array_agg(role) AS roles
        FROM (
            (SELECT object_id, predicate_id FROM community_memory.graph_input(team, at)
             WHERE subject_id = asked.id ORDER BY predicate_id, object_id LIMIT fan)
            UNION ALL
            (
                (SELECT subject_id, -predicate_id FROM community_memory.graph_input(team, at)
                 WHERE object_id = asked.id
                   -- COALESCE counts as leaky, so row-level security would keep it from the index.
                   AND predicate_id >= CASE WHEN asked.first IS NULL THEN 0 ELSE asked.first END
                 ORDER BY predicate_id LIMIT fan)
                UNION ALL
                (SELECT subject_id, -predicate_id FROM community_memory.graph_input(team, at)
                 WHERE object_id = asked.id AND predicate_id < asked.first
                 ORDER BY predicate_id LIMIT fan)
                LIMIT fan
            )
        ) AS link (other, role)
    ) AS sample
    WHERE sample.others IS NOT NULL;
END $$;
CREATE FUNCTION community_memory.subtree(team integer, generation bigint, root bigint) RETURNS TABLE(lineage_id bigint)
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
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
CREATE FUNCTION community_memory.tier_of(stated community_memory.tier, sources bigint[], require_source boolean, strong boolean) RETURNS community_memory.tier
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (stated <> 'validated_claim'::community_memory.tier) THEN stated WHEN ((stated IS NULL) AND require_source AND (sources = '{}'::bigint[])) THEN 'candidate'::community_memory.tier WHEN strong THEN 'fact'::community_memory.tier ELSE 'validated_claim'::community_memory.tier END;
CREATE FUNCTION community_memory.unpack_terms(numbers text, lines text) RETURNS TABLE(term text, length smallint, record_id bigint)
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
    SELECT unnest(terms), least(cardinality(terms), 32767)::smallint, record_id
    FROM (
        SELECT string_to_table(numbers, ' ')::bigint AS record_id,
               string_to_array(string_to_table(lines, E'\n'), ' ') AS terms
    ) AS texts
$$;
CREATE TABLE community_memory.api_key (
    team_id integer NOT NULL,
    key_id bigint NOT NULL,
    digest bytea NOT NULL,
    profile text NOT NULL,
    read_only boolean NOT NULL,
    operator boolean NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone
);
ALTER TABLE ONLY community_memory.api_key ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.api_key FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.audit (
    team_id integer,
    at timestamp with time zone DEFAULT now() NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    target text DEFAULT ''::text NOT NULL,
    uses bigint DEFAULT 1 NOT NULL
);
ALTER TABLE ONLY community_memory.audit ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.audit FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.change (
    team_id integer NOT NULL,
    added boolean NOT NULL,
    sequence bigint NOT NULL,
    changed_at timestamp with time zone DEFAULT now() NOT NULL,
    relationship_id bigint,
    entity_id bigint,
    CONSTRAINT one_subject CHECK ((num_nonnulls(relationship_id, entity_id) = 1))
);
ALTER TABLE ONLY community_memory.change ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.change FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.community (
    team_id integer NOT NULL,
    lineage_id bigint NOT NULL,
    born bigint NOT NULL,
    ended bigint,
    community_id bigint NOT NULL,
    created_run_id bigint NOT NULL,
    parent_lineage_id bigint NOT NULL,
    level integer NOT NULL,
    size integer NOT NULL,
    leaf boolean NOT NULL,
    oversize boolean NOT NULL,
    anchor_entity_id bigint NOT NULL,
    anchor_score integer NOT NULL,
    source_count bigint NOT NULL,
    inner_weight bigint NOT NULL,
    volume bigint NOT NULL,
    fingerprint bigint NOT NULL,
    lapses_at timestamp with time zone
);
ALTER TABLE ONLY community_memory.community ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.community FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.run (
    team_id integer NOT NULL,
    run_id bigint NOT NULL,
    window_key text NOT NULL,
    purpose text NOT NULL,
    generation bigint GENERATED ALWAYS AS (
CASE
    WHEN (purpose = 'publish'::text) THEN run_id
    ELSE (- run_id)
END) STORED NOT NULL,
    status text DEFAULT 'running'::text NOT NULL,
    reason text,
    mode text DEFAULT 'full'::text NOT NULL,
    base_run_id bigint,
    attempts integer DEFAULT 1 NOT NULL,
    source_change_sequence bigint NOT NULL,
    valid_at timestamp with time zone NOT NULL,
    next_boundary_at timestamp with time zone,
    algorithm jsonb NOT NULL,
    configuration_hash text NOT NULL,
    node_count bigint,
    edge_count bigint,
    input_count bigint,
    community_count bigint,
    modularity double precision,
    omitted_conflicts bigint DEFAULT 0 NOT NULL,
    omitted_relationships bigint DEFAULT 0 NOT NULL,
    unplaced_entities bigint DEFAULT 0 NOT NULL,
    full_modularity double precision,
    changes_since_full bigint DEFAULT 0 NOT NULL,
    last_community_id bigint NOT NULL,
    estimate jsonb,
    peak_memory_mb double precision,
    phase_seconds jsonb DEFAULT '{}'::jsonb NOT NULL,
    summaries jsonb,
    staged boolean DEFAULT false NOT NULL,
    pruned boolean DEFAULT false NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    completed_at timestamp with time zone,
    CONSTRAINT run_mode_check CHECK ((mode = ANY (ARRAY['full'::text, 'refresh'::text, 'renewal'::text, 'summaries'::text]))),
    CONSTRAINT run_purpose_check CHECK ((purpose = ANY (ARRAY['publish'::text, 'valid_at'::text, 'trial'::text]))),
    CONSTRAINT run_status_check CHECK ((status = ANY (ARRAY['running'::text, 'completed'::text, 'too_large'::text, 'stale'::text, 'failed'::text])))
);
ALTER TABLE ONLY community_memory.run ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.run FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.team (
    team_id integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL,
    settings jsonb DEFAULT '{}'::jsonb NOT NULL,
    change_sequence bigint DEFAULT 0 NOT NULL,
    current_run_id bigint,
    tiers_require_source boolean DEFAULT false NOT NULL,
    last_entity_id bigint DEFAULT 0 NOT NULL,
    last_relationship_id bigint DEFAULT 0 NOT NULL,
    last_source_id bigint DEFAULT 0 NOT NULL,
    last_conflict_id bigint DEFAULT 0 NOT NULL,
    last_write bigint DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE ONLY community_memory.team ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.team FORCE ROW LEVEL SECURITY;
CREATE VIEW community_memory.community_detection_run WITH (security_invoker='true') AS
 SELECT community_memory.public_id('run'::text, t.token, r.run_id) AS run_id,
    t.name AS team_id,
    r.window_key,
    r.source_change_sequence,
    (r.algorithm ->> 'name'::text) AS algorithm_kind,
    (r.algorithm ->> 'version'::text) AS algorithm_version,
    r.configuration_hash,
    r.node_count,
    r.edge_count,
    r.status,
    r.started_at,
    r.completed_at
   FROM (community_memory.team t
     JOIN community_memory.run r USING (team_id));
CREATE TABLE community_memory.community_link (
    team_id integer NOT NULL,
    weight integer NOT NULL,
    a_lineage_id bigint NOT NULL,
    b_lineage_id bigint NOT NULL,
    born bigint NOT NULL,
    ended bigint,
    CONSTRAINT ordered_pair CHECK ((a_lineage_id < b_lineage_id))
);
ALTER TABLE ONLY community_memory.community_link ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.community_link FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.community_member (
    team_id integer NOT NULL,
    score integer NOT NULL,
    lineage_id bigint NOT NULL,
    entity_id bigint NOT NULL,
    born bigint NOT NULL,
    ended bigint
);
ALTER TABLE ONLY community_memory.community_member ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.community_member FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.entity (
    team_id integer NOT NULL,
    entity_id bigint NOT NULL,
    alias_of bigint,
    key text COLLATE pg_catalog."C",
    name text NOT NULL,
    folded text NOT NULL COLLATE pg_catalog."C",
    type text
);
ALTER TABLE ONLY community_memory.entity ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.entity FORCE ROW LEVEL SECURITY;
CREATE VIEW community_memory.kept_run WITH (security_invoker='true') AS
 SELECT r.team_id,
    t.token,
    t.current_run_id,
    r.run_id,
    r.generation,
    community_memory.public_id('run'::text, t.token, r.run_id) AS public_run_id
   FROM (community_memory.team t
     JOIN community_memory.run r USING (team_id))
  WHERE ((r.status = 'completed'::text) AND (NOT r.pruned));
CREATE VIEW community_memory.community_membership WITH (security_invoker='true') AS
 SELECT community_memory.public_id('com'::text, r.token, c.community_id) AS community_id,
    r.public_run_id AS run_id,
    community_memory.public_id('ent'::text, r.token, m.entity_id) AS entity_id,
    m.score AS membership_score,
    m.rank
   FROM community_memory.kept_run r,
    LATERAL ( SELECT community.team_id,
            community.lineage_id,
            community.born,
            community.ended,
            community.community_id,
            community.created_run_id,
            community.parent_lineage_id,
            community.level,
            community.size,
            community.leaf,
            community.oversize,
            community.anchor_entity_id,
            community.anchor_score,
            community.source_count,
            community.inner_weight,
            community.volume,
            community.fingerprint,
            community.lapses_at
           FROM community_memory.community
          WHERE ((community.team_id = r.team_id) AND community_memory.alive(community.born, community.ended, r.generation))
         OFFSET 0) c,
    LATERAL ( SELECT m_1.entity_id,
            m_1.score,
            row_number() OVER (ORDER BY m_1.score DESC, e.folded, e.key NULLS FIRST) AS rank
           FROM community_memory.subtree(r.team_id, r.generation, c.lineage_id) below(lineage_id),
            LATERAL ( SELECT community_member.team_id,
                    community_member.score,
                    community_member.lineage_id,
                    community_member.entity_id,
                    community_member.born,
                    community_member.ended
                   FROM community_memory.community_member
                  WHERE ((community_member.team_id = r.team_id) AND (community_member.lineage_id = below.lineage_id) AND community_memory.alive(community_member.born, community_member.ended, r.generation))
                 OFFSET 0) m_1,
            LATERAL ( SELECT entity.team_id,
                    entity.entity_id,
                    entity.alias_of,
                    entity.key,
                    entity.name,
                    entity.folded,
                    entity.type
                   FROM community_memory.entity
                  WHERE ((entity.team_id = r.team_id) AND (entity.entity_id = m_1.entity_id))
                 OFFSET 0) e) m;
CREATE TABLE community_memory.community_summary (
    team_id integer NOT NULL,
    lineage_id bigint NOT NULL,
    born bigint NOT NULL,
    ended bigint,
    title text NOT NULL,
    summary text NOT NULL,
    generator jsonb NOT NULL
);
ALTER TABLE ONLY community_memory.community_summary ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.community_summary FORCE ROW LEVEL SECURITY;
CREATE VIEW community_memory.community_record WITH (security_invoker='true') AS
 SELECT community_memory.public_id('com'::text, r.token, c.community_id) AS community_id,
    r.public_run_id AS run_id,
    community_memory.public_id('lin'::text, r.token, c.lineage_id) AS lineage_id,
    ( SELECT community_memory.public_id('com'::text, r.token, p.community_id) AS public_id
           FROM community_memory.community p
          WHERE ((p.team_id = r.team_id) AND (p.lineage_id = c.parent_lineage_id) AND community_memory.alive(p.born, p.ended, r.generation))) AS parent_id,
    c.level,
    c.size,
    s.title,
    s.summary,
    (s.generator ->> 'kind'::text) AS summary_generator_kind,
    (s.generator ->> 'version'::text) AS summary_generator_version,
        CASE
            WHEN life.current THEN 'current'::text
            ELSE 'superseded'::text
        END AS status,
    ( SELECT run.completed_at
           FROM community_memory.run
          WHERE ((run.team_id = r.team_id) AND (run.run_id = c.created_run_id))) AS created_at,
    ( SELECT run.completed_at
           FROM community_memory.run
          WHERE ((run.team_id = r.team_id) AND (run.run_id = life.ended) AND (NOT life.current))) AS superseded_at
   FROM community_memory.kept_run r,
    LATERAL ( SELECT community.team_id,
            community.lineage_id,
            community.born,
            community.ended,
            community.community_id,
            community.created_run_id,
            community.parent_lineage_id,
            community.level,
            community.size,
            community.leaf,
            community.oversize,
            community.anchor_entity_id,
            community.anchor_score,
            community.source_count,
            community.inner_weight,
            community.volume,
            community.fingerprint,
            community.lapses_at
           FROM community_memory.community
          WHERE ((community.team_id = r.team_id) AND community_memory.alive(community.born, community.ended, r.generation))
         OFFSET 0) c,
    LATERAL ( SELECT community_summary.team_id,
            community_summary.lineage_id,
            community_summary.born,
            community_summary.ended,
            community_summary.title,
            community_summary.summary,
            community_summary.generator
           FROM community_memory.community_summary
          WHERE ((community_summary.team_id = r.team_id) AND (community_summary.lineage_id = c.lineage_id) AND community_memory.alive(community_summary.born, community_summary.ended, r.generation))
         OFFSET 0) s,
    LATERAL ( SELECT bool_or(community_memory.alive(community.born, community.ended, r.current_run_id)) AS current,
            max(community.ended) AS ended
           FROM community_memory.community
          WHERE ((community.team_id = r.team_id) AND (community.community_id = c.community_id))) life;
CREATE TABLE community_memory.community_source (
    team_id integer NOT NULL,
    version integer NOT NULL,
    lineage_id bigint NOT NULL,
    relationship_id bigint NOT NULL,
    born bigint NOT NULL,
    ended bigint,
    profile_id integer NOT NULL,
    weight integer NOT NULL,
    lapses_at timestamp with time zone
);
ALTER TABLE ONLY community_memory.community_source ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.community_source FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.profile (
    team_id integer NOT NULL,
    profile_id integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY community_memory.profile ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.profile FORCE ROW LEVEL SECURITY;
CREATE VIEW community_memory.community_source_record WITH (security_invoker='true') AS
 SELECT community_memory.public_id('com'::text, r.token, c.community_id) AS community_id,
    r.public_run_id AS run_id,
    community_memory.public_id('rel'::text, r.token, s.relationship_id) AS relationship_id,
    ( SELECT profile.name
           FROM community_memory.profile
          WHERE ((profile.team_id = r.team_id) AND (profile.profile_id = s.profile_id))) AS owner_profile_id,
    s.version AS relationship_version
   FROM community_memory.kept_run r,
    LATERAL ( SELECT community.team_id,
            community.lineage_id,
            community.born,
            community.ended,
            community.community_id,
            community.created_run_id,
            community.parent_lineage_id,
            community.level,
            community.size,
            community.leaf,
            community.oversize,
            community.anchor_entity_id,
            community.anchor_score,
            community.source_count,
            community.inner_weight,
            community.volume,
            community.fingerprint,
            community.lapses_at
           FROM community_memory.community
          WHERE ((community.team_id = r.team_id) AND community_memory.alive(community.born, community.ended, r.generation))
         OFFSET 0) c,
    LATERAL community_memory.subtree(r.team_id, r.generation, c.lineage_id) below(lineage_id),
    LATERAL ( SELECT community_source.team_id,
            community_source.version,
            community_source.lineage_id,
            community_source.relationship_id,
            community_source.born,
            community_source.ended,
            community_source.profile_id,
            community_source.weight,
            community_source.lapses_at
           FROM community_memory.community_source
          WHERE ((community_source.team_id = r.team_id) AND (community_source.lineage_id = below.lineage_id) AND community_memory.alive(community_source.born, community_source.ended, r.generation))
         OFFSET 0) s;
CREATE TABLE community_memory.conflict (
    team_id integer NOT NULL,
    conflict_id bigint NOT NULL,
    positions_digest bigint NOT NULL,
    preferred_id bigint,
    decided_by text,
    opened_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT judged_when_resolved CHECK (((preferred_id IS NULL) = (decided_by IS NULL))),
    CONSTRAINT known_judge CHECK ((decided_by = ANY (ARRAY['policy'::text, 'operator'::text, 'host'::text])))
);
ALTER TABLE ONLY community_memory.conflict ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.conflict FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.due (
    team_id integer NOT NULL,
    check_at timestamp with time zone DEFAULT now(),
    quiet_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    due_at timestamp with time zone
);
ALTER TABLE ONLY community_memory.due ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.due FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.evidence (
    team_id integer NOT NULL,
    relationship_id bigint NOT NULL,
    digest bigint NOT NULL,
    source_id bigint,
    text text NOT NULL
);
ALTER TABLE ONLY community_memory.evidence ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.evidence FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.lease (
    team_id integer NOT NULL,
    holder uuid NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    machine text NOT NULL,
    pid integer NOT NULL
);
ALTER TABLE ONLY community_memory.lease ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.lease FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.lineage_event (
    team_id integer NOT NULL,
    run_id bigint NOT NULL,
    lineage_id bigint NOT NULL,
    other_lineage_id bigint,
    kind text NOT NULL,
    CONSTRAINT lineage_event_kind_check CHECK ((kind = ANY (ARRAY['born'::text, 'split'::text, 'died'::text, 'merged'::text]))),
    CONSTRAINT other_when_joint CHECK (((other_lineage_id IS NULL) = (kind = ANY (ARRAY['born'::text, 'died'::text]))))
);
ALTER TABLE ONLY community_memory.lineage_event ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.lineage_event FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.metric (
    team_id integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    label text NOT NULL COLLATE pg_catalog."C",
    value double precision NOT NULL
);
ALTER TABLE ONLY community_memory.metric ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.metric FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.migration (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE community_memory.mirror (
    team_id integer NOT NULL,
    synced_at timestamp with time zone NOT NULL,
    digest bytea NOT NULL,
    last_write bigint NOT NULL
);
ALTER TABLE ONLY community_memory.mirror ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.mirror FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.predicate (
    team_id integer NOT NULL,
    predicate_id integer NOT NULL,
    name text NOT NULL,
    folded text NOT NULL COLLATE pg_catalog."C",
    single_valued boolean DEFAULT false NOT NULL
);
ALTER TABLE ONLY community_memory.predicate ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.predicate FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.provider_reply (
    team_id integer NOT NULL,
    digest text NOT NULL COLLATE pg_catalog."C",
    anchor_entity_id bigint NOT NULL,
    entity_ids bigint[] NOT NULL,
    relationship_ids bigint[] NOT NULL,
    title text,
    summary text,
    rejection text,
    faults integer NOT NULL,
    not_before timestamp with time zone,
    asked_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT one_outcome CHECK ((num_nonnulls(summary, rejection, NULLIF(faults, 0)) = 1))
);
ALTER TABLE ONLY community_memory.provider_reply ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.provider_reply FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.run_omission (
    team_id integer NOT NULL,
    conflict_id bigint NOT NULL,
    relationship_id bigint NOT NULL,
    born bigint NOT NULL,
    ended bigint,
    resolved boolean NOT NULL
);
ALTER TABLE ONLY community_memory.run_omission ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.run_omission FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.sign_in (
    team_id integer NOT NULL,
    digest bytea NOT NULL,
    kind text NOT NULL,
    key_id bigint,
    expires_at timestamp with time zone NOT NULL,
    CONSTRAINT sign_in_kind_check CHECK ((kind = ANY (ARRAY['link'::text, 'session'::text])))
);
ALTER TABLE ONLY community_memory.sign_in ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.sign_in FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.source (
    team_id integer NOT NULL,
    source_id bigint NOT NULL,
    name text NOT NULL,
    folded text NOT NULL COLLATE pg_catalog."C",
    authoritative boolean DEFAULT false NOT NULL
);
ALTER TABLE ONLY community_memory.source ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.source FORCE ROW LEVEL SECURITY;
ALTER TABLE community_memory.team ALTER COLUMN team_id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME community_memory.team_team_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE community_memory.term (
    team_id integer NOT NULL,
    kind "char" NOT NULL,
    record_id bigint NOT NULL,
    length smallint NOT NULL,
    term text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY community_memory.term ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.term FORCE ROW LEVEL SECURITY;
INSERT INTO community_memory.api_key VALUES
	(1, 1, '\x7d82755e73bb5541c1ef4c06117e84f034901ac8ba9490a97496ae3e2eeb8a73', 'planner', false, false, '2026-12-26 06:28:25.060872+00', '2026-12-26 06:28:25.064878+00');
INSERT INTO community_memory.audit VALUES
	(1, '2026-12-26 06:28:23.877633+00', 'an operator', 'config.set', 'max_community_size=20', 1),
	(1, '2026-12-26 06:28:23.895496+00', 'an operator', 'predicate.set', 'cardinality=one', 1),
	(1, '2026-12-26 06:28:23.911047+00', 'an operator', 'source.set', 'authoritative=True', 1),
	(1, '2026-12-26 06:28:23.919827+00', 'an operator', 'import', '', 1),
	(1, '2026-12-26 06:28:24.823341+00', 'an operator', 'relationship.retract', 'rel_q7y85f30_26', 1),
	(1, '2026-12-26 06:28:24.831831+00', 'an operator', 'entity.merge', 'ent_q7y85f30_12', 1),
	(1, '2026-12-26 06:28:24.872718+00', 'an operator', 'conflict.decide', 'con_q7y85f30_1 rel_q7y85f30_23', 1),
	(1, '2026-12-26 06:28:25.060872+00', 'an operator', 'key.create', 'key_q7y85f30_1', 1),
	(1, '2026-12-26 06:28:25.064878+00', 'an operator', 'key.revoke', 'key_q7y85f30_1', 1),
	(2, '2026-12-26 06:28:25.071185+00', 'an operator', 'sync', '', 1),
	(3, '2026-12-26 06:28:25.190254+00', 'an operator', 'config.set', 'summary_generator=provider', 1),
	(3, '2026-12-26 06:28:25.196009+00', 'an operator', 'import', '', 1),
	(3, '2026-12-26 06:28:26.140552+00', 'an operator', 'portal.sign_in', '', 1);
INSERT INTO community_memory.change VALUES
	(1, true, 1, '2026-12-26 06:28:23.919827+00', 1, NULL),
	(1, true, 2, '2026-12-26 06:28:23.919827+00', 2, NULL),
	(1, true, 3, '2026-12-26 06:28:23.919827+00', 3, NULL),
	(1, true, 4, '2026-12-26 06:28:23.919827+00', 4, NULL),
	(1, true, 5, '2026-12-26 06:28:23.919827+00', 5, NULL),
	(1, true, 6, '2026-12-26 06:28:23.919827+00', 6, NULL),
	(1, true, 7, '2026-12-26 06:28:23.919827+00', 7, NULL),
	(1, true, 8, '2026-12-26 06:28:23.919827+00', 8, NULL),
	(1, true, 9, '2026-12-26 06:28:23.919827+00', 9, NULL),
	(1, true, 10, '2026-12-26 06:28:23.919827+00', 10, NULL),
	(1, true, 11, '2026-12-26 06:28:23.919827+00', 11, NULL),
	(1, true, 12, '2026-12-26 06:28:23.919827+00', 12, NULL),
	(1, true, 13, '2026-12-26 06:28:23.919827+00', 13, NULL),
	(1, true, 14, '2026-12-26 06:28:23.919827+00', 14, NULL),
	(1, true, 15, '2026-12-26 06:28:23.919827+00', 15, NULL),
	(1, true, 16, '2026-12-26 06:28:23.919827+00', 16, NULL),
	(1, true, 17, '2026-12-26 06:28:23.919827+00', 17, NULL),
	(1, true, 18, '2026-12-26 06:28:23.919827+00', 18, NULL),
	(1, true, 19, '2026-12-26 06:28:23.919827+00', 19, NULL),
	(1, true, 20, '2026-12-26 06:28:23.919827+00', 20, NULL),
	(1, true, 21, '2026-12-26 06:28:23.919827+00', 21, NULL),
	(1, true, 22, '2026-12-26 06:28:24.76025+00', 22, NULL),
	(1, true, 23, '2026-12-26 06:28:24.76025+00', 23, NULL),
	(1, true, 24, '2026-12-26 06:28:24.76025+00', 24, NULL),
	(1, true, 25, '2026-12-26 06:28:24.76025+00', 25, NULL),
	(1, true, 26, '2026-12-26 06:28:24.76025+00', 26, NULL),
	(1, true, 27, '2026-12-26 06:28:24.76025+00', 27, NULL),
	(1, false, 28, '2026-12-26 06:28:24.797523+00', 24, NULL),
	(1, true, 29, '2026-12-26 06:28:24.797523+00', 30, NULL),
	(1, false, 30, '2026-12-26 06:28:24.823341+00', 26, NULL),
	(1, false, 31, '2026-12-26 06:28:24.831831+00', NULL, 15),
	(1, false, 32, '2026-12-26 06:28:24.831831+00', NULL, 12),
	(1, false, 33, '2026-12-26 06:28:24.872718+00', 23, NULL),
	(2, true, 1, '2026-12-26 06:28:25.071185+00', 1, NULL),
	(3, true, 1, '2026-12-26 06:28:25.196009+00', 1, NULL),
	(3, true, 2, '2026-12-26 06:28:25.196009+00', 2, NULL),
	(3, true, 3, '2026-12-26 06:28:25.196009+00', 3, NULL),
	(3, true, 4, '2026-12-26 06:28:25.196009+00', 4, NULL),
	(3, true, 5, '2026-12-26 06:28:25.196009+00', 5, NULL),
	(3, true, 6, '2026-12-26 06:28:25.196009+00', 6, NULL),
	(3, true, 7, '2026-12-26 06:28:25.196009+00', 7, NULL),
	(3, true, 8, '2026-12-26 06:28:25.196009+00', 8, NULL),
	(3, true, 9, '2026-12-26 06:28:25.196009+00', 9, NULL),
	(3, true, 10, '2026-12-26 06:28:25.196009+00', 10, NULL);
INSERT INTO community_memory.community VALUES
	(1, 1, 1, NULL, 1, 1, 0, 0, 5, true, false, 2, 5, 10, 10, 21, 2427495683776779283, NULL),
	(1, 2, 1, NULL, 2, 1, 0, 0, 5, true, false, 7, 5, 10, 10, 21, -4234009680540906481, NULL),
	(1, 3, -2, -1, 3, 2, 0, 0, 5, true, false, 2, 5, 10, 10, 21, 2427495683776779283, NULL),
	(1, 4, -2, -1, 4, 2, 0, 0, 5, true, false, 7, 5, 10, 10, 21, -4234009680540906481, NULL),
	(1, 5, -2, -1, 5, 2, 0, 0, 3, true, false, 12, 2, 2, 2, 4, 7245541149803786215, NULL),
	(1, 6, 3, NULL, 6, 3, 0, 0, 3, true, false, 12, 2, 2, 2, 4, 7245541149803786215, NULL),
	(2, 1, 1, NULL, 1, 1, 0, 0, 2, true, false, 2, 1, 1, 1, 2, 7545309475141472211, NULL),
	(3, 1, 1, NULL, 1, 1, 0, 0, 5, true, false, 1, 4, 10, 10, 20, -3592624651674408194, NULL);
INSERT INTO community_memory.community_link VALUES
	(1, 1, 1, 2, 1, NULL),
	(1, 1, 3, 4, -2, -1);
INSERT INTO community_memory.community_member VALUES
	(1, 4, 1, 1, 1, NULL),
	(1, 5, 1, 2, 1, NULL),
	(1, 4, 1, 3, 1, NULL),
	(1, 4, 1, 4, 1, NULL),
	(1, 4, 1, 5, 1, NULL),
	(1, 4, 2, 6, 1, NULL),
	(1, 5, 2, 7, 1, NULL),
	(1, 4, 2, 8, 1, NULL),
	(1, 4, 2, 9, 1, NULL),
	(1, 4, 2, 10, 1, NULL),
	(1, 4, 3, 1, -2, -1),
	(1, 5, 3, 2, -2, -1),
	(1, 4, 3, 3, -2, -1),
	(1, 4, 3, 4, -2, -1),
	(1, 4, 3, 5, -2, -1),
	(1, 4, 4, 6, -2, -1),
	(1, 5, 4, 7, -2, -1),
	(1, 4, 4, 8, -2, -1),
	(1, 4, 4, 9, -2, -1),
	(1, 4, 4, 10, -2, -1),
	(1, 1, 5, 11, -2, -1),
	(1, 2, 5, 12, -2, -1),
	(1, 1, 5, 18, -2, -1),
	(1, 1, 6, 11, 3, NULL),
	(1, 2, 6, 12, 3, NULL),
	(1, 1, 6, 18, 3, NULL),
	(2, 1, 1, 1, 1, NULL),
	(2, 1, 1, 2, 1, NULL),
	(3, 4, 1, 1, 1, NULL),
	(3, 4, 1, 2, 1, NULL),
	(3, 4, 1, 3, 1, NULL),
	(3, 4, 1, 4, 1, NULL),
	(3, 4, 1, 5, 1, NULL);
INSERT INTO community_memory.community_source VALUES
	(1, 1, 0, 8, 1, NULL, 1, 1, NULL),
	(1, 1, 1, 1, 1, NULL, 1, 1, NULL),
	(1, 1, 1, 2, 1, NULL, 1, 1, NULL),
	(1, 1, 1, 3, 1, NULL, 1, 1, NULL),
	(1, 1, 1, 4, 1, NULL, 1, 1, NULL),
	(1, 1, 1, 5, 1, NULL, 1, 1, NULL),
	(1, 1, 1, 6, 1, NULL, 1, 1, NULL),
	(1, 1, 1, 7, 1, NULL, 1, 1, NULL),
	(1, 1, 1, 9, 1, NULL, 1, 1, NULL),
	(1, 1, 1, 10, 1, NULL, 1, 1, NULL),
	(1, 1, 1, 11, 1, NULL, 1, 1, NULL),
	(1, 1, 2, 12, 1, NULL, 1, 1, NULL),
	(1, 1, 2, 13, 1, NULL, 1, 1, NULL),
	(1, 1, 2, 14, 1, NULL, 1, 1, NULL),
	(1, 1, 2, 15, 1, NULL, 1, 1, NULL),
	(1, 1, 2, 16, 1, NULL, 1, 1, NULL),
	(1, 1, 2, 17, 1, NULL, 1, 1, NULL),
	(1, 1, 2, 18, 1, NULL, 1, 1, NULL),
	(1, 1, 2, 19, 1, NULL, 1, 1, NULL),
	(1, 1, 2, 20, 1, NULL, 1, 1, NULL),
	(1, 1, 2, 21, 1, NULL, 1, 1, NULL),
	(1, 1, 0, 8, -2, -1, 1, 1, NULL),
	(1, 1, 3, 1, -2, -1, 1, 1, NULL),
	(1, 1, 3, 2, -2, -1, 1, 1, NULL),
	(1, 1, 3, 3, -2, -1, 1, 1, NULL),
	(1, 1, 3, 4, -2, -1, 1, 1, NULL),
	(1, 1, 3, 5, -2, -1, 1, 1, NULL),
	(1, 1, 3, 6, -2, -1, 1, 1, NULL),
	(1, 1, 3, 7, -2, -1, 1, 1, NULL),
	(1, 1, 3, 9, -2, -1, 1, 1, NULL),
	(1, 1, 3, 10, -2, -1, 1, 1, NULL),
	(1, 1, 3, 11, -2, -1, 1, 1, NULL),
	(1, 1, 4, 12, -2, -1, 1, 1, NULL),
	(1, 1, 4, 13, -2, -1, 1, 1, NULL),
	(1, 1, 4, 14, -2, -1, 1, 1, NULL),
	(1, 1, 4, 15, -2, -1, 1, 1, NULL),
	(1, 1, 4, 16, -2, -1, 1, 1, NULL),
	(1, 1, 4, 17, -2, -1, 1, 1, NULL),
	(1, 1, 4, 18, -2, -1, 1, 1, NULL),
	(1, 1, 4, 19, -2, -1, 1, 1, NULL),
	(1, 1, 4, 20, -2, -1, 1, 1, NULL),
	(1, 1, 4, 21, -2, -1, 1, 1, NULL),
	(1, 2, 5, 23, -2, -1, 2, 1, NULL),
	(1, 1, 5, 25, -2, -1, 2, 1, NULL),
	(1, 2, 6, 23, 3, NULL, 2, 1, NULL),
	(1, 1, 6, 25, 3, NULL, 2, 1, NULL),
	(2, 1, 1, 1, 1, NULL, 1, 1, NULL),
	(3, 1, 1, 1, 1, NULL, 1, 1, NULL),
	(3, 1, 1, 2, 1, NULL, 1, 1, NULL),
	(3, 1, 1, 3, 1, NULL, 1, 1, NULL),
	(3, 1, 1, 4, 1, NULL, 1, 1, NULL),
	(3, 1, 1, 5, 1, NULL, 1, 1, NULL),
	(3, 1, 1, 6, 1, NULL, 1, 1, NULL),
	(3, 1, 1, 7, 1, NULL, 1, 1, NULL),
	(3, 1, 1, 8, 1, NULL, 1, 1, NULL),
	(3, 1, 1, 9, 1, NULL, 1, 1, NULL),
	(3, 1, 1, 10, 1, NULL, 1, 1, NULL);
INSERT INTO community_memory.community_summary VALUES
	(1, 1, 1, NULL, 'A0, A1 and A2', 'Connects A0, A1, A2, A3 and A4. A0 works with A1, A2 and 2 others. A1 works with A2, A3 and A4; A2 works with A3 and A4.', '{"kind": "deterministic", "version": 1}'),
	(1, 2, 1, NULL, 'B0, B1 and B2', 'Connects B0, B1, B2, B3 and B4. B0 works with B1, B2 and 2 others. B1 works with B2, B3 and B4; B2 works with B3 and B4.', '{"kind": "deterministic", "version": 1}'),
	(1, 3, -2, -1, 'A0, A1 and A2', 'Connects A0, A1, A2, A3 and A4. A0 works with A1, A2 and 2 others. A1 works with A2, A3 and A4; A2 works with A3 and A4.', '{"kind": "deterministic", "version": 1}'),
	(1, 4, -2, -1, 'B0, B1 and B2', 'Connects B0, B1, B2, B3 and B4. B0 works with B1, B2 and 2 others. B1 works with B2, B3 and B4; B2 works with B3 and B4.', '{"kind": "deterministic", "version": 1}'),
	(1, 5, -2, -1, 'Ledger, Payments and 東京 DB', 'Connects Ledger, Payments and 東京 DB. Ledger is owned by Payments. Ledger uses 東京 DB.', '{"kind": "deterministic", "version": 1}'),
	(1, 6, 3, NULL, 'Ledger, Payments and 東京 DB', 'Connects Ledger, Payments and 東京 DB. Ledger is owned by Payments. Ledger uses 東京 DB.', '{"kind": "deterministic", "version": 1}'),
	(2, 1, 1, NULL, 'Bank and Shop', 'Connects Bank and Shop. Shop calls Bank.', '{"kind": "deterministic", "version": 1}'),
	(3, 1, 1, NULL, 'Around C0', 'The model on C0 and C1 and C2.', '{"kind": "provider", "model": "tiny-1", "version": 1, "contract_hash": "50e35afe4be87e1463c9bab23ea631c507fc3e6f2af1fbb68c9f19a7733a1161", "prompt_revision": 1}');
INSERT INTO community_memory.conflict VALUES
	(1, 1, 2334281828535398608, 23, 'operator', '2026-12-26 06:28:24.76025+00');
INSERT INTO community_memory.due VALUES
	(1, '2026-12-26 06:28:23.866599+00', '-infinity', NULL),
	(2, '2026-12-26 06:28:25.067718+00', '-infinity', NULL),
	(3, '2026-12-26 06:28:25.187928+00', '-infinity', NULL);
INSERT INTO community_memory.entity VALUES
	(1, 1, NULL, NULL, 'A0', 'a0', NULL),
	(1, 2, NULL, NULL, 'A1', 'a1', NULL),
	(1, 3, NULL, NULL, 'A2', 'a2', NULL),
	(1, 4, NULL, NULL, 'A3', 'a3', NULL),
	(1, 5, NULL, NULL, 'A4', 'a4', NULL),
	(1, 6, NULL, NULL, 'B0', 'b0', NULL),
	(1, 7, NULL, NULL, 'B1', 'b1', NULL),
	(1, 8, NULL, NULL, 'B2', 'b2', NULL),
	(1, 9, NULL, NULL, 'B3', 'b3', NULL),
	(1, 10, NULL, NULL, 'B4', 'b4', NULL),
	(1, 11, NULL, 'db-1', '東京 DB', '東京 db', NULL),
	(1, 13, NULL, NULL, 'Tape', 'tape', NULL),
	(1, 14, NULL, NULL, 'Queue', 'queue', NULL),
	(1, 16, NULL, NULL, 'Cache', 'cache', NULL),
	(1, 17, NULL, NULL, 'Finance', 'finance', NULL),
	(1, 18, NULL, NULL, 'Payments', 'payments', 'team'),
	(1, 15, 12, NULL, 'Old ledger', 'old ledger', NULL),
	(1, 12, NULL, NULL, 'Ledger', 'ledger', NULL),
	(2, 1, NULL, NULL, 'Shop', 'shop', NULL),
	(2, 2, NULL, NULL, 'Bank', 'bank', NULL),
	(3, 1, NULL, NULL, 'C0', 'c0', NULL),
	(3, 2, NULL, NULL, 'C1', 'c1', NULL),
	(3, 3, NULL, NULL, 'C2', 'c2', NULL),
	(3, 4, NULL, NULL, 'C3', 'c3', NULL),
	(3, 5, NULL, NULL, 'C4', 'c4', NULL);
INSERT INTO community_memory.evidence VALUES
	(1, 25, 4758750708715259948, 1, 'It	does.');
INSERT INTO community_memory.lineage_event VALUES
	(1, 1, 1, NULL, 'born'),
	(1, 1, 2, NULL, 'born'),
	(1, 3, 6, NULL, 'born'),
	(2, 1, 1, NULL, 'born'),
	(3, 1, 1, NULL, 'born');
INSERT INTO community_memory.metric VALUES
	(1, 'run_bucket', '2', 1),
	(1, 'modes', 'full', 2),
	(1, 'phase_count', 'count', 3),
	(1, 'phase_count', 'stage', 3),
	(1, 'phase_seconds', 'stage', 0.028),
	(1, 'outcomes', 'completed', 3),
	(1, 'phase_count', 'cluster', 3),
	(1, 'phase_seconds', 'summarise', 0.036000000000000004),
	(1, 'phase_seconds', 'cluster', 0.5690000000000001),
	(1, 'phase_count', 'summarise', 3),
	(1, 'phase_count', 'publish', 3),
	(1, 'phase_seconds', 'count', 0.014),
	(1, 'run_bucket', '0', 2),
	(1, 'modes', 'refresh', 1),
	(1, 'phase_seconds', 'publish', 0.015),
	(1, 'phase_seconds', 'stream', 0.02),
	(1, 'run_seconds', '', 0.703139),
	(1, 'phase_count', 'stream', 3),
	(1, 'last', 'estimated_mb', 68),
	(1, 'last', 'observed_mb', 44.6),
	(1, 'last', 'run', 3),
	(2, 'phase_count', 'count', 1),
	(2, 'modes', 'full', 1),
	(2, 'phase_count', 'stage', 1),
	(2, 'phase_seconds', 'stage', 0.005),
	(2, 'outcomes', 'completed', 1),
	(2, 'phase_count', 'cluster', 1),
	(2, 'phase_seconds', 'summarise', 0.006),
	(2, 'phase_seconds', 'cluster', 0.035),
	(2, 'phase_count', 'summarise', 1),
	(2, 'phase_count', 'publish', 1),
	(2, 'phase_seconds', 'count', 0.003),
	(2, 'run_bucket', '0', 1),
	(2, 'phase_seconds', 'publish', 0.003),
	(2, 'phase_seconds', 'stream', 0.003),
	(2, 'run_seconds', '', 0.060962),
	(2, 'phase_count', 'stream', 1),
	(2, 'last', 'estimated_mb', 68),
	(2, 'last', 'observed_mb', 44.8),
	(2, 'last', 'run', 1),
	(3, 'phase_count', 'count', 1),
	(3, 'modes', 'full', 1),
	(3, 'phase_count', 'stage', 1),
	(3, 'phase_seconds', 'stage', 0.011),
	(3, 'outcomes', 'completed', 1),
	(3, 'phase_count', 'cluster', 1),
	(3, 'phase_seconds', 'summarise', 0.189),
	(3, 'run_bucket', '1', 1),
	(3, 'phase_seconds', 'cluster', 0.045),
	(3, 'phase_count', 'summarise', 1),
	(3, 'phase_count', 'publish', 1),
	(3, 'phase_seconds', 'count', 0.005),
	(3, 'phase_seconds', 'publish', 0.004),
	(3, 'phase_seconds', 'stream', 0.01),
	(3, 'run_seconds', '', 0.275215),
	(3, 'phase_count', 'stream', 1),
	(3, 'last', 'estimated_mb', 68),
	(3, 'last', 'observed_mb', 44.8),
	(3, 'last', 'run', 1);
INSERT INTO community_memory.migration VALUES
	(1, '2026-12-26 06:28:23.783886+00'),
	(2, '2026-12-26 06:28:23.783886+00'),
	(3, '2026-12-26 06:28:23.783886+00'),
	(4, '2026-12-26 06:28:23.783886+00'),
	(5, '2026-12-26 06:28:23.783886+00'),
	(6, '2026-12-26 06:28:23.783886+00'),
	(7, '2026-12-26 06:28:23.783886+00'),
	(8, '2026-12-26 06:28:23.783886+00'),
	(9, '2026-12-26 06:28:23.783886+00');
INSERT INTO community_memory.mirror VALUES
	(2, '2026-12-26 06:28:25.071185+00', '\x834af686113d773d2b9a41dcc53667af', 1);
INSERT INTO community_memory.predicate VALUES
	(1, 1, 'owned by', 'owned by', true),
	(1, 2, 'works with', 'works with', false),
	(1, 3, 'calls', 'calls', false),
	(1, 4, 'port', 'port', false),
	(1, 5, 'uses', 'uses', false),
	(1, 6, 'may use', 'may use', false),
	(2, 1, 'calls', 'calls', false),
	(3, 1, 'works with', 'works with', false);
INSERT INTO community_memory.profile VALUES
	(1, 1, 'default'),
	(1, 2, 'planner'),
	(2, 1, 'host'),
	(3, 1, 'default');
INSERT INTO community_memory.provider_reply VALUES
	(3, '2f3e633dd007d6007074e9e3fbe7c5a734f4db04f0ccdad5c631442a4b0903cb', 1, '{1,2,3,4,5}', '{1,2,3,4,5,6,7,8,9,10}', 'Around C0', 'The model on C0 and C1 and C2.', NULL, 0, NULL, '2026-12-26 06:28:26.111877+00');
INSERT INTO community_memory.relationship VALUES
	(1, 1, 1, 1, 2, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 2, 1, 3, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 3, 1, 4, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 4, 1, 5, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 5, 2, 3, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 6, 2, 4, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 7, 2, 5, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 8, 2, 7, 0, 4, 3, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 9, 3, 4, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 10, 3, 5, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 11, 4, 5, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 12, 6, 7, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 13, 6, 8, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 14, 6, 9, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 15, 6, 10, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 16, 7, 8, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 17, 7, 9, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 18, 7, 10, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 19, 8, 9, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 20, 8, 10, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 1, 21, 9, 10, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:23.919827+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 2, 25, 12, 11, 0, 5, 5, 1, 'active', 'fact', NULL, 'remembered', true, NULL, NULL, '2026-12-26 06:28:24.76025+00', NULL, NULL, NULL, '{1}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 2, 27, 12, 14, 5792444330615274886, 5, 5, 1, 'active', 'validated_claim', NULL, 'remembered', false, NULL, NULL, '2026-12-26 06:28:24.76025+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 2, 28, 12, 13, 0, 5, 6, 1, 'active', 'hypothesis', 'hypothesis', 'remembered', true, NULL, NULL, '2026-12-26 06:28:24.76025+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 2, 22, 12, 17, 0, 5, 1, 1, 'active', 'validated_claim', NULL, 'remembered', true, NULL, NULL, '2026-12-26 06:28:24.76025+00', NULL, 1, '{(,)}', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 2, 30, 12, -8955055082518424344, 0, 6, 4, 1, 'active', 'validated_claim', NULL, 'remembered', true, NULL, NULL, '2026-12-26 06:28:24.797523+00', NULL, NULL, NULL, '{}', NULL, '443', NULL, NULL, NULL, NULL, NULL),
	(1, 2, 24, 12, -7934348839585312306, 4289133318259515139, 6, 4, 2, 'superseded', 'validated_claim', NULL, 'remembered', true, NULL, '2020-01-01 00:00:00+00', '2026-12-26 06:28:24.76025+00', 30, NULL, NULL, '{}', 'staging', '80', NULL, NULL, NULL, NULL, NULL),
	(1, 2, 26, 12, 13, 0, 7, 5, 2, 'retracted', 'validated_claim', NULL, 'remembered', true, NULL, NULL, '2026-12-26 06:28:24.76025+00', NULL, NULL, NULL, '{3}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 2, 31, 12, 16, 0, 8, 5, 1, 'active', 'candidate', 'candidate', 'remembered', true, NULL, NULL, '2026-12-26 06:28:24.831831+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 2, 29, 15, 16, 0, 8, 5, 2, 'superseded', 'candidate', 'candidate', 'remembered', true, NULL, NULL, '2026-12-26 06:28:24.76025+00', 31, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 2, 23, 12, 18, 0, 9, 1, 2, 'active', 'validated_claim', NULL, 'remembered', true, NULL, NULL, '2026-12-26 06:28:24.76025+00', NULL, 1, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(2, 1, 1, 1, 2, 0, 1, 1, 1, 'active', 'fact', 'fact', 'mirrored', true, NULL, NULL, '2026-12-26 06:28:25.071185+00', NULL, NULL, NULL, '{}', NULL, NULL, '1', '7', NULL, NULL, NULL),
	(3, 1, 1, 1, 2, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:25.196009+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(3, 1, 2, 1, 3, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:25.196009+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(3, 1, 3, 1, 4, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:25.196009+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(3, 1, 4, 1, 5, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:25.196009+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(3, 1, 5, 2, 3, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:25.196009+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(3, 1, 6, 2, 4, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:25.196009+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(3, 1, 7, 2, 5, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:25.196009+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(3, 1, 8, 3, 4, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:25.196009+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(3, 1, 9, 3, 5, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:25.196009+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(3, 1, 10, 4, 5, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-26 06:28:25.196009+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO community_memory.run VALUES
	(1, 2, '08cbed09-f818-441d-b6b9-639c80d3b422', 'valid_at', DEFAULT, 'completed', 'An analysis of another time builds on no other run.', 'full', NULL, 1, 33, '2019-01-01 00:00:00+00', NULL, '{"name": "hierarchical-leiden", "seed": 0, "effort": {"split": {"trials": 1, "iterations": 1}, "large_graph": {"trials": 1, "iterations": 2}, "small_graph": {"trials": 3, "iterations": 3}, "large_graph_edges": 200000}, "weight": "distinct sources, up to max_edge_weight", "library": "graspologic-native 1.3.1", "seeding": "every Leiden call starts from the seed", "version": "1", "directed": false, "objective": "modularity", "node_order": "folded name, then key", "randomness": 0.001, "resolution": 1.0, "member_order": "falling weighted degree, then node order", "max_memory_mb": 4096, "community_order": "level, falling size, then first member", "max_edge_weight": 3, "timeout_seconds": 900, "max_community_size": 20, "min_community_size": 2}', '44d33d041275b57565087b080d0f4dccb21fcc753b963d27ff1d4fff4162a9d4', 13, 23, 23, 3, 0.5321361058601134, 0, 0, 0, 0.5321361058601134, 0, 5, '{"edges": 23, "nodes": 13, "inputs": 23, "max_edges": 10000000, "max_nodes": 2000000, "memory_mb": 68.0, "max_memory_mb": 4096, "timeout_seconds": 900, "stream_timeout_seconds": 300}', 44.8, '{"count": 0.003, "stage": 0.008, "stream": 0.003, "cluster": 0.024, "publish": 0.002, "summarise": 0.006}', NULL, true, false, '2026-12-26 06:28:24.894088+00', '2026-12-26 06:28:24.948456+00'),
	(1, 1, '8a69e3c5-7d1c-4b2f-8a8c-c6590e2d1a4a', 'publish', DEFAULT, 'completed', 'This is the team''s first result.', 'full', NULL, 1, 21, '2026-12-26 06:28:24.191639+00', NULL, '{"name": "hierarchical-leiden", "seed": 0, "effort": {"split": {"trials": 1, "iterations": 1}, "large_graph": {"trials": 1, "iterations": 2}, "small_graph": {"trials": 3, "iterations": 3}, "large_graph_edges": 200000}, "weight": "distinct sources, up to max_edge_weight", "library": "graspologic-native 1.3.1", "seeding": "every Leiden call starts from the seed", "version": "1", "directed": false, "objective": "modularity", "node_order": "folded name, then key", "randomness": 0.001, "resolution": 1.0, "member_order": "falling weighted degree, then node order", "max_memory_mb": 4096, "community_order": "level, falling size, then first member", "max_edge_weight": 3, "timeout_seconds": 900, "max_community_size": 20, "min_community_size": 2}', '44d33d041275b57565087b080d0f4dccb21fcc753b963d27ff1d4fff4162a9d4', 10, 21, 21, 2, 0.4523809523809524, 0, 0, 0, 0.4523809523809524, 0, 2, '{"edges": 21, "nodes": 10, "inputs": 21, "max_edges": 10000000, "max_nodes": 2000000, "memory_mb": 68.0, "max_memory_mb": 4096, "timeout_seconds": 900, "stream_timeout_seconds": 300}', 44.8, '{"count": 0.005, "stage": 0.012, "stream": 0.007, "cluster": 0.519, "publish": 0.005, "summarise": 0.01}', '{"calls": 0, "cached": 0, "tokens": 0, "pending": 0, "stopped": null, "written": 0, "failures": {}, "generator": {"kind": "deterministic", "version": 1}, "resume_after_seconds": 0}', true, false, '2026-12-26 06:28:24.180527+00', '2026-12-26 06:28:24.747131+00'),
	(2, 1, '4bd41e48-2f49-4f3d-bd19-32cede4f4fa4', 'publish', DEFAULT, 'completed', 'This is the team''s first result.', 'full', NULL, 1, 1, '2026-12-26 06:28:25.12442+00', NULL, '{"name": "hierarchical-leiden", "seed": 0, "effort": {"split": {"trials": 1, "iterations": 1}, "large_graph": {"trials": 1, "iterations": 2}, "small_graph": {"trials": 3, "iterations": 3}, "large_graph_edges": 200000}, "weight": "distinct sources, up to max_edge_weight", "library": "graspologic-native 1.3.1", "seeding": "every Leiden call starts from the seed", "version": "1", "directed": false, "objective": "modularity", "node_order": "folded name, then key", "randomness": 0.001, "resolution": 1.0, "member_order": "falling weighted degree, then node order", "max_memory_mb": 4096, "community_order": "level, falling size, then first member", "max_edge_weight": 3, "timeout_seconds": 900, "max_community_size": 50, "min_community_size": 2}', '4bfcdcafb0fe6854897a5db84ca313cf568dafed2ef1865b22792fc8aa875ca0', 2, 1, 1, 1, 0, 0, 0, 0, 0, 0, 1, '{"edges": 1, "nodes": 2, "inputs": 1, "max_edges": 10000000, "max_nodes": 2000000, "memory_mb": 68.0, "max_memory_mb": 4096, "timeout_seconds": 900, "stream_timeout_seconds": 300}', 44.8, '{"count": 0.003, "stage": 0.005, "stream": 0.003, "cluster": 0.035, "publish": 0.003, "summarise": 0.006}', '{"calls": 0, "cached": 0, "tokens": 0, "pending": 0, "stopped": null, "written": 0, "failures": {}, "generator": {"kind": "deterministic", "version": 1}, "resume_after_seconds": 0}', true, false, '2026-12-26 06:28:25.117908+00', '2026-12-26 06:28:25.17887+00'),
	(1, 3, 'c2d1da59-7723-427f-9da9-e74631d1c83e', 'publish', DEFAULT, 'completed', 'Few enough changes to build on the last run.', 'refresh', 1, 1, 33, '2026-12-26 06:28:24.970014+00', NULL, '{"name": "hierarchical-leiden", "seed": 0, "effort": {"split": {"trials": 1, "iterations": 1}, "large_graph": {"trials": 1, "iterations": 2}, "small_graph": {"trials": 3, "iterations": 3}, "large_graph_edges": 200000}, "weight": "distinct sources, up to max_edge_weight", "library": "graspologic-native 1.3.1", "seeding": "every Leiden call starts from the seed", "version": "1", "directed": false, "objective": "modularity", "node_order": "folded name, then key", "randomness": 0.001, "resolution": 1.0, "member_order": "falling weighted degree, then node order", "max_memory_mb": 4096, "community_order": "level, falling size, then first member", "max_edge_weight": 3, "timeout_seconds": 900, "max_community_size": 20, "min_community_size": 2}', '44d33d041275b57565087b080d0f4dccb21fcc753b963d27ff1d4fff4162a9d4', 13, 23, 23, 3, 0.5321361058601134, 0, 0, 0, 0.4523809523809524, 5, 6, '{"edges": 23, "nodes": 13, "inputs": 23, "max_edges": 10000000, "max_nodes": 2000000, "memory_mb": 68.0, "max_memory_mb": 4096, "timeout_seconds": 900, "stream_timeout_seconds": 300}', 44.6, '{"count": 0.006, "stage": 0.008, "stream": 0.01, "cluster": 0.026, "publish": 0.008, "summarise": 0.02}', '{"calls": 0, "cached": 0, "tokens": 0, "pending": 0, "stopped": null, "written": 0, "failures": {}, "generator": {"kind": "deterministic", "version": 1}, "resume_after_seconds": 0}', true, false, '2026-12-26 06:28:24.963832+00', '2026-12-26 06:28:25.045999+00'),
	(3, 1, 'cebc57b1-fbbe-4db2-86f7-5ab7c52e69e2', 'publish', DEFAULT, 'completed', 'This is the team''s first result.', 'full', NULL, 1, 10, '2026-12-26 06:28:25.863503+00', NULL, '{"name": "hierarchical-leiden", "seed": 0, "effort": {"split": {"trials": 1, "iterations": 1}, "large_graph": {"trials": 1, "iterations": 2}, "small_graph": {"trials": 3, "iterations": 3}, "large_graph_edges": 200000}, "weight": "distinct sources, up to max_edge_weight", "library": "graspologic-native 1.3.1", "seeding": "every Leiden call starts from the seed", "version": "1", "directed": false, "objective": "modularity", "node_order": "folded name, then key", "randomness": 0.001, "resolution": 1.0, "member_order": "falling weighted degree, then node order", "max_memory_mb": 4096, "community_order": "level, falling size, then first member", "max_edge_weight": 3, "timeout_seconds": 900, "max_community_size": 50, "min_community_size": 2}', '4bfcdcafb0fe6854897a5db84ca313cf568dafed2ef1865b22792fc8aa875ca0', 5, 10, 10, 1, 0, 0, 0, 0, 0, 0, 1, '{"edges": 10, "nodes": 5, "inputs": 10, "max_edges": 10000000, "max_nodes": 2000000, "memory_mb": 68.0, "max_memory_mb": 4096, "timeout_seconds": 900, "stream_timeout_seconds": 300}', 44.8, '{"count": 0.005, "stage": 0.011, "stream": 0.01, "cluster": 0.045, "publish": 0.004, "summarise": 0.189}', '{"calls": 1, "cached": 0, "tokens": 100, "pending": 0, "stopped": null, "written": 1, "failures": {}, "generator": {"kind": "provider", "model": "tiny-1", "version": 1, "contract_hash": "50e35afe4be87e1463c9bab23ea631c507fc3e6f2af1fbb68c9f19a7733a1161", "prompt_revision": 1}, "resume_after_seconds": 0}', true, false, '2026-12-26 06:28:25.850623+00', '2026-12-26 06:28:26.125838+00');
INSERT INTO community_memory.run_omission VALUES
	(1, 1, 22, -2, -1, true),
	(1, 1, 22, 3, NULL, true);
INSERT INTO community_memory.sign_in VALUES
	(3, '\xef32414c77b4a130220c9070645a1696105ada169da491ab9961a22b255c15cc', 'session', NULL, '2026-12-26 18:28:26.140552+00');
INSERT INTO community_memory.source VALUES
	(1, 1, 'registry', 'registry', true),
	(1, 2, 'wiki', 'wiki', false),
	(1, 3, 'chat', 'chat', false);
INSERT INTO community_memory.team VALUES
	(1, 'Équipe', 'q7y85f30', '{"max_community_size": 20}', 33, 3, false, 18, 31, 3, 1, 9, '2026-12-26 06:28:23.866599+00'),
	(2, 'mirror', '1xrpt2pt', '{}', 1, 1, false, 2, 1, 0, 0, 1, '2026-12-26 06:28:25.067718+00'),
	(3, 'described', '130fnvns', '{"summary_generator": "provider"}', 10, 1, false, 5, 10, 0, 0, 2, '2026-12-26 06:28:25.187928+00');
INSERT INTO community_memory.term VALUES
	(1, 'p', 1, 1, 'own'),
	(1, 'e', 1, 1, 'a0'),
	(1, 'e', 2, 1, 'a1'),
	(1, 'e', 3, 1, 'a2'),
	(1, 'e', 4, 1, 'a3'),
	(1, 'e', 5, 1, 'a4'),
	(1, 'e', 6, 1, 'b0'),
	(1, 'e', 7, 1, 'b1'),
	(1, 'e', 8, 1, 'b2'),
	(1, 'e', 9, 1, 'b3'),
	(1, 'e', 10, 1, 'b4'),
	(1, 'p', 3, 1, 'call'),
	(1, 'p', 2, 1, 'work'),
	(1, 'r', 24, 1, '80'),
	(1, 'r', 25, 2, 'doe'),
	(1, 'r', 25, 2, 'it'),
	(1, 'e', 16, 1, 'cach'),
	(1, 'e', 11, 4, 'db'),
	(1, 'e', 17, 1, 'financ'),
	(1, 'e', 12, 1, 'ledger'),
	(1, 'e', 15, 2, 'ledger'),
	(1, 'e', 15, 2, 'old'),
	(1, 'e', 18, 1, 'payment'),
	(1, 'e', 14, 1, 'queue'),
	(1, 'e', 13, 1, 'tape'),
	(1, 'e', 11, 4, '京'),
	(1, 'e', 11, 4, '東'),
	(1, 'e', 11, 4, '東京'),
	(1, 'p', 6, 2, 'may'),
	(1, 'p', 4, 1, 'port'),
	(1, 'p', 5, 1, 'use'),
	(1, 'p', 6, 2, 'use'),
	(1, 'r', 30, 1, '443'),
	(2, 'e', 2, 1, 'bank'),
	(2, 'e', 1, 1, 'shop'),
	(2, 'p', 1, 1, 'call'),
	(3, 'e', 1, 1, 'c0'),
	(3, 'e', 2, 1, 'c1'),
	(3, 'e', 3, 1, 'c2'),
	(3, 'e', 4, 1, 'c3'),
	(3, 'e', 5, 1, 'c4'),
	(3, 'p', 1, 1, 'work');
SELECT pg_catalog.setval('community_memory.team_team_id_seq', 3, true);
ALTER TABLE ONLY community_memory.api_key
    ADD CONSTRAINT api_key_pkey PRIMARY KEY (team_id, key_id);
ALTER TABLE ONLY community_memory.api_key
    ADD CONSTRAINT api_key_team_id_digest_key UNIQUE (team_id, digest);
ALTER TABLE ONLY community_memory.change
    ADD CONSTRAINT change_pkey PRIMARY KEY (team_id, sequence);
ALTER TABLE ONLY community_memory.community_link
    ADD CONSTRAINT community_link_pkey PRIMARY KEY (team_id, a_lineage_id, b_lineage_id, born);
ALTER TABLE ONLY community_memory.community_member
    ADD CONSTRAINT community_member_pkey PRIMARY KEY (team_id, lineage_id, entity_id, born);
ALTER TABLE ONLY community_memory.community
    ADD CONSTRAINT community_pkey PRIMARY KEY (team_id, lineage_id, born);
ALTER TABLE ONLY community_memory.community_source
    ADD CONSTRAINT community_source_pkey PRIMARY KEY (team_id, lineage_id, relationship_id, born);
ALTER TABLE ONLY community_memory.community_summary
    ADD CONSTRAINT community_summary_pkey PRIMARY KEY (team_id, lineage_id, born);
ALTER TABLE ONLY community_memory.conflict
    ADD CONSTRAINT conflict_pkey PRIMARY KEY (team_id, conflict_id);
ALTER TABLE ONLY community_memory.due
    ADD CONSTRAINT due_pkey PRIMARY KEY (team_id);
ALTER TABLE ONLY community_memory.entity
    ADD CONSTRAINT entity_pkey PRIMARY KEY (team_id, entity_id);
ALTER TABLE ONLY community_memory.evidence
    ADD CONSTRAINT evidence_pkey PRIMARY KEY (team_id, relationship_id, digest);
ALTER TABLE ONLY community_memory.lease
    ADD CONSTRAINT lease_pkey PRIMARY KEY (team_id);
ALTER TABLE ONLY community_memory.lineage_event
    ADD CONSTRAINT lineage_event_pkey PRIMARY KEY (team_id, run_id, lineage_id);
ALTER TABLE ONLY community_memory.metric
    ADD CONSTRAINT metric_pkey PRIMARY KEY (team_id, name, label);
ALTER TABLE ONLY community_memory.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (version);
ALTER TABLE ONLY community_memory.mirror
    ADD CONSTRAINT mirror_pkey PRIMARY KEY (team_id);
ALTER TABLE ONLY community_memory.predicate
    ADD CONSTRAINT predicate_pkey PRIMARY KEY (team_id, predicate_id);
ALTER TABLE ONLY community_memory.predicate
    ADD CONSTRAINT predicate_team_id_folded_key UNIQUE (team_id, folded);
ALTER TABLE ONLY community_memory.profile
    ADD CONSTRAINT profile_pkey PRIMARY KEY (team_id, profile_id);
ALTER TABLE ONLY community_memory.profile
    ADD CONSTRAINT profile_team_id_name_key UNIQUE (team_id, name);
ALTER TABLE ONLY community_memory.provider_reply
    ADD CONSTRAINT provider_reply_pkey PRIMARY KEY (team_id, digest);
ALTER TABLE ONLY community_memory.relationship
    ADD CONSTRAINT relationship_pkey PRIMARY KEY (team_id, relationship_id);
ALTER TABLE ONLY community_memory.run_omission
    ADD CONSTRAINT run_omission_pkey PRIMARY KEY (team_id, relationship_id, born);
ALTER TABLE ONLY community_memory.run
    ADD CONSTRAINT run_pkey PRIMARY KEY (team_id, run_id);
ALTER TABLE ONLY community_memory.run
    ADD CONSTRAINT run_team_id_window_key_key UNIQUE (team_id, window_key);
ALTER TABLE ONLY community_memory.sign_in
    ADD CONSTRAINT sign_in_pkey PRIMARY KEY (team_id, digest);
ALTER TABLE ONLY community_memory.source
    ADD CONSTRAINT source_pkey PRIMARY KEY (team_id, source_id);
ALTER TABLE ONLY community_memory.source
    ADD CONSTRAINT source_team_id_folded_key UNIQUE (team_id, folded);
ALTER TABLE ONLY community_memory.team
    ADD CONSTRAINT team_name_key UNIQUE (name);
ALTER TABLE ONLY community_memory.team
    ADD CONSTRAINT team_pkey PRIMARY KEY (team_id);
ALTER TABLE ONLY community_memory.team
    ADD CONSTRAINT team_token_key UNIQUE (token);
ALTER TABLE ONLY community_memory.term
    ADD CONSTRAINT term_pkey PRIMARY KEY (team_id, kind, term, length, record_id);
CREATE INDEX audit_by_team ON community_memory.audit USING btree (team_id, at);
CREATE UNIQUE INDEX audit_system_use ON community_memory.audit USING btree (at, actor, action) WHERE (team_id IS NULL);
CREATE INDEX change_to_entity ON community_memory.change USING btree (team_id, sequence) WHERE (entity_id IS NOT NULL);
CREATE INDEX change_to_existing ON community_memory.change USING btree (team_id, sequence) WHERE (NOT added);
CREATE INDEX community_by_id ON community_memory.community USING btree (team_id, community_id);
CREATE INDEX community_by_parent ON community_memory.community USING btree (team_id, parent_lineage_id);
CREATE INDEX community_ended ON community_memory.community USING btree (team_id, ended) WHERE (ended IS NOT NULL);
CREATE INDEX community_link_ended ON community_memory.community_link USING btree (team_id, ended) WHERE (ended IS NOT NULL);
CREATE INDEX community_member_by_entity ON community_memory.community_member USING btree (team_id, entity_id);
CREATE INDEX community_member_ended ON community_memory.community_member USING btree (team_id, ended) WHERE (ended IS NOT NULL);
CREATE INDEX community_source_by_lapse ON community_memory.community_source USING btree (team_id, lineage_id, lapses_at) WHERE (lapses_at IS NOT NULL);
CREATE INDEX community_source_ended ON community_memory.community_source USING btree (team_id, ended) WHERE (ended IS NOT NULL);
CREATE INDEX community_summary_by_provider ON community_memory.community_summary USING btree (team_id, lineage_id) WHERE ((generator ->> 'kind'::text) = 'provider'::text);
CREATE INDEX community_summary_ended ON community_memory.community_summary USING btree (team_id, ended) WHERE (ended IS NOT NULL);
CREATE INDEX due_by_check ON community_memory.due USING btree (check_at);
CREATE INDEX entity_aliases ON community_memory.entity USING btree (team_id, alias_of) WHERE (alias_of IS NOT NULL);
CREATE UNIQUE INDEX entity_by_key ON community_memory.entity USING btree (team_id, key) WHERE (key IS NOT NULL);
CREATE UNIQUE INDEX entity_by_name ON community_memory.entity USING btree (team_id, folded, (
CASE
    WHEN (key IS NULL) THEN (0)::bigint
    ELSE entity_id
END));
CREATE INDEX hypothesis_by_object ON community_memory.relationship USING btree (team_id, object_id) WHERE (tier = 'hypothesis'::community_memory.tier);
CREATE INDEX hypothesis_by_subject ON community_memory.relationship USING btree (team_id, subject_id) WHERE (tier = 'hypothesis'::community_memory.tier);
CREATE INDEX predicate_single_valued ON community_memory.predicate USING btree (team_id) WHERE single_valued;
CREATE INDEX provider_reply_by_anchor ON community_memory.provider_reply USING btree (team_id, anchor_entity_id);
CREATE INDEX relationship_by_conflict ON community_memory.relationship USING btree (team_id, conflict_id) WHERE (conflict_id IS NOT NULL);
CREATE INDEX relationship_by_end ON community_memory.relationship USING btree (team_id, valid_to) WHERE (valid_to IS NOT NULL);
CREATE INDEX relationship_by_host_conflict ON community_memory.relationship USING btree (team_id, host_conflict_key) WHERE (host_conflict_key IS NOT NULL);
CREATE INDEX relationship_by_object ON community_memory.relationship USING btree (team_id, object_id, predicate_id) WHERE (object_id > 0);
CREATE INDEX relationship_by_predicate ON community_memory.relationship USING btree (team_id, predicate_id) WHERE (predicate_id > 0);
CREATE INDEX relationship_by_start ON community_memory.relationship USING btree (team_id, valid_from) WHERE (valid_from IS NOT NULL);
CREATE UNIQUE INDEX relationship_identity ON community_memory.relationship USING btree (team_id, subject_id, predicate_id, object_id, variant, profile_id);
CREATE INDEX run_in_progress ON community_memory.run USING btree (team_id) WHERE (status = 'running'::text);
CREATE INDEX run_kept ON community_memory.run USING btree (team_id, run_id) WHERE ((status = 'completed'::text) AND (NOT pruned));
CREATE INDEX run_omission_ended ON community_memory.run_omission USING btree (team_id, ended) WHERE (ended IS NOT NULL);
CREATE INDEX source_authoritative ON community_memory.source USING btree (team_id) WHERE authoritative;
ALTER TABLE ONLY community_memory.api_key
    ADD CONSTRAINT api_key_team_id_fkey FOREIGN KEY (team_id) REFERENCES community_memory.team(team_id) ON DELETE CASCADE;
ALTER TABLE ONLY community_memory.due
    ADD CONSTRAINT due_team_id_fkey FOREIGN KEY (team_id) REFERENCES community_memory.team(team_id) ON DELETE CASCADE;
ALTER TABLE ONLY community_memory.lease
    ADD CONSTRAINT lease_team_id_fkey FOREIGN KEY (team_id) REFERENCES community_memory.team(team_id) ON DELETE CASCADE;
ALTER TABLE ONLY community_memory.mirror
    ADD CONSTRAINT mirror_team_id_fkey FOREIGN KEY (team_id) REFERENCES community_memory.team(team_id) ON DELETE CASCADE;
ALTER TABLE ONLY community_memory.run
    ADD CONSTRAINT run_team_id_fkey FOREIGN KEY (team_id) REFERENCES community_memory.team(team_id) ON DELETE CASCADE;
ALTER TABLE ONLY community_memory.sign_in
    ADD CONSTRAINT sign_in_team_id_fkey FOREIGN KEY (team_id) REFERENCES community_memory.team(team_id) ON DELETE CASCADE;
ALTER TABLE ONLY community_memory.sign_in
    ADD CONSTRAINT sign_in_team_id_key_id_fkey FOREIGN KEY (team_id, key_id) REFERENCES community_memory.api_key(team_id, key_id) ON DELETE CASCADE;
ALTER TABLE community_memory.api_key ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.audit ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.change ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.community ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.community_link ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.community_member ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.community_source ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.community_summary ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.conflict ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.due ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.entity ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.evidence ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.lease ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.lineage_event ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.metric ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.mirror ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_team ON community_memory.api_key USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.audit USING (((team_id = ( SELECT community_memory.current_team() AS current_team)) OR ( SELECT community_memory.in_system_mode() AS in_system_mode)));
CREATE POLICY own_team ON community_memory.change USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.community USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.community_link USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.community_member USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.community_source USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.community_summary USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.conflict USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.due USING (((team_id = ( SELECT community_memory.current_team() AS current_team)) OR ( SELECT community_memory.in_system_mode() AS in_system_mode)));
CREATE POLICY own_team ON community_memory.entity USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.evidence USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.lease USING (((team_id = ( SELECT community_memory.current_team() AS current_team)) OR ( SELECT community_memory.in_system_mode() AS in_system_mode)));
CREATE POLICY own_team ON community_memory.lineage_event USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.metric USING (((team_id = ( SELECT community_memory.current_team() AS current_team)) OR ( SELECT community_memory.in_system_mode() AS in_system_mode)));
CREATE POLICY own_team ON community_memory.mirror USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.predicate USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.profile USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.provider_reply USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.relationship USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.run USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.run_omission USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.sign_in USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.source USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.team USING (((team_id = ( SELECT community_memory.current_team() AS current_team)) OR ( SELECT community_memory.in_system_mode() AS in_system_mode)));
CREATE POLICY own_team ON community_memory.term USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
ALTER TABLE community_memory.predicate ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.profile ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.provider_reply ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.relationship ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.run ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.run_omission ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.sign_in ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.source ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.team ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.term ENABLE ROW LEVEL SECURITY;
