-- Small writes, which make no temporary table: each of those leaves dead rows in the catalogues.

-- A write works in four scratch tables. A large one makes them as temporary tables, which hide the
-- views below. A small one runs the same statements on the views, whose rows are kept as JSON in a
-- setting that ends with the transaction.
CREATE FUNCTION scratch_rows(name text) RETURNS json LANGUAGE sql STABLE
RETURN ('[' || substr(current_setting('community_memory.scratch_' || name, true), 2) || ']')::json;

-- Each row copies those before it, so a write that outgrows the limit starts again as a large one.
CREATE FUNCTION keep_scratch_row() RETURNS trigger LANGUAGE plpgsql AS $$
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

-- Each name that the statements use.
CREATE VIEW mention WITH (security_invoker = true) AS
SELECT * FROM json_to_recordset(scratch_rows('mention')) AS scratch (
    number integer, kind text, name text, folded text COLLATE "C", key text COLLATE "C",
    entity_id bigint, type text, creates boolean, place text, resolved bigint
);

-- The statements, with the numbers of mentions in place of names.
CREATE VIEW incoming WITH (security_invoker = true) AS
SELECT * FROM json_to_recordset(scratch_rows('incoming')) AS scratch (
    position integer,
    profile integer, subject integer, predicate integer, object integer, source integer,
    value_id bigint, value text, evidence_digest bigint, evidence text,
    variant bigint, positive boolean,
    scope text, valid_from timestamptz, valid_to timestamptz, undirected boolean,
    stated_tier tier, status relationship_status, host_id text, host_version text,
    host_conflict_key text COLLATE "C", host_conflict_resolved boolean, host_preferred boolean,
    -- Set if the statement has `replace`: its scope, folded, or '' for none.
    replaces_in text,
    -- Set if it restates a stored relationship, as a merge or a restore does.
    has_past boolean, stated_at timestamptz, revised_at timestamptz, hold boolean, retracted_by text
);
ALTER VIEW incoming ALTER variant SET DEFAULT 0, ALTER positive SET DEFAULT true;

-- The statements, with the numbers of records in place of mentions.
CREATE VIEW stated WITH (security_invoker = true) AS
SELECT * FROM json_to_recordset(scratch_rows('stated')) AS scratch (
    subject_id bigint, object_id bigint, variant bigint, source_id bigint, position integer,
    predicate_id integer, profile_id integer, same_triple boolean, leads boolean, positive boolean,
    existing_id bigint, source_ids bigint[], value text, evidence_digest bigint, evidence text,
    scope text, valid_from timestamptz, valid_to timestamptz,
    stated_tier tier, status relationship_status, host_id text, host_version text,
    host_conflict_key text COLLATE "C", host_conflict_resolved boolean, host_preferred boolean,
    undirected boolean, replaces_in text,
    has_past boolean, stated_at timestamptz, revised_at timestamptz, hold boolean, retracted_by text,
    given_subject_id bigint
);

-- What the write has altered.
CREATE VIEW touched WITH (security_invoker = true) AS
SELECT * FROM json_to_recordset(scratch_rows('touched')) AS scratch (
    relationship_id bigint, subject_id bigint, predicate_id integer, object_id bigint,
    material boolean
);

CREATE TRIGGER keep INSTEAD OF INSERT OR UPDATE ON mention
FOR EACH ROW EXECUTE FUNCTION keep_scratch_row();
CREATE TRIGGER keep INSTEAD OF INSERT ON incoming FOR EACH ROW EXECUTE FUNCTION keep_scratch_row();
CREATE TRIGGER keep INSTEAD OF INSERT OR UPDATE ON stated
FOR EACH ROW EXECUTE FUNCTION keep_scratch_row();
CREATE TRIGGER keep INSTEAD OF INSERT ON touched FOR EACH ROW EXECUTE FUNCTION keep_scratch_row();

-- The entity that a writer means: by its key or number, else the keyless entity of that name, else
-- the only keyed one. NULL if there is none, or the name is ambiguous.
CREATE FUNCTION entity_meant(team integer, given_key text, number bigint, folded_name text)
RETURNS SETOF bigint LANGUAGE sql STABLE PARALLEL SAFE AS $$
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

-- The functions below are in PL/pgSQL because it keeps their plans, which take longer to make than
-- to run. A kept plan must suit tables of any size, so none may read a whole table.

-- An entity's record if the mention means one, a record with no number if it makes one, and no row
-- if it is ambiguous, may not make one, or gives a type that the entity doesn't have.
CREATE FUNCTION plainly_meant(team integer, given mention) RETURNS SETOF entity
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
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

-- Have a worker look for texts to embed.
CREATE PROCEDURE note_new_text(team integer, version integer) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO search_state (team_id, words_version)
    SELECT team, version
    WHERE NOT EXISTS (SELECT FROM search_state WHERE team_id = team AND behind)
    ON CONFLICT (team_id) DO UPDATE SET behind = true;
END $$;

-- Index a new record's texts, given as a list of pairs: a term, and the length of its text.
CREATE PROCEDURE index_texts(
    team integer, initial "char", number bigint, terms jsonb, version integer
) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO term (team_id, kind, term, length, record_id)
    SELECT team, initial, pair ->> 0, (pair -> 1)::smallint, number
    FROM jsonb_array_elements(terms) AS pair;
    CALL note_new_text(team, version);
END $$;

-- Remember one statement that bears on no other relationship, or that changes nothing. For any
-- other, write nothing and give no row. The caller holds the team's lock. It gives two of the
-- team's settings, and the terms that index_texts needs for whichever texts prove to be new.
CREATE FUNCTION remember_alone(
    own_team integer, s incoming, by_profile mention, of_subject mention, of_predicate mention,
    of_object mention, from_source mention, require_source boolean, quota bigint,
    terms jsonb, words_version integer
) RETURNS TABLE (
    stored relationship, head entity, tail entity, predicate_name text, source_names text[],
    entities_before bigint, relationships_before bigint, sequence_rose boolean,
    has_siblings boolean
) LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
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

-- The entities numbered above one, each with the nearest names before and after its own. Its own
-- row, at distance 0, also has `unforked`: those of its first positions at which every name that
-- has started as it does goes on as it does.
CREATE FUNCTION name_neighbours(team integer, above bigint, most integer, each_way integer)
RETURNS TABLE (
    asker bigint, entity_id bigint, target bigint, key text, name text, folded text, distance bigint,
    unforked integer[]
) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_sort = off AS $$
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

-- For each of those names that the team has, one entity: many keyed ones may share a name.
CREATE FUNCTION first_named(team integer, names text[]) RETURNS SETOF entity LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_sort = off AS $$
BEGIN
    RETURN QUERY
    SELECT e.* FROM unnest(names) AS asked, LATERAL (
        SELECT * FROM entity WHERE team_id = team AND folded = asked COLLATE "C"
        ORDER BY CASE WHEN key IS NULL THEN 0 ELSE entity_id END LIMIT 1
    ) AS e;
END $$;
