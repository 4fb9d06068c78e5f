-- name: keep_team
-- Makes a deletion of the team wait, so that it finds these rows too. No write waits for this.
SELECT team_id FROM team WHERE team_id = %(team)s FOR KEY SHARE;

-- name: waiting
SELECT count(*) FROM import_queue WHERE team_id = %(team)s AND NOT ended;

-- name: add_piece
INSERT INTO import_piece (team_id, import_id, file, piece, bytes)
VALUES (%(team)s, %(id)s, %(file)s, %(piece)s, %(bytes)b);

-- name: queue
WITH queued AS (INSERT INTO import_queue (team_id, import_id) VALUES (%(team)s, %(id)s))
INSERT INTO import_job (team_id, import_id, actor, file_names, options, total_bytes)
VALUES (%(team)s, %(id)s, %(actor)s, %(names)s, %(options)s, %(total_bytes)s)
RETURNING *;

-- name: job
SELECT * FROM import_job WHERE team_id = %(team)s AND import_id = %(id)s;

-- name: pieces
SELECT count(*) FROM import_piece
WHERE team_id = %(team)s AND import_id = %(id)s AND file = %(file)s;

-- name: piece
SELECT bytes FROM import_piece
WHERE team_id = %(team)s AND import_id = %(id)s AND file = %(file)s AND piece = %(piece)s;
