-- name: matches
SELECT r.relationship_id, r.status, r.hold, r.subject_id, r.object_id, r.variant, r.positive,
       is_accepted_tier(r.tier) AS accepted,
       (SELECT name FROM profile WHERE team_id = %(team)s AND profile_id = r.profile_id) AS owner
FROM (SELECT predicate_id FROM predicate WHERE team_id = %(team)s AND folded = %(folded)s) AS p,
     unnest(%(subjects)s::bigint[]) AS subject,
     -- With one other end it is a single probe. Many namesakes are a filter, not a probe for each.
     LATERAL about(%(team)s, subject, p.predicate_id, CASE
         WHEN cardinality(%(others)s::bigint[]) = 1 THEN (%(others)s::bigint[])[1] END) AS r
WHERE CASE WHEN r.subject_id = subject THEN r.object_id ELSE r.subject_id END
      = ANY (%(others)s::bigint[]);
