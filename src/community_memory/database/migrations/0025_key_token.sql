-- compatible
-- A restore gives a team the token of its backup. The IDs of its keys keep the token that it had
-- before, or an administrator who stored one could no longer revoke it. NULL if never restored.
ALTER TABLE team ADD key_token text;
