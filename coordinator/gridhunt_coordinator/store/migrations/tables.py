"""The tables of each format. Those that were released never change."""

FORMAT_1 = """
CREATE TABLE problems (
    key TEXT PRIMARY KEY, puzzle TEXT NOT NULL, board TEXT NOT NULL, neighbours TEXT
);
-- Only improvements are added, so a problem's newest row is its record.
CREATE TABLE records (
    id INTEGER PRIMARY KEY AUTOINCREMENT, problem TEXT NOT NULL REFERENCES problems,
    score TEXT NOT NULL, moves TEXT NOT NULL, credit TEXT NOT NULL
);
CREATE INDEX records_by_problem ON records (problem, id);
CREATE TABLE proofs (
    problem TEXT PRIMARY KEY REFERENCES problems, version TEXT NOT NULL, bound TEXT NOT NULL, manifest BLOB NOT NULL
);

CREATE TABLE searches (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL, identity TEXT,
    ledger TEXT NOT NULL
);
CREATE INDEX searches_by_state ON searches (state);
CREATE TABLE plans (
    search TEXT PRIMARY KEY REFERENCES searches (id) ON DELETE CASCADE, memo TEXT NOT NULL, evidence TEXT NOT NULL
);
CREATE TABLE audited (
    search TEXT PRIMARY KEY REFERENCES searches (id) ON DELETE CASCADE, manifest TEXT NOT NULL
);
CREATE TABLE timeline (
    id INTEGER PRIMARY KEY AUTOINCREMENT, search TEXT NOT NULL REFERENCES searches (id) ON DELETE CASCADE,
    seconds REAL NOT NULL, score TEXT, bound TEXT
);
CREATE INDEX timeline_by_search ON timeline (search, id);
CREATE TABLE regions (
    search TEXT NOT NULL REFERENCES searches (id) ON DELETE CASCADE, label TEXT NOT NULL,
    open INTEGER NOT NULL, done INTEGER NOT NULL, pruned INTEGER NOT NULL, best TEXT, UNIQUE (search, label)
);

-- A goal without a search is a closed one, kept for reuse.
CREATE TABLE goals (
    id INTEGER PRIMARY KEY AUTOINCREMENT, search TEXT REFERENCES searches (id) ON DELETE CASCADE, name TEXT NOT NULL,
    closed INTEGER NOT NULL, reuse_key TEXT, solver TEXT NOT NULL, args TEXT NOT NULL, tally TEXT NOT NULL,
    UNIQUE (search, name)
);
CREATE INDEX goals_by_reuse_key ON goals (reuse_key) WHERE reuse_key IS NOT NULL;
-- Unfinished jobs. One with a token is leased, and one that has a worker too has started.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, search TEXT NOT NULL,
    goal INTEGER NOT NULL REFERENCES goals ON DELETE CASCADE,
    depth INTEGER NOT NULL, scope TEXT NOT NULL, share REAL NOT NULL, label TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0, set_aside INTEGER NOT NULL DEFAULT 0, error TEXT, token TEXT, worker TEXT
);
CREATE INDEX jobs_by_goal ON jobs (goal);
CREATE INDEX jobs_waiting ON jobs (search, goal, depth DESC, id) WHERE token IS NULL AND NOT set_aside;
CREATE INDEX jobs_leased ON jobs (search) WHERE token IS NOT NULL;
CREATE INDEX jobs_troubled ON jobs (search) WHERE error IS NOT NULL;
-- What finished jobs settled, or said to the plan.
CREATE TABLE results (
    goal INTEGER NOT NULL REFERENCES goals ON DELETE CASCADE, scope TEXT NOT NULL, bound TEXT, nodes INTEGER NOT NULL,
    data TEXT
);
CREATE INDEX results_by_goal ON results (goal);
"""

FORMAT_2 = """
ALTER TABLE jobs ADD COLUMN recheck TEXT;
ALTER TABLE results ADD COLUMN worker TEXT;
-- Whose jobs each stored proof rests on.
CREATE TABLE proof_workers (
    problem TEXT NOT NULL REFERENCES proofs ON DELETE CASCADE, worker TEXT NOT NULL, PRIMARY KEY (problem, worker)
);
-- Withdrawn bounds and faulty workers.
CREATE TABLE faults (
    id INTEGER PRIMARY KEY AUTOINCREMENT, found_at TEXT NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL,
    bound TEXT, reason TEXT NOT NULL, manifest BLOB
);
CREATE INDEX faults_by_subject ON faults (subject);
"""

FORMAT_3 = """
-- The id tells one store's backups from another's.
CREATE TABLE identity (id TEXT NOT NULL);
INSERT INTO identity VALUES (hex(randomblob(8)));
-- The board's name in each orientation, its own first, each followed by a space.
ALTER TABLE problems ADD COLUMN names TEXT NOT NULL DEFAULT '';
ALTER TABLE problems ADD COLUMN cells INTEGER NOT NULL DEFAULT 0;
ALTER TABLE problems ADD COLUMN height INTEGER NOT NULL DEFAULT 0;
CREATE INDEX problems_by_puzzle ON problems (puzzle, board);
ALTER TABLE searches ADD COLUMN ended_at TEXT;
ALTER TABLE results ADD COLUMN rechecked INTEGER NOT NULL DEFAULT 0;
CREATE TABLE proof_repeats (
    problem TEXT PRIMARY KEY REFERENCES proofs ON DELETE CASCADE, search TEXT NOT NULL, share REAL NOT NULL
);
UPDATE goals SET tally = json_set(tally, '$.repeats', json('true')) WHERE name LIKE 'redo/%' AND json_valid(tally);
"""
