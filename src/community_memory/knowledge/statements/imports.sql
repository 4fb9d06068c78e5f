-- name: analyse
ANALYZE (SKIP_LOCKED) entity, relationship, change;
