-- name: packed
-- Every aggregate is fed the same rows in the same order.
SELECT count(*), {columns} FROM (
{statement}
) AS unpacked;

-- name: pack_bool
string_agg(boolsend({column}), '')

-- name: pack_int4
string_agg(int4send({column}::int4), '')

-- name: pack_int8
string_agg(int8send({column}), '')

-- name: pack_timestamptz
string_agg(timestamptz_send(coalesce({column}, 'infinity')), '')
