-- Steps record their cluster, and the uid that a restored object had.
CREATE INDEX change_steps_by_cluster ON change_steps (entry ->> '$.cluster.uid');
CREATE INDEX change_steps_by_server ON change_steps (entry ->> '$.cluster.server');
CREATE INDEX change_steps_by_former_uid ON change_steps (entry ->> '$.former_uid');

-- The lock and the production mark now follow the cluster. Of that, format 1 knows only the address.
INSERT INTO settings
SELECT
    'cluster/' || (json ->> '$.id'),
    json_object(
        'cluster', json_object('server', json ->> '$.address'),
        'readOnly', json -> '$.readOnly',
        'production', json -> '$.production'
    )
FROM settings
WHERE name LIKE 'connection/%'
    AND json_valid(json)
    AND json ->> '$.target.type' IN ('context', 'server')
    AND (json ->> '$.readOnly' OR json ->> '$.production');

-- History was kept for ever, and an upgrade must not delete any.
INSERT INTO settings SELECT 'history/retention', '{"days":null}' WHERE EXISTS (SELECT 1 FROM changes);
