-- name: advance
SELECT nextval('erasure');
