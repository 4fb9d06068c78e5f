-- name: stamp_and_commit
-- One message, so the stamp's row is locked only while the server commits, whatever this process
-- does.
CALL community_memory.stamp_write();
COMMIT;

-- name: read
-- With the token, another deployment's team can't match. With the migrations, nor can an old schema.
SELECT concat_ws(' ', token, team.xmin, stamp, (SELECT count(*) FROM migration)), now()
FROM team LEFT JOIN write_stamp USING (team_id)
WHERE team_id = current_team();
