-- name: create_tables
SET LOCAL client_min_messages = warning;
DROP TABLE IF EXISTS pg_temp.mention, pg_temp.incoming, pg_temp.stated;
-- COPY is refused under row-level security, so the rows land here first.
CREATE TEMPORARY TABLE mention (LIKE community_memory.mention) ON COMMIT DROP;
CREATE TEMPORARY TABLE incoming (LIKE community_memory.incoming INCLUDING DEFAULTS) ON COMMIT DROP;
CREATE TEMPORARY TABLE stated (LIKE community_memory.stated) ON COMMIT DROP;

-- name: copy_incoming
COPY incoming FROM STDIN;

-- name: copy_mentions
COPY mention (number, kind, name, folded, key, entity_id, type, creates, place) FROM STDIN;
