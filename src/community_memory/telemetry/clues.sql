-- name: add
INSERT INTO metric (team_id, name, label, value)
VALUES (%(team)s, 'clues', 'served', %(served)s), (%(team)s, 'clues', 'withheld', %(withheld)s)
ON CONFLICT (team_id, name, label) DO UPDATE SET value = metric.value + excluded.value;
