-- compatible
-- The fields that the host's view gave at the last good sync, so that losing one is noticed.
-- NULL if that sync was made by a release that didn't record them.
ALTER TABLE mirror ADD fields text[];
