CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    json TEXT NOT NULL
);

CREATE TABLE changes (
    id TEXT PRIMARY KEY,
    time INTEGER NOT NULL,
    title TEXT NOT NULL,
    undoes TEXT REFERENCES changes,
    continues TEXT REFERENCES changes
);
CREATE INDEX changes_by_undoes ON changes (undoes);
CREATE INDEX changes_by_continues ON changes (continues);

CREATE TABLE change_steps (
    change TEXT NOT NULL REFERENCES changes,
    position INTEGER NOT NULL,
    connection TEXT NOT NULL,
    entry TEXT NOT NULL,
    -- Null where they may hold a secret and no keychain could seal them.
    bodies BLOB,
    PRIMARY KEY (change, position)
);
CREATE INDEX change_steps_by_connection ON change_steps (connection);

CREATE TABLE drafts (
    id TEXT PRIMARY KEY,
    connection TEXT NOT NULL,
    updated INTEGER NOT NULL,
    body BLOB NOT NULL
);
