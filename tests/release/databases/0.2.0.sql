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
	held boolean,
	positive boolean,
	undirected boolean
);
CREATE TYPE community_memory.filters AS (
	profile integer,
	source bigint,
	scopes text[],
	predicate integer,
	since timestamp with time zone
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
    stated_at timestamp with time zone DEFAULT now(),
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
    revised_at timestamp with time zone,
    undirected boolean DEFAULT false NOT NULL,
    hold boolean DEFAULT false NOT NULL,
    retracted_by text,
    CONSTRAINT object_or_value CHECK (((object_id < 0) = (value IS NOT NULL))),
    CONSTRAINT validity_not_empty CHECK ((valid_from < valid_to))
);
ALTER TABLE ONLY community_memory.relationship ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.relationship FORCE ROW LEVEL SECURITY;
CREATE FUNCTION community_memory.about(team integer, subject bigint, predicate integer, other bigint) RETURNS SETOF community_memory.relationship
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT * FROM community_memory.relationship
    WHERE team_id = team AND subject_id = subject AND predicate_id = predicate
      AND object_id BETWEEN CASE WHEN other IS NULL THEN -9223372036854775807 ELSE other END
                        AND CASE WHEN other IS NULL THEN 9223372036854775807 ELSE other END
    UNION ALL
    SELECT * FROM community_memory.relationship
    WHERE team_id = team AND object_id = subject AND predicate_id = predicate AND undirected
      AND subject_id BETWEEN CASE WHEN other IS NULL THEN 0 ELSE other END
                         AND CASE WHEN other IS NULL THEN 9223372036854775807 ELSE other END
      AND subject_id <> object_id
    OFFSET 0
$$;
CREATE FUNCTION community_memory.accepted(team integer, at timestamp with time zone) RETURNS SETOF community_memory.relationship
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT * FROM community_memory.relationship
    WHERE team_id = team AND community_memory.is_accepted(status, tier)
      AND (valid_from IS NULL OR valid_from <= at) AND (valid_to IS NULL OR at < valid_to)
$$;
CREATE FUNCTION community_memory.alive(born bigint, ended bigint, generation bigint) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((born <= generation) AND ((ended IS NULL) OR (generation < ended)));
CREATE FUNCTION community_memory.answers(team integer, subject bigint, predicate integer, object bigint) RETURNS SETOF community_memory.relationship
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT * FROM community_memory.about(team, subject, predicate, object)
    WHERE community_memory.is_accepted(status, tier) OR conflict_id IS NOT NULL
$$;
CREATE FUNCTION community_memory.candidates(team integer, at timestamp with time zone, f community_memory.filters) RETURNS SETOF community_memory.candidate
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT relationship_id, subject_id, predicate_id, object_id, variant, tier = 'fact',
           coalesce(held_during @> at, false), positive, undirected
    FROM community_memory.accepted(team, at) AS r
    WHERE community_memory.passes(r, f.profile, f.source, f.scopes, f.predicate, f.since)
$$;
CREATE FUNCTION community_memory.current_team() RETURNS integer
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN (NULLIF(current_setting('community_memory.team'::text, true), ''::text))::integer;
CREATE FUNCTION community_memory.directed_forms(team integer, subject bigint, predicate integer, object bigint, qualifiers bigint, owner integer, sources bigint[]) RETURNS SETOF community_memory.relationship
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT r.*
    FROM (VALUES (subject, object), (object, subject)) AS ends (head, tail),
         LATERAL community_memory.identified(team, head, predicate, tail, ~qualifiers, owner) AS r
    WHERE r.origin = 'imported' AND (r.source_ids && sources OR r.source_ids = '{}')
$$;
CREATE FUNCTION community_memory.eligible(team integer, at timestamp with time zone) RETURNS SETOF community_memory.relationship
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT * FROM community_memory.accepted(team, at)
    WHERE held_during IS NULL OR NOT held_during @> at
$$;
CREATE FUNCTION community_memory.entity_meant(team integer, given_key text, number bigint, folded_name text) RETURNS SETOF bigint
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT CASE WHEN given_key IS NOT NULL THEN coalesce(
        (SELECT coalesce(alias_of, entity_id) FROM community_memory.entity
         WHERE team_id = team AND key = given_key),
        (SELECT coalesce(alias_of, entity_id) FROM community_memory.entity
         WHERE team_id = team AND entity_id = number))
    ELSE (
        SELECT coalesce(min(target) FILTER (WHERE keyless),
                        CASE WHEN min(target) = max(target) THEN min(target) END)
        FROM (SELECT coalesce(alias_of, entity_id) AS target, key IS NULL AS keyless
              FROM community_memory.entity WHERE team_id = team AND folded = folded_name) AS named)
    END
$$;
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
CREATE FUNCTION community_memory.first_named(team integer, names text[]) RETURNS SETOF community_memory.entity
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    AS $$
BEGIN
    RETURN QUERY
    SELECT e.* FROM unnest(names) AS asked, LATERAL (
        SELECT * FROM entity WHERE team_id = team AND folded = asked COLLATE "C"
        ORDER BY CASE WHEN key IS NULL THEN 0 ELSE entity_id END LIMIT 1
    ) AS e;
END $$;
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
CREATE FUNCTION community_memory.hypotheses(team integer, at timestamp with time zone, f community_memory.filters) RETURNS SETOF community_memory.candidate
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT relationship_id, subject_id, predicate_id, object_id, variant, false, false, positive,
           undirected
    FROM community_memory.relationship AS r
    WHERE team_id = team AND status = 'active' AND tier = 'hypothesis'
      AND (valid_from IS NULL OR valid_from <= at) AND (valid_to IS NULL OR at < valid_to)
      AND community_memory.passes(r, f.profile, f.source, f.scopes, f.predicate, f.since)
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
CREATE PROCEDURE community_memory.index_texts(IN team integer, IN initial "char", IN number bigint, IN terms jsonb, IN version integer)
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO term (team_id, kind, term, length, record_id)
    SELECT team, initial, pair ->> 0, (pair -> 1)::smallint, number
    FROM jsonb_array_elements(terms) AS pair;
    CALL note_new_text(team, version);
END $$;
CREATE FUNCTION community_memory.is_accepted_tier(tier community_memory.tier) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (tier >= 'validated_claim'::community_memory.tier);
CREATE FUNCTION community_memory.is_accepted(status community_memory.relationship_status, tier community_memory.tier) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((status = 'active'::community_memory.relationship_status) AND community_memory.is_accepted_tier(tier));
CREATE FUNCTION community_memory.is_quotable(positive boolean, value text) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (positive AND (length(value) <= 60));
CREATE FUNCTION community_memory.is_tentative(stated community_memory.tier) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (community_memory.is_accepted_tier(stated) IS FALSE);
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
CREATE FUNCTION community_memory.keep_scratch_row() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    setting text := 'community_memory.scratch_' || TG_TABLE_NAME;
    kept text := coalesce(current_setting(setting, true), '');
BEGIN
    IF TG_OP = 'UPDATE' THEN
        kept := replace(kept, ',' || to_json(OLD), '');
    END IF;
    kept := kept || ',' || to_json(NEW);
    IF octet_length(kept) > 100000 THEN
        RAISE program_limit_exceeded;
    END IF;
    kept := set_config(setting, kept, true);
    RETURN NEW;
