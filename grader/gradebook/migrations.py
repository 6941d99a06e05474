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
    # 4: marking by hand. grader.marking reads and writes these.
    (
        """CREATE TABLE markers (id INTEGER PRIMARY KEY, name TEXT NOT NULL,
            shows_names INTEGER NOT NULL DEFAULT 0, open_group INTEGER, open_until REAL)""",
        "INSERT INTO markers (id, name) VALUES (1, 'Instructor')",
        "CREATE TABLE links (digest TEXT PRIMARY KEY, marker INTEGER NOT NULL)",
        "CREATE TABLE rubrics (exercise TEXT PRIMARY KEY, record BLOB NOT NULL)",
        """CREATE TABLE answer_groups (id INTEGER PRIMARY KEY, exercise TEXT NOT NULL,
            position TEXT NOT NULL DEFAULT '', is_split INTEGER NOT NULL DEFAULT 0,
            is_marked INTEGER NOT NULL DEFAULT 0, version INTEGER NOT NULL DEFAULT 0,
            marker INTEGER, mark TEXT NOT NULL DEFAULT '{}', sample TEXT)""",
        "CREATE INDEX groups_by_exercise ON answer_groups (exercise)",
        """CREATE TABLE answers (id INTEGER PRIMARY KEY, student TEXT NOT NULL,
            exercise TEXT NOT NULL, work TEXT NOT NULL, digest TEXT NOT NULL, mistake TEXT NOT NULL,
            likeness TEXT NOT NULL, checked REAL, summary TEXT NOT NULL,
            answer_group INTEGER NOT NULL, is_current INTEGER NOT NULL,
            UNIQUE (student, exercise, digest))""",
        "CREATE INDEX answers_by_likeness ON answers (exercise, likeness, digest)",
        "CREATE INDEX answers_by_group ON answers (answer_group, is_current, checked)",
        """CREATE TABLE sampled_runs (exercise TEXT, run INTEGER, first_group INTEGER NOT NULL,
            PRIMARY KEY (exercise, run)) WITHOUT ROWID""",
        """CREATE TABLE marking_changes (id INTEGER PRIMARY KEY, marker INTEGER NOT NULL,
            answer_group INTEGER, can_undo INTEGER NOT NULL, record BLOB NOT NULL)""",
        "CREATE INDEX changes_by_marker ON marking_changes (marker)",
    ),
)
