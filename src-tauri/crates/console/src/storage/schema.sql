CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    json TEXT NOT NULL
);