END $$;
CREATE FUNCTION community_memory.lapses_at(valid_to timestamp with time zone, held_during tstzmultirange, at timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (held_during IS NULL) THEN valid_to ELSE LEAST(valid_to, lower((held_during * tstzmultirange(tstzrange(at, NULL::timestamp with time zone))))) END;
CREATE FUNCTION community_memory.last_change(stated_at timestamp with time zone, revised_at timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (revised_at IS NOT NULL) THEN revised_at WHEN (stated_at IS NOT NULL) THEN stated_at ELSE '0001-01-01 00:00:00+00'::timestamp with time zone END;
CREATE FUNCTION community_memory.moving(team integer, absorbed bigint[], target bigint) RETURNS TABLE(relationship_id bigint, new_subject_id bigint, predicate_id integer, new_object_id bigint, variant bigint, profile_id integer, status community_memory.relationship_status, tier community_memory.tier, origin community_memory.origin, hold boolean)
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT r.relationship_id,
           CASE WHEN r.undirected THEN least(new.subject, new.object) ELSE new.subject END,
           r.predicate_id,
           CASE WHEN r.undirected THEN greatest(new.subject, new.object) ELSE new.object END,
           r.variant, r.profile_id, r.status, r.tier, r.origin, r.hold
    FROM (
        SELECT * FROM community_memory.relationship
        WHERE team_id = team AND subject_id = ANY (absorbed)
        UNION ALL
        SELECT * FROM community_memory.relationship
        WHERE team_id = team AND object_id = ANY (absorbed) AND object_id > 0
          AND subject_id <> ALL (absorbed)
    ) AS r, LATERAL (
        SELECT CASE WHEN r.subject_id = ANY (absorbed) THEN target ELSE r.subject_id END,
               CASE WHEN r.object_id = ANY (absorbed) THEN target ELSE r.object_id END
    ) AS new (subject, object)
    WHERE NOT EXISTS (
        SELECT FROM community_memory.entity
        WHERE team_id = team AND entity_id IN (r.subject_id, r.object_id)
          AND entity_id <> ALL (absorbed) AND alias_of IS NOT NULL
        OFFSET 0)
$$;
CREATE FUNCTION community_memory.name_neighbours(team integer, above bigint, most integer, each_way integer) RETURNS TABLE(asker bigint, entity_id bigint, target bigint, key text, name text, folded text, distance bigint, unforked integer[])
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    SELECT asked.entity_id, e.entity_id, coalesce(e.alias_of, e.entity_id), e.key, e.name, e.folded,
           e.distance,
           CASE WHEN e.distance = 0 THEN ARRAY(
               SELECT at
               FROM generate_series(2, least(length(e.folded) - 1, 16)) AS at, LATERAL (
                   -- Under row-level security, only bounds that are worked out first reach the index.
                   -- Another encoding has no such last character, and then fewer positions qualify.
                   SELECT left(e.folded, at + 1), left(e.folded, at + 1)
                          || chr(CASE getdatabaseencoding() WHEN 'UTF8' THEN 1114111 ELSE 127 END)
                   OFFSET 0
               ) AS onward (low, high)
               WHERE (starts_with((
                   SELECT folded FROM entity
                   WHERE team_id = team AND folded < low
                   ORDER BY folded DESC LIMIT 1
               ), left(e.folded, at)) OR starts_with((
                   SELECT folded FROM entity
                   WHERE team_id = team AND folded > high
                   ORDER BY folded LIMIT 1
               ), left(e.folded, at))) IS NOT TRUE
           ) END
    FROM (
        SELECT * FROM entity WHERE team_id = team AND entity_id > above ORDER BY entity_id LIMIT most
    ) AS asked, LATERAL (
        SELECT asked.*, 0::bigint AS distance
        UNION ALL
        SELECT *, row_number() OVER () FROM (
            SELECT * FROM entity WHERE team_id = team AND folded < asked.folded
            ORDER BY folded DESC LIMIT each_way
        ) AS before
        UNION ALL
        SELECT *, row_number() OVER () FROM (
            SELECT * FROM entity WHERE team_id = team AND folded >= asked.folded
            ORDER BY folded LIMIT each_way
        ) AS after
    ) AS e;
END $$;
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
CREATE PROCEDURE community_memory.note_new_text(IN team integer, IN version integer)
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO search_state (team_id, words_version)
    SELECT team, version
    WHERE NOT EXISTS (SELECT FROM search_state WHERE team_id = team AND behind)
    ON CONFLICT (team_id) DO UPDATE SET behind = true;
END $$;
CREATE FUNCTION community_memory.passes(r community_memory.relationship, profile integer, source bigint, scopes text[], predicate integer, since timestamp with time zone) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
    SELECT (profile IS NULL OR r.profile_id = profile)
       AND (source IS NULL OR source = ANY (r.source_ids) OR (source = 0 AND r.source_ids = '{}'))
       AND (scopes IS NULL OR (r.scope = ANY (scopes)) IS TRUE)
       AND (predicate IS NULL OR r.predicate_id = predicate)
       AND (since IS NULL OR community_memory.last_change(r.stated_at, r.revised_at) >= since)
$$;
CREATE FUNCTION community_memory.scratch_rows(name text) RETURNS json
    LANGUAGE sql STABLE
    RETURN ((('['::text || substr(current_setting(('community_memory.scratch_'::text || name), true), 2)) || ']'::text))::json;
CREATE VIEW community_memory.mention WITH (security_invoker='true') AS
 SELECT scratch.number,
    scratch.kind,
    scratch.name,
    scratch.folded,
    scratch.key,
    scratch.entity_id,
    scratch.type,
    scratch.creates,
    scratch.place,
    scratch.resolved
   FROM json_to_recordset(community_memory.scratch_rows('mention'::text)) scratch(number integer, kind text, name text, folded text COLLATE "C", key text COLLATE "C", entity_id bigint, type text, creates boolean, place text, resolved bigint);
CREATE FUNCTION community_memory.plainly_meant(team integer, given community_memory.mention) RETURNS SETOF community_memory.entity
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    meant community_memory.entity;
BEGIN
    SELECT * INTO meant FROM community_memory.entity
    WHERE team_id = team AND entity_id = (
        SELECT * FROM community_memory.entity_meant(team, given.key, given.entity_id, given.folded));
    IF FOUND THEN
        IF given.type IS NULL OR given.type = meant.type THEN
            RETURN NEXT meant;
        END IF;
    ELSIF given.creates AND (given.key IS NOT NULL OR NOT EXISTS (
        SELECT FROM community_memory.entity WHERE team_id = team AND folded = given.folded
    )) THEN
        meant := ROW(team, NULL, NULL, given.key, coalesce(given.name, given.key), given.folded,
                     given.type);
        RETURN NEXT meant;
    END IF;
END $$;
CREATE FUNCTION community_memory.public_id(prefix text, token text, number bigint) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((((prefix || '_'::text) || token) || '_'::text) || (number)::text);
CREATE VIEW community_memory.incoming WITH (security_invoker='true') AS
 SELECT scratch."position",
    scratch.profile,
    scratch.subject,
    scratch.predicate,
    scratch.object,
    scratch.source,
    scratch.value_id,
    scratch.value,
    scratch.evidence_digest,
    scratch.evidence,
    scratch.variant,
    scratch.positive,
    scratch.scope,
    scratch.valid_from,
    scratch.valid_to,
    scratch.undirected,
    scratch.stated_tier,
    scratch.status,
    scratch.host_id,
    scratch.host_version,
    scratch.host_conflict_key,
    scratch.host_conflict_resolved,
    scratch.host_preferred,
    scratch.replaces_in,
    scratch.has_past,
    scratch.stated_at,
    scratch.revised_at,
    scratch.hold,
    scratch.retracted_by
   FROM json_to_recordset(community_memory.scratch_rows('incoming'::text)) scratch("position" integer, profile integer, subject integer, predicate integer, object integer, source integer, value_id bigint, value text, evidence_digest bigint, evidence text, variant bigint, positive boolean, scope text, valid_from timestamp with time zone, valid_to timestamp with time zone, undirected boolean, stated_tier community_memory.tier, status community_memory.relationship_status, host_id text, host_version text, host_conflict_key text COLLATE "C", host_conflict_resolved boolean, host_preferred boolean, replaces_in text, has_past boolean, stated_at timestamp with time zone, revised_at timestamp with time zone, hold boolean, retracted_by text);
CREATE FUNCTION community_memory.remember_alone(own_team integer, s community_memory.incoming, by_profile community_memory.mention, of_subject community_memory.mention, of_predicate community_memory.mention, of_object community_memory.mention, from_source community_memory.mention, require_source boolean, quota bigint, terms jsonb, words_version integer) RETURNS TABLE(stored community_memory.relationship, head community_memory.entity, tail community_memory.entity, predicate_name text, source_names text[], entities_before bigint, relationships_before bigint, sequence_rose boolean, has_siblings boolean)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    t team;
    verb predicate;
    cited source;
    author integer;
    new_head boolean;
    new_tail boolean;
    other_end bigint;
    first_end bigint;
    second_end bigint;
    sources bigint[];
BEGIN
    SELECT * INTO t FROM team WHERE team_id = own_team;
    IF t.tiers_require_source <> require_source OR t.last_relationship_id >= quota THEN
        RETURN;
    END IF;
    SELECT * INTO head FROM plainly_meant(own_team, of_subject);
    IF s.value IS NULL THEN
        SELECT * INTO tail FROM plainly_meant(own_team, of_object);
    END IF;
    IF head.name IS NULL OR coalesce(tail.name, s.value) IS NULL THEN
        RETURN;
    END IF;
    SELECT profile_id INTO author FROM profile WHERE team_id = own_team AND name = by_profile.name;
    SELECT * INTO verb FROM predicate WHERE team_id = own_team AND folded = of_predicate.folded;
    SELECT * INTO cited FROM source WHERE team_id = own_team AND folded = from_source.folded;
    new_head := head.entity_id IS NULL;
    new_tail := tail.entity_id IS NULL AND s.value IS NULL;
    other_end := coalesce(s.value_id, tail.entity_id);
    entities_before := t.last_entity_id;
    relationships_before := t.last_relationship_id;
    sequence_rose := false;
    has_siblings := false;
    IF NOT new_head AND NOT new_tail THEN
        first_end := CASE WHEN s.undirected THEN least(head.entity_id, other_end)
                          ELSE head.entity_id END;
        second_end := CASE WHEN s.undirected THEN greatest(head.entity_id, other_end)
                           ELSE other_end END;
        SELECT * INTO stored
        FROM identified(own_team, first_end, verb.predicate_id, second_end, s.variant, author);
    END IF;
    IF stored.relationship_id IS NOT NULL THEN
        IF stored.status <> 'active' OR stored.hold OR stored.origin = 'imported'
           OR stored.stated_tier IS DISTINCT FROM s.stated_tier
           OR (from_source.creates AND (cited.source_id = ANY (stored.source_ids)) IS NOT TRUE)
           OR (s.evidence IS NOT NULL AND NOT EXISTS (
               SELECT FROM evidence
               WHERE team_id = own_team AND relationship_id = stored.relationship_id
                 AND digest = s.evidence_digest # coalesce(cited.source_id, 0))) THEN
            RETURN;
        END IF;
        predicate_name := verb.name;
        source_names := ARRAY(
            SELECT (SELECT name FROM source WHERE team_id = own_team AND source_id = number)
            FROM unnest(stored.source_ids) AS number);
        UPDATE team SET last_write = last_write + 1 WHERE team_id = own_team;
        RETURN NEXT;
        RETURN;
    END IF;
    -- An equivalent could change tiers, and a rival could open a conflict.
    IF (verb.single_valued OR NOT (new_head OR new_tail)) AND EXISTS (
        SELECT FROM (VALUES (head.entity_id, other_end),
                            (CASE WHEN s.undirected THEN other_end END, head.entity_id))
                    AS asked (one, other),
             LATERAL about(own_team, one, verb.predicate_id,
                           CASE WHEN NOT verb.single_valued THEN other END) AS r
        WHERE r.status = 'active' OR r.conflict_id IS NOT NULL
    ) THEN
        RETURN;
    END IF;
    -- From here on, the statement is stored.
    IF author IS NULL THEN
        INSERT INTO profile (team_id, profile_id, name)
        SELECT own_team, coalesce(max(profile_id), 0) + 1, by_profile.name
        FROM profile WHERE team_id = own_team
        RETURNING profile_id INTO author;
    END IF;
    IF verb.predicate_id IS NULL THEN
        INSERT INTO predicate (team_id, predicate_id, name, folded)
        SELECT own_team, coalesce(max(predicate_id), 0) + 1, of_predicate.name, of_predicate.folded
        FROM predicate WHERE team_id = own_team
        RETURNING * INTO verb;
        CALL index_texts(own_team, 'p', verb.predicate_id, terms -> 'predicate', words_version);
    ELSIF NOT new_head THEN
        has_siblings := EXISTS (SELECT FROM about(own_team, head.entity_id, verb.predicate_id, NULL));
    END IF;
    IF cited.source_id IS NULL AND from_source.creates THEN
        t.last_source_id := t.last_source_id + 1;
        INSERT INTO source (team_id, source_id, name, folded)
        VALUES (own_team, t.last_source_id, from_source.name, from_source.folded)
        RETURNING * INTO cited;
    END IF;
    -- An entity with a key is numbered before one without.
    IF new_head THEN
        head.entity_id := entities_before + 1
            + (new_tail AND head.key IS NULL AND tail.key IS NOT NULL)::integer;
        INSERT INTO entity SELECT (head).*;
        CALL index_texts(own_team, 'e', head.entity_id, terms -> 'subject', words_version);
    END IF;
    IF new_tail THEN
        tail.entity_id := entities_before + 1 + (head.entity_id = entities_before + 1)::integer;
        other_end := tail.entity_id;
        INSERT INTO entity SELECT (tail).*;
        CALL index_texts(own_team, 'e', tail.entity_id, terms -> 'object', words_version);
    END IF;
    sources := array_remove(ARRAY[cited.source_id], NULL);
    first_end := CASE WHEN s.undirected THEN least(head.entity_id, other_end) ELSE head.entity_id END;
    second_end := CASE WHEN s.undirected THEN greatest(head.entity_id, other_end) ELSE other_end END;
    INSERT INTO relationship (
        team_id, relationship_id, profile_id, subject_id, predicate_id, object_id, variant, value,
        positive, scope, valid_from, valid_to, status, stated_tier, tier, source_ids, origin,
        revised_in, undirected, stated_at
    ) VALUES (
        own_team, relationships_before + 1, author, first_end, verb.predicate_id, second_end,
        s.variant, s.value, s.positive, s.scope, s.valid_from, s.valid_to, 'active', s.stated_tier,
        tier_of(s.stated_tier, sources, require_source, cited.authoritative IS TRUE), sources,
        'remembered', t.last_write + 1, s.undirected, clock_timestamp()
    ) RETURNING * INTO stored;
    IF s.evidence IS NOT NULL THEN
        INSERT INTO evidence (team_id, relationship_id, digest, source_id, text)
        VALUES (own_team, stored.relationship_id, s.evidence_digest # coalesce(cited.source_id, 0),
                cited.source_id, s.evidence);
    END IF;
    IF coalesce(s.value, s.evidence) IS NOT NULL THEN
        CALL index_texts(own_team, 'r', stored.relationship_id, terms -> 'texts', words_version);
    END IF;
    sequence_rose := is_accepted(stored.status, stored.tier);
    IF sequence_rose THEN
        INSERT INTO change (team_id, sequence, added, relationship_id)
        VALUES (own_team, t.change_sequence + 1, true, stored.relationship_id);
    END IF;
    UPDATE team
    SET change_sequence = change_sequence + sequence_rose::integer, last_write = last_write + 1,
        last_entity_id = last_entity_id + new_head::integer + new_tail::integer,
        last_relationship_id = stored.relationship_id, last_source_id = t.last_source_id
    WHERE team_id = own_team;
    -- For the notice about its subject's other values.
    IF has_siblings THEN
        INSERT INTO stated (
            position, subject_id, predicate_id, object_id, given_subject_id, scope, valid_from, valid_to
        ) VALUES (
            1, first_end, verb.predicate_id, second_end, head.entity_id, s.scope, s.valid_from, s.valid_to
        );
    END IF;
    predicate_name := verb.name;
    source_names := array_remove(ARRAY[cited.name], NULL);
    RETURN NEXT;
END $$;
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
CREATE PROCEDURE community_memory.stamp_write()
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    IF (SELECT xmin <> pg_current_xact_id_if_assigned()::xid FROM community_memory.team
        WHERE team_id = community_memory.current_team()) THEN
        INSERT INTO community_memory.write_stamp (team_id) VALUES (community_memory.current_team())
        ON CONFLICT (team_id) DO UPDATE SET stamp = excluded.stamp;
    END IF;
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
CREATE FUNCTION community_memory.unpack_terms(terms text, lengths text, lines text) RETURNS TABLE(term text, length smallint, record_id bigint)
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
    SELECT term, length, string_to_table(line, ' ')::bigint
    FROM (
        SELECT string_to_table(terms, ' ') AS term,
               string_to_table(lengths, ' ')::smallint AS length,
               string_to_table(lines, E'\n') AS line
    ) AS grouped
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
CREATE TABLE community_memory.ceiling (
    team_id integer NOT NULL,
    setting text NOT NULL COLLATE pg_catalog."C",
    most bigint NOT NULL
);
ALTER TABLE ONLY community_memory.ceiling ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.ceiling FORCE ROW LEVEL SECURITY;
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
    full_requested boolean DEFAULT false NOT NULL,
    queued boolean DEFAULT false NOT NULL,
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
CREATE TABLE community_memory.community_label (
    team_id integer NOT NULL,
    lineage_id bigint NOT NULL,
    label text NOT NULL
);
ALTER TABLE ONLY community_memory.community_label ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.community_label FORCE ROW LEVEL SECURITY;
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
    generator jsonb NOT NULL,
    plan text,
    quoted_ids bigint[],
    quoted_versions integer[],
    quoted_until timestamp with time zone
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
          WHERE ((run.team_id = r.team_id) AND (run.run_id = life.ended) AND (NOT life.current))) AS superseded_at,
    ( SELECT community_label.label
           FROM community_memory.community_label
          WHERE ((community_label.team_id = r.team_id) AND (community_label.lineage_id = c.lineage_id) AND (c.born > 0))) AS label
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
            community_summary.generator,
            community_summary.plan,
            community_summary.quoted_ids,
            community_summary.quoted_versions,
            community_summary.quoted_until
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
CREATE TABLE community_memory.dismissal (
    team_id integer NOT NULL,
    a_entity_id bigint NOT NULL,
    b_entity_id bigint NOT NULL,
    CONSTRAINT ordered_pair CHECK ((a_entity_id < b_entity_id))
);
ALTER TABLE ONLY community_memory.dismissal ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.dismissal FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.draft_team (
    team_id integer NOT NULL,
    writers integer DEFAULT 1 NOT NULL
);
ALTER TABLE ONLY community_memory.draft_team ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.draft_team FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.due (
    team_id integer NOT NULL,
    check_at timestamp with time zone DEFAULT now(),
    quiet_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    due_at timestamp with time zone
);
ALTER TABLE ONLY community_memory.due ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.due FORCE ROW LEVEL SECURITY;
CREATE SEQUENCE community_memory.erasure
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE community_memory.evidence (
    team_id integer NOT NULL,
    relationship_id bigint NOT NULL,
    digest bigint NOT NULL,
    source_id bigint,
    text text NOT NULL
);
ALTER TABLE ONLY community_memory.evidence ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.evidence FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.import_job (
    team_id integer NOT NULL,
    import_id text NOT NULL COLLATE pg_catalog."C",
    status text DEFAULT 'queued'::text NOT NULL,
    actor text,
    file_names text[],
    options jsonb,
    total_bytes bigint NOT NULL,
    read_bytes bigint DEFAULT 0 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    report jsonb,
    error_code text,
    error_message text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    completed_at timestamp with time zone,
    CONSTRAINT known_status CHECK ((status = ANY (ARRAY['queued'::text, 'running'::text, 'completed'::text, 'failed'::text])))
);
ALTER TABLE ONLY community_memory.import_job ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.import_job FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.import_piece (
    team_id integer NOT NULL,
    import_id text NOT NULL COLLATE pg_catalog."C",
    file integer NOT NULL,
    piece integer NOT NULL,
    bytes bytea NOT NULL
);
ALTER TABLE ONLY community_memory.import_piece ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.import_piece ALTER COLUMN bytes SET STORAGE EXTERNAL;
ALTER TABLE ONLY community_memory.import_piece FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.import_queue (
    team_id integer NOT NULL,
    import_id text NOT NULL COLLATE pg_catalog."C",
    queued_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL,
    holder uuid,
    ended boolean DEFAULT false NOT NULL
);
ALTER TABLE ONLY community_memory.import_queue ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.import_queue FORCE ROW LEVEL SECURITY;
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
    applied_at timestamp with time zone DEFAULT now() NOT NULL,
    compatible boolean DEFAULT false NOT NULL
);
CREATE TABLE community_memory.mirror (
    team_id integer NOT NULL,
    synced_at timestamp with time zone NOT NULL,
    digest bytea NOT NULL,
    last_write bigint NOT NULL,
    fields text[]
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
CREATE TABLE community_memory.request (
    team_id integer NOT NULL,
    id_digest bytea NOT NULL,
    body_digest bytea NOT NULL,
    made_at timestamp with time zone NOT NULL,
    relationship_ids bigint[] NOT NULL,
    reply text,
    has_notices boolean NOT NULL
);
ALTER TABLE ONLY community_memory.request ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.request FORCE ROW LEVEL SECURITY;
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
CREATE TABLE community_memory.search_state (
    team_id integer NOT NULL,
    words_version integer NOT NULL,
    behind boolean DEFAULT true NOT NULL,
    next_turn_at timestamp with time zone DEFAULT now() NOT NULL,
    model text,
    epoch bigint DEFAULT hashtextextended((gen_random_uuid())::text, (0)::bigint) NOT NULL,
    last_vector bigint DEFAULT 0 NOT NULL,
    entities_seen bigint DEFAULT 0 NOT NULL,
    predicates_seen bigint DEFAULT 0 NOT NULL,
    relationships_seen bigint DEFAULT 0 NOT NULL
);
ALTER TABLE ONLY community_memory.search_state ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.search_state FORCE ROW LEVEL SECURITY;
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
CREATE VIEW community_memory.stated WITH (security_invoker='true') AS
 SELECT scratch.subject_id,
    scratch.object_id,
    scratch.variant,
    scratch.source_id,
    scratch."position",
    scratch.predicate_id,
    scratch.profile_id,
    scratch.same_triple,
    scratch.leads,
    scratch.positive,
    scratch.existing_id,
    scratch.source_ids,
    scratch.value,
    scratch.evidence_digest,
    scratch.evidence,
    scratch.scope,
    scratch.valid_from,
    scratch.valid_to,
    scratch.stated_tier,
    scratch.status,
    scratch.host_id,
    scratch.host_version,
    scratch.host_conflict_key,
    scratch.host_conflict_resolved,
    scratch.host_preferred,
    scratch.undirected,
    scratch.replaces_in,
    scratch.has_past,
    scratch.stated_at,
    scratch.revised_at,
    scratch.hold,
    scratch.retracted_by,
    scratch.given_subject_id
   FROM json_to_recordset(community_memory.scratch_rows('stated'::text)) scratch(subject_id bigint, object_id bigint, variant bigint, source_id bigint, "position" integer, predicate_id integer, profile_id integer, same_triple boolean, leads boolean, positive boolean, existing_id bigint, source_ids bigint[], value text, evidence_digest bigint, evidence text, scope text, valid_from timestamp with time zone, valid_to timestamp with time zone, stated_tier community_memory.tier, status community_memory.relationship_status, host_id text, host_version text, host_conflict_key text COLLATE "C", host_conflict_resolved boolean, host_preferred boolean, undirected boolean, replaces_in text, has_past boolean, stated_at timestamp with time zone, revised_at timestamp with time zone, hold boolean, retracted_by text, given_subject_id bigint);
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
CREATE TABLE community_memory.text_queue (
    team_id integer NOT NULL,
    kind "char" NOT NULL,
    record_id bigint NOT NULL
);
ALTER TABLE ONLY community_memory.text_queue ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.text_queue FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.text_use (
    team_id integer NOT NULL,
    kind "char" NOT NULL,
    record_id bigint NOT NULL,
    vector_id bigint NOT NULL
);
ALTER TABLE ONLY community_memory.text_use ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.text_use FORCE ROW LEVEL SECURITY;
CREATE TABLE community_memory.text_vector (
    team_id integer NOT NULL,
    vector_id bigint NOT NULL,
    digest bigint NOT NULL,
    signs bytea NOT NULL,
    vector bytea NOT NULL
);
ALTER TABLE ONLY community_memory.text_vector ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.text_vector FORCE ROW LEVEL SECURITY;
CREATE VIEW community_memory.touched WITH (security_invoker='true') AS
 SELECT scratch.relationship_id,
    scratch.subject_id,
    scratch.predicate_id,
    scratch.object_id,
    scratch.material
   FROM json_to_recordset(community_memory.scratch_rows('touched'::text)) scratch(relationship_id bigint, subject_id bigint, predicate_id integer, object_id bigint, material boolean);
CREATE TABLE community_memory.write_stamp (
    team_id integer NOT NULL,
    stamp uuid DEFAULT gen_random_uuid() NOT NULL
);
ALTER TABLE ONLY community_memory.write_stamp ALTER COLUMN team_id SET STATISTICS 0;
ALTER TABLE ONLY community_memory.write_stamp FORCE ROW LEVEL SECURITY;
ALTER TABLE ONLY community_memory.incoming ALTER COLUMN variant SET DEFAULT 0;
ALTER TABLE ONLY community_memory.incoming ALTER COLUMN positive SET DEFAULT true;
INSERT INTO community_memory.api_key VALUES
	(1, 1, '\xa5c2710b4d932b0995c92921e102f459dba7093cfaf5e923fcf192e6d9c8b1a4', 'planner', false, false, '2026-12-29 04:14:13.21168+00', '2026-12-29 04:14:13.216982+00');
INSERT INTO community_memory.audit VALUES
	(1, '2026-12-29 04:14:11.861913+00', 'an operator', 'config.set', 'max_community_size=20', 1),
	(1, '2026-12-29 04:14:11.88601+00', 'an operator', 'predicate.set', 'cardinality=one', 1),
	(1, '2026-12-29 04:14:11.908084+00', 'an operator', 'source.set', 'authoritative=True', 1),
	(1, '2026-12-29 04:14:11.914813+00', 'an operator', 'import', '', 1),
	(1, '2026-12-29 04:14:12.749126+00', 'an operator', 'relationship.retract', 'rel_cp9ry7fr_26', 1),
	(1, '2026-12-29 04:14:12.767145+00', 'an operator', 'entity.merge', 'ent_cp9ry7fr_12', 1),
	(1, '2026-12-29 04:14:12.848621+00', 'an operator', 'conflict.decide', 'con_cp9ry7fr_1 rel_cp9ry7fr_23', 1),
	(1, '2026-12-29 04:14:13.100748+00', 'an operator', 'community.label', 'lin_cp9ry7fr_1', 1),
	(1, '2026-12-29 04:14:13.121746+00', 'an operator', 'entity.dismiss', 'ent_cp9ry7fr_2 ent_cp9ry7fr_7', 1),
	(1, '2026-12-29 04:14:13.186477+00', 'an operator', 'relationship.retract', 'rel_cp9ry7fr_33', 1),
	(1, '2026-12-29 04:14:13.186477+00', 'an operator', 'relationship.hold', 'rel_cp9ry7fr_33', 1),
	(1, '2026-12-29 04:14:13.21168+00', 'an operator', 'key.create', 'key_cp9ry7fr_1', 1),
	(1, '2026-12-29 04:14:13.216982+00', 'an operator', 'key.revoke', 'key_cp9ry7fr_1', 1),
	(2, '2026-12-29 04:14:13.225449+00', 'an operator', 'sync', '', 1),
	(3, '2026-12-29 04:14:13.375406+00', 'an operator', 'config.set', 'summary_generator=provider', 1),
	(3, '2026-12-29 04:14:13.386315+00', 'an operator', 'import', '', 1),
	(3, '2026-12-29 04:14:14.574304+00', 'an operator', 'portal.sign_in', '', 1);
INSERT INTO community_memory.change VALUES
	(1, true, 1, '2026-12-29 04:14:11.914813+00', 1, NULL),
	(1, true, 2, '2026-12-29 04:14:11.914813+00', 2, NULL),
	(1, true, 3, '2026-12-29 04:14:11.914813+00', 3, NULL),
	(1, true, 4, '2026-12-29 04:14:11.914813+00', 4, NULL),
	(1, true, 5, '2026-12-29 04:14:11.914813+00', 5, NULL),
	(1, true, 6, '2026-12-29 04:14:11.914813+00', 6, NULL),
	(1, true, 7, '2026-12-29 04:14:11.914813+00', 7, NULL),
	(1, true, 8, '2026-12-29 04:14:11.914813+00', 8, NULL),
	(1, true, 9, '2026-12-29 04:14:11.914813+00', 9, NULL),
	(1, true, 10, '2026-12-29 04:14:11.914813+00', 10, NULL),
	(1, true, 11, '2026-12-29 04:14:11.914813+00', 11, NULL),
	(1, true, 12, '2026-12-29 04:14:11.914813+00', 12, NULL),
	(1, true, 13, '2026-12-29 04:14:11.914813+00', 13, NULL),
	(1, true, 14, '2026-12-29 04:14:11.914813+00', 14, NULL),
	(1, true, 15, '2026-12-29 04:14:11.914813+00', 15, NULL),
	(1, true, 16, '2026-12-29 04:14:11.914813+00', 16, NULL),
	(1, true, 17, '2026-12-29 04:14:11.914813+00', 17, NULL),
	(1, true, 18, '2026-12-29 04:14:11.914813+00', 18, NULL),
	(1, true, 19, '2026-12-29 04:14:11.914813+00', 19, NULL),
	(1, true, 20, '2026-12-29 04:14:11.914813+00', 20, NULL),
	(1, true, 21, '2026-12-29 04:14:11.914813+00', 21, NULL),
	(1, true, 22, '2026-12-29 04:14:12.604435+00', 22, NULL),
	(1, true, 23, '2026-12-29 04:14:12.604435+00', 23, NULL),
	(1, true, 24, '2026-12-29 04:14:12.604435+00', 24, NULL),
	(1, true, 25, '2026-12-29 04:14:12.604435+00', 25, NULL),
	(1, true, 26, '2026-12-29 04:14:12.604435+00', 26, NULL),
	(1, true, 27, '2026-12-29 04:14:12.604435+00', 27, NULL),
	(1, false, 28, '2026-12-29 04:14:12.688092+00', 24, NULL),
	(1, true, 29, '2026-12-29 04:14:12.688092+00', 30, NULL),
	(1, false, 30, '2026-12-29 04:14:12.749126+00', 26, NULL),
	(1, false, 31, '2026-12-29 04:14:12.767145+00', NULL, 15),
	(1, false, 32, '2026-12-29 04:14:12.767145+00', NULL, 12),
	(1, false, 33, '2026-12-29 04:14:12.848621+00', 23, NULL),
	(1, true, 34, '2026-12-29 04:14:13.128341+00', 32, NULL),
	(1, true, 35, '2026-12-29 04:14:13.128341+00', 33, NULL),
	(1, false, 36, '2026-12-29 04:14:13.186477+00', 33, NULL),
	(2, true, 1, '2026-12-29 04:14:13.225449+00', 1, NULL),
	(3, true, 1, '2026-12-29 04:14:13.386315+00', 1, NULL),
	(3, true, 2, '2026-12-29 04:14:13.386315+00', 2, NULL),
	(3, true, 3, '2026-12-29 04:14:13.386315+00', 3, NULL),
	(3, true, 4, '2026-12-29 04:14:13.386315+00', 4, NULL),
	(3, true, 5, '2026-12-29 04:14:13.386315+00', 5, NULL),
	(3, true, 6, '2026-12-29 04:14:13.386315+00', 6, NULL),
	(3, true, 7, '2026-12-29 04:14:13.386315+00', 7, NULL),
	(3, true, 8, '2026-12-29 04:14:13.386315+00', 8, NULL),
	(3, true, 9, '2026-12-29 04:14:13.386315+00', 9, NULL),
	(3, true, 10, '2026-12-29 04:14:13.386315+00', 10, NULL);
INSERT INTO community_memory.community VALUES
	(1, 1, 1, NULL, 1, 1, 0, 0, 5, true, false, 2, 5, 10, 10, 21, 2427495683776779283, NULL),
	(1, 2, 1, NULL, 2, 1, 0, 0, 5, true, false, 7, 5, 10, 10, 21, -4234009680540906481, NULL),
	(1, 3, -2, -1, 3, 2, 0, 0, 5, true, false, 2, 5, 10, 10, 21, 2427495683776779283, NULL),
	(1, 4, -2, -1, 4, 2, 0, 0, 5, true, false, 7, 5, 10, 10, 21, -4234009680540906481, NULL),
	(1, 5, -2, -1, 5, 2, 0, 0, 3, true, false, 12, 2, 2, 2, 4, 7245541149803786215, NULL),
	(1, 6, 3, NULL, 6, 3, 0, 0, 3, true, false, 12, 2, 2, 2, 4, 7245541149803786215, NULL),
	(2, 1, 1, NULL, 1, 1, 0, 0, 2, true, false, 2, 1, 1, 1, 2, 7545309475141472211, NULL),
	(3, 1, 1, NULL, 1, 1, 0, 0, 5, true, false, 1, 4, 10, 10, 20, -3592624651674408194, NULL);
INSERT INTO community_memory.community_label VALUES
	(1, 1, 'The first group');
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
	(1, 1, 1, NULL, 'A0, A2 and A3 — works with', 'Connects A0, A2, A3, A4 and A1. A0 works with A1, A2 and 2 others. A1 works with A4, as do A0 and 2 others. A1 works with A3, as do A0 and A2.', '{"kind": "deterministic", "version": 2}', '[2, [[], [1, 3, 4], 2, 0, []], null]', NULL, NULL, NULL),
	(1, 2, 1, NULL, 'B0, B2 and B3 — works with', 'Connects B0, B2, B3, B4 and B1. B0 works with B1, B2 and 2 others. B1 works with B4, as do B0 and 2 others. B1 works with B3, as do B0 and B2.', '{"kind": "deterministic", "version": 2}', '[2, [[], [6, 8, 9], 2, 0, []], null]', NULL, NULL, NULL),
	(1, 3, -2, -1, 'A0, A2 and A3 — works with', 'Connects A0, A2, A3, A4 and A1. A0 works with A1, A2 and 2 others. A1 works with A4, as do A0 and 2 others. A1 works with A3, as do A0 and A2.', '{"kind": "deterministic", "version": 2}', '[2, [[], [1, 3, 4], 2, 0, []], null]', NULL, NULL, NULL),
	(1, 4, -2, -1, 'B0, B2 and B3 — works with', 'Connects B0, B2, B3, B4 and B1. B0 works with B1, B2 and 2 others. B1 works with B4, as do B0 and 2 others. B1 works with B3, as do B0 and B2.', '{"kind": "deterministic", "version": 2}', '[2, [[], [6, 8, 9], 2, 0, []], null]', NULL, NULL, NULL),
	(1, 5, -2, -1, 'Ledger, Payments and 東京 DB', 'Connects Payments (team); Ledger and 東京 DB. Ledger is owned by Payments. Ledger uses 東京 DB.', '{"kind": "deterministic", "version": 2}', '[2, [[], [12, 18, 11], 0, 0, []], null]', NULL, NULL, NULL),
	(1, 6, 3, NULL, 'Ledger, Payments and 東京 DB', 'Connects Payments (team); Ledger and 東京 DB. Ledger is owned by Payments. Ledger uses 東京 DB.', '{"kind": "deterministic", "version": 2}', '[2, [[], [12, 18, 11], 0, 0, []], null]', NULL, NULL, NULL),
	(2, 1, 1, NULL, 'Bank and Shop', 'Connects Bank and Shop. Shop calls Bank.', '{"kind": "deterministic", "version": 2}', '[2, [[], [2, 1], 0, 0, []], null]', NULL, NULL, NULL),
	(3, 1, 1, NULL, 'Around C0', 'The model on C0 and C1 and C2.', '{"kind": "provider", "model": "tiny-1", "version": 1, "contract_hash": "50e35afe4be87e1463c9bab23ea631c507fc3e6f2af1fbb68c9f19a7733a1161", "prompt_revision": 1}', '[2, [[], [1, 2, 3], 1, 0, []], null]', NULL, NULL, NULL);
INSERT INTO community_memory.conflict VALUES
	(1, 1, 2334281828535398608, 23, 'operator', '2026-12-29 04:14:12.604435+00');
INSERT INTO community_memory.dismissal VALUES
	(1, 2, 7);
INSERT INTO community_memory.due VALUES
	(1, '2026-12-29 04:14:11.845427+00', '-infinity', NULL),
	(2, '2026-12-29 04:14:13.220992+00', '-infinity', NULL),
	(3, '2026-12-29 04:14:13.369967+00', '-infinity', NULL);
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
	(1, 19, NULL, NULL, 'Notes', 'notes', NULL),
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
	(1, 'run_bucket', '1', 1),
	(1, 'modes', 'full', 2),
	(1, 'phase_count', 'count', 3),
	(1, 'phase_count', 'stage', 3),
	(1, 'phase_seconds', 'stage', 0.039),
	(1, 'outcomes', 'completed', 3),
	(1, 'phase_count', 'cluster', 3),
	(1, 'phase_seconds', 'summarise', 0.055),
	(1, 'phase_seconds', 'cluster', 0.31600000000000006),
	(1, 'phase_count', 'summarise', 3),
	(1, 'phase_count', 'publish', 3),
	(1, 'phase_seconds', 'count', 0.018),
	(1, 'run_bucket', '0', 2),
	(1, 'modes', 'refresh', 1),
	(1, 'phase_seconds', 'publish', 0.014000000000000002),
	(1, 'phase_seconds', 'stream', 0.031),
	(1, 'run_seconds', '', 0.513509),
	(1, 'phase_count', 'stream', 3),
	(1, 'last', 'estimated_mb', 40),
	(1, 'last', 'observed_mb', 28.3),
	(1, 'last', 'run', 3),
	(2, 'phase_count', 'count', 1),
	(2, 'modes', 'full', 1),
	(2, 'phase_count', 'stage', 1),
	(2, 'phase_seconds', 'stage', 0.011),
	(2, 'outcomes', 'completed', 1),
	(2, 'phase_count', 'cluster', 1),
	(2, 'phase_seconds', 'summarise', 0.016),
	(2, 'phase_seconds', 'cluster', 0.019),
	(2, 'phase_count', 'summarise', 1),
	(2, 'phase_count', 'publish', 1),
	(2, 'phase_seconds', 'count', 0.004),
	(2, 'run_bucket', '0', 1),
	(2, 'phase_seconds', 'publish', 0.006),
	(2, 'phase_seconds', 'stream', 0.007),
	(2, 'run_seconds', '', 0.075403),
	(2, 'phase_count', 'stream', 1),
	(2, 'last', 'estimated_mb', 40),
	(2, 'last', 'observed_mb', 28.5),
	(2, 'last', 'run', 1),
	(3, 'phase_count', 'count', 1),
	(3, 'modes', 'full', 1),
	(3, 'phase_count', 'stage', 1),
	(3, 'phase_seconds', 'stage', 0.011),
	(3, 'outcomes', 'completed', 1),
	(3, 'phase_count', 'cluster', 1),
	(3, 'phase_seconds', 'summarise', 0.245),
	(3, 'run_bucket', '1', 1),
	(3, 'phase_seconds', 'cluster', 0.02),
	(3, 'phase_count', 'summarise', 1),
	(3, 'phase_count', 'publish', 1),
	(3, 'phase_seconds', 'count', 0.005),
	(3, 'phase_seconds', 'publish', 0.006),
	(3, 'phase_seconds', 'stream', 0.008),
	(3, 'run_seconds', '', 0.308386),
	(3, 'phase_count', 'stream', 1),
	(3, 'last', 'estimated_mb', 40),
	(3, 'last', 'observed_mb', 28.5),
	(3, 'last', 'run', 1);
INSERT INTO community_memory.migration VALUES
	(1, '2026-12-29 04:14:11.705825+00', false),
	(2, '2026-12-29 04:14:11.705825+00', false),
	(3, '2026-12-29 04:14:11.705825+00', false),
	(4, '2026-12-29 04:14:11.705825+00', false),
	(5, '2026-12-29 04:14:11.705825+00', false),
	(6, '2026-12-29 04:14:11.705825+00', false),
	(7, '2026-12-29 04:14:11.705825+00', false),
	(8, '2026-12-29 04:14:11.705825+00', false),
	(9, '2026-12-29 04:14:11.705825+00', false),
	(10, '2026-12-29 04:14:11.705825+00', false),
	(11, '2026-12-29 04:14:11.705825+00', false),
	(12, '2026-12-29 04:14:11.705825+00', false),
	(13, '2026-12-29 04:14:11.705825+00', false),
	(14, '2026-12-29 04:14:11.705825+00', false),
	(15, '2026-12-29 04:14:11.705825+00', false),
	(16, '2026-12-29 04:14:11.705825+00', false),
	(17, '2026-12-29 04:14:11.705825+00', false),
	(18, '2026-12-29 04:14:11.705825+00', false),
	(19, '2026-12-29 04:14:11.705825+00', false),
	(20, '2026-12-29 04:14:11.705825+00', false),
	(21, '2026-12-29 04:14:11.705825+00', false),
	(22, '2026-12-29 04:14:11.705825+00', false),
	(23, '2026-12-29 04:14:11.705825+00', true),
	(24, '2026-12-29 04:14:11.705825+00', false);
INSERT INTO community_memory.mirror VALUES
	(2, '2026-12-29 04:14:13.225449+00', '\xe86cf29abdf373e31af0eb3d03582197', 1, NULL);
INSERT INTO community_memory.predicate VALUES
	(1, 1, 'owned by', 'owned by', true),
	(1, 2, 'works with', 'works with', false),
	(1, 3, 'calls', 'calls', false),
	(1, 4, 'port', 'port', false),
	(1, 5, 'uses', 'uses', false),
	(1, 6, 'may use', 'may use', false),
	(1, 7, 'note', 'note', false),
	(1, 8, 'pairs with', 'pairs with', false),
	(2, 1, 'calls', 'calls', false),
	(3, 1, 'works with', 'works with', false);
INSERT INTO community_memory.profile VALUES
	(1, 1, 'default'),
	(1, 2, 'planner'),
	(2, 1, 'host'),
	(3, 1, 'default');
INSERT INTO community_memory.provider_reply VALUES
	(3, '2f3e633dd007d6007074e9e3fbe7c5a734f4db04f0ccdad5c631442a4b0903cb', 1, '{1,2,3,4,5}', '{1,2,3,4,5,6,7,8,9,10}', 'Around C0', 'The model on C0 and C1 and C2.', NULL, 0, NULL, '2026-12-29 04:14:14.525436+00');
INSERT INTO community_memory.relationship VALUES
	(1, 1, 1, 1, 2, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 2, 1, 3, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 3, 1, 4, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 4, 1, 5, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 5, 2, 3, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 6, 2, 4, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 7, 2, 5, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 8, 2, 7, 0, 4, 3, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 9, 3, 4, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 10, 3, 5, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 11, 4, 5, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 12, 6, 7, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 13, 6, 8, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 14, 6, 9, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 15, 6, 10, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 16, 7, 8, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 17, 7, 9, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 18, 7, 10, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 19, 8, 9, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 20, 8, 10, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 1, 21, 9, 10, 0, 4, 2, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:11.923628+00', NULL, NULL, NULL, '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 2, 25, 12, 11, 0, 5, 5, 1, 'active', 'fact', NULL, 'remembered', true, NULL, NULL, '2026-12-29 04:14:12.611284+00', NULL, NULL, NULL, '{1}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 2, 27, 12, 14, 5792444330615274886, 5, 5, 1, 'active', 'validated_claim', NULL, 'remembered', false, NULL, NULL, '2026-12-29 04:14:12.611284+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 2, 28, 12, 13, 0, 5, 6, 1, 'active', 'hypothesis', 'hypothesis', 'remembered', true, NULL, NULL, '2026-12-29 04:14:12.611284+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 2, 22, 12, 17, 0, 5, 1, 1, 'active', 'validated_claim', NULL, 'remembered', true, NULL, NULL, '2026-12-29 04:14:12.611284+00', NULL, 1, '{(,)}', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 2, 30, 12, -8955055082518424344, 0, 6, 4, 1, 'active', 'validated_claim', NULL, 'remembered', true, NULL, NULL, '2026-12-29 04:14:12.694147+00', NULL, NULL, NULL, '{}', NULL, '443', NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(1, 2, 24, 12, -7934348839585312306, 4289133318259515139, 6, 4, 2, 'superseded', 'validated_claim', NULL, 'remembered', true, NULL, '2020-01-01 00:00:00+00', '2026-12-29 04:14:12.611284+00', 30, NULL, NULL, '{}', 'staging', '80', NULL, NULL, NULL, NULL, NULL, '2026-12-29 04:14:12.694147+00', false, false, NULL),
	(1, 2, 26, 12, 13, 0, 7, 5, 2, 'retracted', 'validated_claim', NULL, 'remembered', true, NULL, NULL, '2026-12-29 04:14:12.611284+00', NULL, NULL, NULL, '{3}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-29 04:14:12.75132+00', false, false, 'operator'),
	(1, 2, 31, 12, 16, 0, 8, 5, 1, 'active', 'candidate', 'candidate', 'remembered', true, NULL, NULL, '2026-12-29 04:14:12.611284+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-29 04:14:12.768552+00', false, false, NULL),
	(1, 2, 29, 15, 16, 0, 8, 5, 2, 'superseded', 'candidate', 'candidate', 'remembered', true, NULL, NULL, '2026-12-29 04:14:12.611284+00', 31, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-29 04:14:12.768552+00', false, false, NULL),
	(1, 2, 23, 12, 18, 0, 9, 1, 2, 'active', 'validated_claim', NULL, 'remembered', true, NULL, NULL, '2026-12-29 04:14:12.611284+00', NULL, 1, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-29 04:14:12.850559+00', false, false, NULL),
	(1, 1, 32, 2, 3, -1, 10, 8, 1, 'active', 'validated_claim', NULL, 'remembered', true, NULL, NULL, '2026-12-29 04:14:13.132853+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, NULL),
	(1, 1, 33, 19, -5587088984663315131, 0, 11, 7, 2, 'retracted', 'validated_claim', NULL, 'remembered', true, NULL, NULL, '2026-12-29 04:14:13.132853+00', NULL, NULL, NULL, '{}', NULL, 'Pin the compiler', NULL, NULL, NULL, NULL, NULL, '2026-12-29 04:14:13.188275+00', false, true, 'operator'),
	(2, 1, 1, 1, 2, 0, 1, 1, 1, 'active', 'fact', 'fact', 'mirrored', true, NULL, NULL, '2026-12-29 04:14:13.234677+00', NULL, NULL, NULL, '{}', NULL, NULL, '1', '7', NULL, NULL, NULL, NULL, false, false, NULL),
	(3, 1, 1, 1, 2, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:13.39428+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(3, 1, 2, 1, 3, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:13.39428+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(3, 1, 3, 1, 4, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:13.39428+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(3, 1, 4, 1, 5, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:13.39428+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(3, 1, 5, 2, 3, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:13.39428+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(3, 1, 6, 2, 4, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:13.39428+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(3, 1, 7, 2, 5, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:13.39428+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(3, 1, 8, 3, 4, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:13.39428+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(3, 1, 9, 3, 5, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:13.39428+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(3, 1, 10, 4, 5, 0, 2, 1, 1, 'active', 'validated_claim', NULL, 'imported', true, NULL, NULL, '2026-12-29 04:14:13.39428+00', NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, NULL);
INSERT INTO community_memory.request VALUES
	(1, '\x500e5d91fb9169073624af99c9d053f6', '\xabafcbfa1140dff3eb0446270dd5a7c0', '2026-12-29 04:14:13.184437+00', '{33,32}', '[[{"relationship_id":"rel_cp9ry7fr_33","version":1,"subject":{"entity_id":"ent_cp9ry7fr_19","key":null,"name":"Notes","type":null},"predicate":"note","object":null,"value":"Pin the compiler","tier":"validated_claim","status":"active","polarity":"positive","scope":null,"valid_from":null,"valid_to":null,"sources":["unattributed"],"owner_profile_id":"default","host_id":null,"host_version":null,"stated_at":"2026-12-29T04:14:13.132853Z","changed_at":"2026-12-29T04:14:13.132853Z","undirected":false,"hold":false},{"relationship_id":"rel_cp9ry7fr_32","version":1,"subject":{"entity_id":"ent_cp9ry7fr_2","key":null,"name":"A1","type":null},"predicate":"pairs with","object":{"entity_id":"ent_cp9ry7fr_3","key":null,"name":"A2","type":null},"value":null,"tier":"validated_claim","status":"active","polarity":"positive","scope":null,"valid_from":null,"valid_to":null,"sources":["unattributed"],"owner_profile_id":"default","host_id":null,"host_version":null,"stated_at":"2026-12-29T04:14:13.132853Z","changed_at":"2026-12-29T04:14:13.132853Z","undirected":true,"hold":false}],[]]', false);
INSERT INTO community_memory.run VALUES
	(1, 1, 'd1da9e11-8702-41ea-92f6-5e7d65dfb34f', 'publish', DEFAULT, 'completed', 'This is the team''s first result.', 'full', NULL, 1, 21, '2026-12-29 04:14:12.225274+00', NULL, '{"name": "hierarchical-leiden", "seed": 0, "effort": {"top": {"cycles": 2, "trials": 3, "iterations": 3}, "split": {"cycles": 1, "trials": 1, "iterations": 1}, "mending_sweeps": 16, "turns_in_sweep": 8, "gathering_sweeps": 3, "large_graph_edges": 200000, "regathering_sweeps": 2}, "weight": "distinct sources, up to max_edge_weight", "library": "graspologic-native 1.3.1", "seeding": "every Leiden call starts from the seed", "version": "2", "directed": false, "objective": "modularity", "node_order": "folded name, then key", "randomness": 0.001, "resolution": 1.0, "member_order": "falling weighted degree, then node order", "max_memory_mb": 4096, "community_order": "level, falling size, then first member", "max_edge_weight": 3, "timeout_seconds": 900, "max_community_size": 20, "min_community_size": 2}', '865bcc2f890698c919d6e9969193146bad55dd667cc371a7a78f9c069f9608bb', 10, 21, 21, 2, 0.4523809523809524, 0, 0, 0, 0.4523809523809524, 0, 2, '{"edges": 21, "nodes": 10, "inputs": 21, "max_edges": 10000000, "max_nodes": 2000000, "memory_mb": 40.0, "max_memory_mb": 4096, "timeout_seconds": 900, "stream_timeout_seconds": 300}', 28.3, '{"count": 0.006, "stage": 0.014, "stream": 0.01, "cluster": 0.278, "publish": 0.005, "summarise": 0.018}', '{"calls": 0, "cached": 0, "tokens": 0, "pending": 0, "stopped": null, "written": 0, "failures": {}, "generator": {"kind": "deterministic", "version": 2}, "resume_after_seconds": 0, "deterministic_version": 2}', true, false, '2026-12-29 04:14:12.203791+00', '2026-12-29 04:14:12.552634+00', false, false),
	(1, 2, 'af947f53-cfbd-4ee0-997e-dd45ebf35a9d', 'valid_at', DEFAULT, 'completed', 'An analysis of another time builds on no other run.', 'full', NULL, 1, 33, '2019-01-01 00:00:00+00', NULL, '{"name": "hierarchical-leiden", "seed": 0, "effort": {"top": {"cycles": 2, "trials": 3, "iterations": 3}, "split": {"cycles": 1, "trials": 1, "iterations": 1}, "mending_sweeps": 16, "turns_in_sweep": 8, "gathering_sweeps": 3, "large_graph_edges": 200000, "regathering_sweeps": 2}, "weight": "distinct sources, up to max_edge_weight", "library": "graspologic-native 1.3.1", "seeding": "every Leiden call starts from the seed", "version": "2", "directed": false, "objective": "modularity", "node_order": "folded name, then key", "randomness": 0.001, "resolution": 1.0, "member_order": "falling weighted degree, then node order", "max_memory_mb": 4096, "community_order": "level, falling size, then first member", "max_edge_weight": 3, "timeout_seconds": 900, "max_community_size": 20, "min_community_size": 2}', '865bcc2f890698c919d6e9969193146bad55dd667cc371a7a78f9c069f9608bb', 13, 23, 23, 3, 0.5321361058601134, 0, 0, 0, 0.5321361058601134, 0, 5, '{"edges": 23, "nodes": 13, "inputs": 23, "max_edges": 10000000, "max_nodes": 2000000, "memory_mb": 40.0, "max_memory_mb": 4096, "timeout_seconds": 900, "stream_timeout_seconds": 300}', 28.5, '{"count": 0.005, "stage": 0.013, "stream": 0.007, "cluster": 0.019, "publish": 0.004, "summarise": 0.014}', NULL, true, false, '2026-12-29 04:14:12.882845+00', '2026-12-29 04:14:12.955231+00', false, false),
	(1, 3, '8b95f4e1-d349-4484-8b8d-903b440b5147', 'publish', DEFAULT, 'completed', 'Few enough changes to build on the last run.', 'refresh', 1, 1, 33, '2026-12-29 04:14:12.986953+00', NULL, '{"name": "hierarchical-leiden", "seed": 0, "effort": {"top": {"cycles": 2, "trials": 3, "iterations": 3}, "split": {"cycles": 1, "trials": 1, "iterations": 1}, "mending_sweeps": 16, "turns_in_sweep": 8, "gathering_sweeps": 3, "large_graph_edges": 200000, "regathering_sweeps": 2}, "weight": "distinct sources, up to max_edge_weight", "library": "graspologic-native 1.3.1", "seeding": "every Leiden call starts from the seed", "version": "2", "directed": false, "objective": "modularity", "node_order": "folded name, then key", "randomness": 0.001, "resolution": 1.0, "member_order": "falling weighted degree, then node order", "max_memory_mb": 4096, "community_order": "level, falling size, then first member", "max_edge_weight": 3, "timeout_seconds": 900, "max_community_size": 20, "min_community_size": 2}', '865bcc2f890698c919d6e9969193146bad55dd667cc371a7a78f9c069f9608bb', 13, 23, 23, 3, 0.5321361058601134, 0, 0, 0, 0.4523809523809524, 5, 6, '{"edges": 23, "nodes": 13, "inputs": 23, "max_edges": 10000000, "max_nodes": 2000000, "memory_mb": 40.0, "max_memory_mb": 4096, "timeout_seconds": 900, "stream_timeout_seconds": 300}', 28.3, '{"count": 0.007, "stage": 0.012, "stream": 0.014, "cluster": 0.019, "publish": 0.005, "summarise": 0.023}', '{"calls": 0, "cached": 0, "tokens": 0, "pending": 0, "stopped": null, "written": 0, "failures": {}, "generator": {"kind": "deterministic", "version": 2}, "resume_after_seconds": 0, "deterministic_version": 2}', true, false, '2026-12-29 04:14:12.974807+00', '2026-12-29 04:14:13.067087+00', false, false),
	(2, 1, '54816d15-393b-4205-a289-3a092f54ec8a', 'publish', DEFAULT, 'completed', 'This is the team''s first result.', 'full', NULL, 1, 1, '2026-12-29 04:14:13.291757+00', NULL, '{"name": "hierarchical-leiden", "seed": 0, "effort": {"top": {"cycles": 2, "trials": 3, "iterations": 3}, "split": {"cycles": 1, "trials": 1, "iterations": 1}, "mending_sweeps": 16, "turns_in_sweep": 8, "gathering_sweeps": 3, "large_graph_edges": 200000, "regathering_sweeps": 2}, "weight": "distinct sources, up to max_edge_weight", "library": "graspologic-native 1.3.1", "seeding": "every Leiden call starts from the seed", "version": "2", "directed": false, "objective": "modularity", "node_order": "folded name, then key", "randomness": 0.001, "resolution": 1.0, "member_order": "falling weighted degree, then node order", "max_memory_mb": 4096, "community_order": "level, falling size, then first member", "max_edge_weight": 3, "timeout_seconds": 900, "max_community_size": 50, "min_community_size": 2}', 'a30195cc61ed060961733ae4cbe5e979be2b10b73690c22aa0936b4a717a1060', 2, 1, 1, 1, 0, 0, 0, 0, 0, 0, 1, '{"edges": 1, "nodes": 2, "inputs": 1, "max_edges": 10000000, "max_nodes": 2000000, "memory_mb": 40.0, "max_memory_mb": 4096, "timeout_seconds": 900, "stream_timeout_seconds": 300}', 28.5, '{"count": 0.004, "stage": 0.011, "stream": 0.007, "cluster": 0.019, "publish": 0.006, "summarise": 0.016}', '{"calls": 0, "cached": 0, "tokens": 0, "pending": 0, "stopped": null, "written": 0, "failures": {}, "generator": {"kind": "deterministic", "version": 2}, "resume_after_seconds": 0, "deterministic_version": 2}', true, false, '2026-12-29 04:14:13.27817+00', '2026-12-29 04:14:13.353573+00', false, false),
	(3, 1, '40ba6374-8f13-4cc6-80b1-55a8ca7f3d93', 'publish', DEFAULT, 'completed', 'This is the team''s first result.', 'full', NULL, 1, 10, '2026-12-29 04:14:14.256805+00', NULL, '{"name": "hierarchical-leiden", "seed": 0, "effort": {"top": {"cycles": 2, "trials": 3, "iterations": 3}, "split": {"cycles": 1, "trials": 1, "iterations": 1}, "mending_sweeps": 16, "turns_in_sweep": 8, "gathering_sweeps": 3, "large_graph_edges": 200000, "regathering_sweeps": 2}, "weight": "distinct sources, up to max_edge_weight", "library": "graspologic-native 1.3.1", "seeding": "every Leiden call starts from the seed", "version": "2", "directed": false, "objective": "modularity", "node_order": "folded name, then key", "randomness": 0.001, "resolution": 1.0, "member_order": "falling weighted degree, then node order", "max_memory_mb": 4096, "community_order": "level, falling size, then first member", "max_edge_weight": 3, "timeout_seconds": 900, "max_community_size": 50, "min_community_size": 2}', 'a30195cc61ed060961733ae4cbe5e979be2b10b73690c22aa0936b4a717a1060', 5, 10, 10, 1, 0, 0, 0, 0, 0, 0, 1, '{"edges": 10, "nodes": 5, "inputs": 10, "max_edges": 10000000, "max_nodes": 2000000, "memory_mb": 40.0, "max_memory_mb": 4096, "timeout_seconds": 900, "stream_timeout_seconds": 300}', 28.5, '{"count": 0.005, "stage": 0.011, "stream": 0.008, "cluster": 0.02, "publish": 0.006, "summarise": 0.245}', '{"calls": 1, "cached": 0, "tokens": 100, "pending": 0, "stopped": null, "written": 1, "failures": {}, "generator": {"kind": "provider", "model": "tiny-1", "version": 1, "contract_hash": "50e35afe4be87e1463c9bab23ea631c507fc3e6f2af1fbb68c9f19a7733a1161", "prompt_revision": 1}, "resume_after_seconds": 0, "deterministic_version": 2}', true, false, '2026-12-29 04:14:14.241132+00', '2026-12-29 04:14:14.549518+00', false, false);
INSERT INTO community_memory.run_omission VALUES
	(1, 1, 22, -2, -1, true),
	(1, 1, 22, 3, NULL, true);
INSERT INTO community_memory.search_state VALUES
	(1, 2, true, '2026-12-29 04:14:11.88601+00', NULL, 8953735568735176329, 0, 0, 0, 0),
	(2, 2, true, '2026-12-29 04:14:13.225449+00', NULL, -2396184657742113145, 0, 0, 0, 0),
	(3, 2, true, '2026-12-29 04:14:13.386315+00', NULL, -1179766845044684232, 0, 0, 0, 0);
INSERT INTO community_memory.sign_in VALUES
	(3, '\x20ed691656543cb68081c76b0eae5d4d1d01b8291be8a3c88f36233b89f78b79', 'session', NULL, '2026-12-29 16:14:14.574304+00');
INSERT INTO community_memory.source VALUES
	(1, 1, 'registry', 'registry', true),
	(1, 2, 'wiki', 'wiki', false),
	(1, 3, 'chat', 'chat', false);
INSERT INTO community_memory.team VALUES
	(1, 'Équipe', 'cp9ry7fr', '{"max_community_size": 20}', 36, 3, false, 19, 33, 3, 1, 11, '2026-12-29 04:14:11.845427+00'),
	(2, 'mirror', 'mb8jrs44', '{}', 1, 1, false, 2, 1, 0, 0, 1, '2026-12-29 04:14:13.220992+00'),
	(3, 'described', 'rsqsjg3x', '{"summary_generator": "provider"}', 10, 1, false, 5, 10, 0, 0, 2, '2026-12-29 04:14:13.369967+00');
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
	(1, 'r', 25, 2, 'doe'),
	(1, 'r', 25, 2, 'it'),
	(1, 'r', 24, 1, '80'),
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
	(1, 'r', 33, 2, 'compil'),
	(1, 'r', 33, 2, 'pin'),
	(1, 'e', 19, 1, 'note'),
	(1, 'p', 7, 1, 'note'),
	(1, 'p', 8, 1, 'pair'),
	(2, 'e', 2, 1, 'bank'),
	(2, 'e', 1, 1, 'shop'),
	(2, 'p', 1, 1, 'call'),
	(3, 'e', 1, 1, 'c0'),
	(3, 'e', 2, 1, 'c1'),
	(3, 'e', 3, 1, 'c2'),
	(3, 'e', 4, 1, 'c3'),
	(3, 'e', 5, 1, 'c4'),
	(3, 'p', 1, 1, 'work');
INSERT INTO community_memory.write_stamp VALUES
	(1, 'f5a0011c-6cc1-4755-9e62-a9593bce362b'),
	(2, '11ab5f41-1323-4967-ad52-65bc2ddc1bf3'),
	(3, 'a230bafe-5d23-4011-96d0-4ffc7252c7a2');
SELECT pg_catalog.setval('community_memory.erasure', 1, true);
SELECT pg_catalog.setval('community_memory.team_team_id_seq', 3, true);
ALTER TABLE ONLY community_memory.api_key
    ADD CONSTRAINT api_key_pkey PRIMARY KEY (team_id, key_id);
ALTER TABLE ONLY community_memory.api_key
    ADD CONSTRAINT api_key_team_id_digest_key UNIQUE (team_id, digest);
ALTER TABLE ONLY community_memory.ceiling
    ADD CONSTRAINT ceiling_pkey PRIMARY KEY (team_id, setting);
ALTER TABLE ONLY community_memory.change
    ADD CONSTRAINT change_pkey PRIMARY KEY (team_id, sequence);
ALTER TABLE ONLY community_memory.community_label
    ADD CONSTRAINT community_label_pkey PRIMARY KEY (team_id, lineage_id);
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
ALTER TABLE ONLY community_memory.dismissal
    ADD CONSTRAINT dismissal_pkey PRIMARY KEY (team_id, a_entity_id, b_entity_id);
ALTER TABLE ONLY community_memory.draft_team
    ADD CONSTRAINT draft_team_pkey PRIMARY KEY (team_id);
ALTER TABLE ONLY community_memory.due
    ADD CONSTRAINT due_pkey PRIMARY KEY (team_id);
ALTER TABLE ONLY community_memory.entity
    ADD CONSTRAINT entity_pkey PRIMARY KEY (team_id, entity_id);
ALTER TABLE ONLY community_memory.evidence
    ADD CONSTRAINT evidence_pkey PRIMARY KEY (team_id, relationship_id, digest);
ALTER TABLE ONLY community_memory.import_job
    ADD CONSTRAINT import_job_pkey PRIMARY KEY (team_id, import_id);
ALTER TABLE ONLY community_memory.import_piece
    ADD CONSTRAINT import_piece_pkey PRIMARY KEY (team_id, import_id, file, piece);
ALTER TABLE ONLY community_memory.import_queue
    ADD CONSTRAINT import_queue_pkey PRIMARY KEY (team_id, import_id);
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
ALTER TABLE ONLY community_memory.request
    ADD CONSTRAINT request_pkey PRIMARY KEY (team_id, id_digest);
ALTER TABLE ONLY community_memory.run_omission
    ADD CONSTRAINT run_omission_pkey PRIMARY KEY (team_id, relationship_id, born);
ALTER TABLE ONLY community_memory.run
    ADD CONSTRAINT run_pkey PRIMARY KEY (team_id, run_id);
ALTER TABLE ONLY community_memory.run
    ADD CONSTRAINT run_team_id_window_key_key UNIQUE (team_id, window_key);
ALTER TABLE ONLY community_memory.search_state
    ADD CONSTRAINT search_state_pkey PRIMARY KEY (team_id);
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
ALTER TABLE ONLY community_memory.text_queue
    ADD CONSTRAINT text_queue_pkey PRIMARY KEY (team_id, kind, record_id);
ALTER TABLE ONLY community_memory.text_use
    ADD CONSTRAINT text_use_pkey PRIMARY KEY (team_id, kind, record_id, vector_id);
ALTER TABLE ONLY community_memory.text_vector
    ADD CONSTRAINT text_vector_pkey PRIMARY KEY (team_id, vector_id);
ALTER TABLE ONLY community_memory.text_vector
    ADD CONSTRAINT text_vector_team_id_digest_key UNIQUE (team_id, digest);
ALTER TABLE ONLY community_memory.write_stamp
    ADD CONSTRAINT write_stamp_pkey PRIMARY KEY (team_id);
CREATE INDEX audit_by_age ON community_memory.audit USING btree (at);
CREATE INDEX audit_by_team ON community_memory.audit USING btree (team_id, at);
CREATE INDEX audit_deleted_teams ON community_memory.audit USING btree (target) WHERE (action = 'team.delete'::text);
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
CREATE INDEX community_summary_quoting ON community_memory.community_summary USING btree (team_id, lineage_id) WHERE (quoted_ids IS NOT NULL);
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
CREATE INDEX import_queue_by_due ON community_memory.import_queue USING btree (due_at);
CREATE INDEX import_queue_waiting ON community_memory.import_queue USING btree (team_id, queued_at) WHERE (NOT ended);
CREATE INDEX predicate_single_valued ON community_memory.predicate USING btree (team_id) WHERE single_valued;
CREATE INDEX provider_reply_by_anchor ON community_memory.provider_reply USING btree (team_id, anchor_entity_id);
CREATE INDEX relationship_by_author ON community_memory.relationship USING btree (team_id, profile_id, (source_ids[1])) WHERE (profile_id > 0);
CREATE INDEX relationship_by_change ON community_memory.relationship USING btree (team_id, community_memory.last_change(stated_at, revised_at), relationship_id) WHERE (version > 0);
CREATE INDEX relationship_by_conflict ON community_memory.relationship USING btree (team_id, conflict_id) WHERE (conflict_id IS NOT NULL);
CREATE INDEX relationship_by_end ON community_memory.relationship USING btree (team_id, valid_to) WHERE (valid_to IS NOT NULL);
CREATE INDEX relationship_by_host_conflict ON community_memory.relationship USING btree (team_id, host_conflict_key) WHERE (host_conflict_key IS NOT NULL);
CREATE INDEX relationship_by_object ON community_memory.relationship USING btree (team_id, object_id, predicate_id) WHERE (object_id > 0);
CREATE INDEX relationship_by_predicate ON community_memory.relationship USING btree (team_id, predicate_id) WHERE (predicate_id > 0);
CREATE INDEX relationship_by_scope ON community_memory.relationship USING btree (team_id, scope COLLATE "C") WHERE (scope IS NOT NULL);
CREATE INDEX relationship_by_start ON community_memory.relationship USING btree (team_id, valid_from) WHERE (valid_from IS NOT NULL);
CREATE INDEX relationship_by_successor ON community_memory.relationship USING btree (team_id, superseded_by) WHERE (superseded_by IS NOT NULL);
CREATE UNIQUE INDEX relationship_identity ON community_memory.relationship USING btree (team_id, subject_id, predicate_id, object_id, variant, profile_id);
CREATE INDEX relationship_on_hold ON community_memory.relationship USING btree (team_id) WHERE hold;
CREATE INDEX relationship_quotable ON community_memory.relationship USING btree (team_id, predicate_id) WHERE community_memory.is_quotable(positive, value);
CREATE INDEX relationship_unaccepted ON community_memory.relationship USING btree (team_id) WHERE (NOT community_memory.is_accepted(status, tier));
CREATE INDEX relationship_with_more_sources ON community_memory.relationship USING btree (team_id) WHERE (source_ids[2] > 0);
CREATE INDEX request_by_age ON community_memory.request USING btree (team_id, made_at);
CREATE INDEX run_in_progress ON community_memory.run USING btree (team_id) WHERE (status = 'running'::text);
CREATE INDEX run_kept ON community_memory.run USING btree (team_id, run_id) WHERE ((status = 'completed'::text) AND (NOT pruned));
CREATE INDEX run_omission_ended ON community_memory.run_omission USING btree (team_id, ended) WHERE (ended IS NOT NULL);
CREATE INDEX search_state_behind ON community_memory.search_state USING btree (next_turn_at) WHERE behind;
CREATE INDEX search_state_by_version ON community_memory.search_state USING btree (words_version);
CREATE INDEX source_authoritative ON community_memory.source USING btree (team_id) WHERE authoritative;
CREATE INDEX text_use_by_vector ON community_memory.text_use USING btree (team_id, vector_id, record_id) INCLUDE (kind);
CREATE INDEX undirected_by_object ON community_memory.relationship USING btree (team_id, object_id, predicate_id, subject_id) WHERE undirected;
CREATE INDEX undirected_by_predicate ON community_memory.relationship USING btree (team_id, predicate_id) WHERE undirected;
CREATE TRIGGER keep INSTEAD OF INSERT ON community_memory.incoming FOR EACH ROW EXECUTE FUNCTION community_memory.keep_scratch_row();
CREATE TRIGGER keep INSTEAD OF INSERT OR UPDATE ON community_memory.mention FOR EACH ROW EXECUTE FUNCTION community_memory.keep_scratch_row();
CREATE TRIGGER keep INSTEAD OF INSERT OR UPDATE ON community_memory.stated FOR EACH ROW EXECUTE FUNCTION community_memory.keep_scratch_row();
CREATE TRIGGER keep INSTEAD OF INSERT ON community_memory.touched FOR EACH ROW EXECUTE FUNCTION community_memory.keep_scratch_row();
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
ALTER TABLE community_memory.ceiling ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.change ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.community ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.community_label ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.community_link ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.community_member ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.community_source ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.community_summary ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.conflict ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.dismissal ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.draft_team ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.due ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.entity ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.evidence ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.import_job ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.import_piece ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.import_queue ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.lease ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.lineage_event ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.metric ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.mirror ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_team ON community_memory.api_key USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.audit USING (((team_id = ( SELECT community_memory.current_team() AS current_team)) OR ( SELECT community_memory.in_system_mode() AS in_system_mode)));
CREATE POLICY own_team ON community_memory.ceiling USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.change USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.community USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.community_label USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.community_link USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.community_member USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.community_source USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.community_summary USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.conflict USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.dismissal USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.draft_team USING (((team_id = ( SELECT community_memory.current_team() AS current_team)) OR ( SELECT community_memory.in_system_mode() AS in_system_mode)));
CREATE POLICY own_team ON community_memory.due USING (((team_id = ( SELECT community_memory.current_team() AS current_team)) OR ( SELECT community_memory.in_system_mode() AS in_system_mode)));
CREATE POLICY own_team ON community_memory.entity USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.evidence USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.import_job USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.import_piece USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.import_queue USING (((team_id = ( SELECT community_memory.current_team() AS current_team)) OR ( SELECT community_memory.in_system_mode() AS in_system_mode)));
CREATE POLICY own_team ON community_memory.lease USING (((team_id = ( SELECT community_memory.current_team() AS current_team)) OR ( SELECT community_memory.in_system_mode() AS in_system_mode)));
CREATE POLICY own_team ON community_memory.lineage_event USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.metric USING (((team_id = ( SELECT community_memory.current_team() AS current_team)) OR ( SELECT community_memory.in_system_mode() AS in_system_mode)));
CREATE POLICY own_team ON community_memory.mirror USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.predicate USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.profile USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.provider_reply USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.relationship USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.request USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.run USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.run_omission USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.search_state USING (((team_id = ( SELECT community_memory.current_team() AS current_team)) OR ( SELECT community_memory.in_system_mode() AS in_system_mode)));
CREATE POLICY own_team ON community_memory.sign_in USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.source USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.team USING (((team_id = ( SELECT community_memory.current_team() AS current_team)) OR ( SELECT community_memory.in_system_mode() AS in_system_mode)));
CREATE POLICY own_team ON community_memory.term USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.text_queue USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.text_use USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.text_vector USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
CREATE POLICY own_team ON community_memory.write_stamp USING ((team_id = ( SELECT community_memory.current_team() AS current_team)));
ALTER TABLE community_memory.predicate ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.profile ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.provider_reply ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.relationship ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.request ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.run ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.run_omission ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.search_state ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.sign_in ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.source ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.team ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.term ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.text_queue ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.text_use ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.text_vector ENABLE ROW LEVEL SECURITY;
ALTER TABLE community_memory.write_stamp ENABLE ROW LEVEL SECURITY;
