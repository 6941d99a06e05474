"""The gradebook's tables, as the steps that lead from an empty file to the present format.

A file's format is the number of steps that it has had. To change the format, add a step at the
end, and never edit an earlier one: gradebooks that have had it will not have it again.
"""

STEPS: tuple[tuple[str, ...], ...] = (
    # 1: the first release.
    (
        "CREATE TABLE settings (name TEXT PRIMARY KEY, record BLOB NOT NULL)",
        "CREATE TABLE contents (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
        "CREATE TABLE works (work TEXT PRIMARY KEY, digests BLOB NOT NULL)",
        "CREATE TABLE attempts (student TEXT, attempt TEXT, PRIMARY KEY (student, attempt))",
        "CREATE TABLE hand_ins (student TEXT PRIMARY KEY, record BLOB NOT NULL)",
        "CREATE TABLE results"
        " (student TEXT PRIMARY KEY, status TEXT NOT NULL, record BLOB NOT NULL)",
        "CREATE TABLE decisions (student TEXT PRIMARY KEY, record BLOB NOT NULL)",
        # What has happened to a student since the last line of their history.
        "CREATE TABLE causes (student TEXT, cause TEXT, UNIQUE (student, cause))",
        "CREATE TABLE history"
        " (id INTEGER PRIMARY KEY, student TEXT NOT NULL, record BLOB NOT NULL)",
        "CREATE INDEX history_by_student ON history (student)",
        "CREATE TABLE outputs (path TEXT PRIMARY KEY, stamp TEXT NOT NULL)",
    ),
    # 2: a result stays readable until a run replaces it, so that others can work meanwhile.
    (
        "CREATE TABLE to_grade (student TEXT PRIMARY KEY)",
        "ALTER TABLE attempts RENAME TO seen_attempts",
        "ALTER TABLE hand_ins RENAME TO attempts",
    ),
    # 3: entries of the to-do list that the instructor has dealt with.
    ("CREATE TABLE settled (key TEXT PRIMARY KEY, text TEXT NOT NULL)",),
)
