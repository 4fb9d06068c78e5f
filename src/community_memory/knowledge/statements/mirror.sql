-- name: last_sync
SELECT synced_at > now() AS newer,
       digest = %(digest)s AND mirror.last_write = team.last_write AS unchanged
FROM mirror JOIN team USING (team_id) WHERE team_id = %(team)s;

-- name: note_sync
INSERT INTO mirror (team_id, synced_at, digest, last_write)
SELECT team_id, now(), %(digest)s, last_write FROM team WHERE team_id = %(team)s
ON CONFLICT (team_id) DO UPDATE
SET synced_at = excluded.synced_at, digest = excluded.digest, last_write = excluded.last_write;

-- name: stop
DELETE FROM mirror WHERE team_id = %(team)s;

-- name: renamed_by_host
-- Keyed entities whose stored name the host no longer gives them anywhere.
SELECT e.entity_id, min(m.name COLLATE "C")
FROM mention AS m,
     LATERAL (SELECT * FROM entity WHERE team_id = %(team)s AND key = m.key OFFSET 0) AS e
WHERE m.key IS NOT NULL AND m.name IS NOT NULL AND e.alias_of IS NULL
GROUP BY e.entity_id
HAVING NOT bool_or(m.name = e.name);

-- name: retype
-- Keyed entities whose stored type the host no longer gives them. Written as an upsert, which always
-- finds each row by its primary key, where an UPDATE with a join might scan.
INSERT INTO entity (team_id, entity_id, name, folded, type)
SELECT %(team)s, e.entity_id, e.name, e.folded, min(m.type COLLATE "C")
FROM mention AS m,
     LATERAL (SELECT * FROM entity WHERE team_id = %(team)s AND key = m.key OFFSET 0) AS e
WHERE m.key IS NOT NULL AND m.type IS NOT NULL AND e.alias_of IS NULL
GROUP BY e.entity_id, e.name, e.folded
HAVING NOT bool_or(m.type = e.type)
ON CONFLICT (team_id, entity_id) DO UPDATE SET type = excluded.type
RETURNING entity_id;
