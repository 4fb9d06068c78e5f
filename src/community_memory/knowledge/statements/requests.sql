-- name: find
SELECT body_digest, relationship_ids, reply FROM request
WHERE team_id = %(team)s AND id_digest = %(id)s;

-- name: keep
INSERT INTO request (team_id, id_digest, body_digest, made_at, relationship_ids, reply, has_notices)
VALUES (%(team)s, %(id)s, %(body)s, clock_timestamp(), %(numbers)s, %(reply)s, %(has_notices)s);

-- name: prune
DELETE FROM request WHERE team_id = %(team)s AND made_at < now() - make_interval(hours => %(hours)s);

-- name: forget_replies
UPDATE request SET reply = NULL
WHERE team_id = %(team)s AND reply IS NOT NULL
  AND (%(all)s OR has_notices OR EXISTS (
      SELECT FROM unnest(relationship_ids) AS number WHERE number = ANY (%(numbers)s::bigint[])));
