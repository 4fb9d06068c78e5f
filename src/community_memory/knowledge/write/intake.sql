-- name: create_tables
SET LOCAL client_min_messages = warning;
DROP TABLE IF EXISTS pg_temp.mention, pg_temp.incoming, pg_temp.stated;
-- COPY is refused under row-level security, so the rows land here first.
CREATE TEMPORARY TABLE mention (
    number integer, kind text, name text, folded text COLLATE "C", key text COLLATE "C",
    entity_id bigint, type text, creates boolean, place text, resolved bigint
) ON COMMIT DROP;
CREATE TEMPORARY TABLE incoming (
    position integer,
    profile integer, subject integer, predicate integer, object integer, source integer,
    value_id bigint, value text, evidence_digest bigint, evidence text,
    variant bigint DEFAULT 0, positive boolean DEFAULT true,
    scope text, valid_from timestamptz, valid_to timestamptz,
    stated_tier tier, status relationship_status, host_id text, host_version text,
    host_conflict_key text COLLATE "C", host_conflict_resolved boolean, host_preferred boolean
) ON COMMIT DROP;

-- name: copy_incoming
COPY incoming FROM STDIN;

-- name: copy_plain
COPY incoming (position, profile, subject, predicate, object, source) FROM STDIN;

-- name: copy_mentions
COPY mention (number, kind, name, folded, key, entity_id, type, creates, place) FROM STDIN;
