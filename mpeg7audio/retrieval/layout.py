"""The tables of an index in each version of its format, and the step from one to the next.

Each kind of search reads its own tables, so the large columns stand apart. Paths are the system's
bytes, which need not be text in any encoding.
"""

APPLICATION_ID = int.from_bytes(b"M7AI")
FORMAT_VERSION = 2

_ONE_EACH = "entry INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE"
_MANY_EACH = "entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE"
_LABEL = f"{_MANY_EACH}, folded TEXT NOT NULL, label TEXT NOT NULL, confidence REAL, start REAL"

_IN_BOTH = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value NOT NULL)",
    "CREATE TABLE entries (entry INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE,"
    " file BLOB NOT NULL, stamp TEXT NOT NULL, model TEXT, title TEXT)",
    f"CREATE TABLE statistics ({_ONE_EACH}, vector BLOB NOT NULL)",
    f"CREATE TABLE traces ({_ONE_EACH}, start REAL NOT NULL,"
    " signature BLOB NOT NULL, codes BLOB NOT NULL)",
    f"CREATE TABLE histograms ({_ONE_EACH}, model TEXT NOT NULL, label TEXT NOT NULL,"
    " frequencies BLOB NOT NULL)",
    "CREATE INDEX histograms_by_class ON histograms (model, label)",
)
_NEW_IN_2 = (
    f"CREATE TABLE labels ({_LABEL}, stop REAL, by_model INTEGER NOT NULL)",
    f"CREATE TABLE passages ({_ONE_EACH}, start REAL NOT NULL, frames INTEGER NOT NULL,"
    " vectors BLOB NOT NULL)",
    f"CREATE TABLE outlines ({_ONE_EACH}, start REAL NOT NULL, frames INTEGER NOT NULL,"
    " blocks BLOB NOT NULL)",
    f"CREATE TABLE fingerprints ({_MANY_EACH}, piece INTEGER NOT NULL, frames BLOB NOT NULL,"
    " UNIQUE (entry, piece))",
    f"CREATE TABLE outdated ({_ONE_EACH})",
)
_LABEL_INDEXES = (
    "CREATE INDEX labels_by_entry ON labels (entry)",
    "CREATE INDEX labels_by_text ON labels (folded)",
)

SCHEMAS = {
    1: (*_IN_BOTH, f"CREATE TABLE labels ({_LABEL})", *_LABEL_INDEXES),
    2: (*_IN_BOTH, *_NEW_IN_2, *_LABEL_INDEXES),
}

# In format 1, a model's label is the first of an entry that has the model's digest and a histogram.
_LABELS_OF_1 = (
    "SELECT *, NULL AS stop, rowid IN (SELECT min(rowid) FROM {0} WHERE entry IN"
    " (SELECT entry FROM entries JOIN histograms USING (entry) WHERE entries.model NOT NULL)"
    " GROUP BY entry) AS by_model FROM {0}"
)

# What a reader takes from format 1 in place of each of these tables. It changes nothing there.
STAND_INS = {
    "labels": f"({_LABELS_OF_1.format('labels')})",
    "passages": "(SELECT 0 entry, 0 start, 0 frames, 0 vectors WHERE 0)",
    "outlines": "(SELECT 0 entry, 0 start, 0 frames, 0 blocks WHERE 0)",
    "outdated": "(SELECT entry FROM entries)",
}

# Entries keep their numbers, and count as outdated until their files are indexed again.
UPGRADE = (
    "ALTER TABLE labels RENAME TO labels_of_1",
    *_NEW_IN_2,
    f"INSERT INTO labels {_LABELS_OF_1.format('labels_of_1')} ORDER BY rowid",
    "DROP TABLE labels_of_1",
    *_LABEL_INDEXES,
    "INSERT INTO outdated SELECT entry FROM entries",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
