"""Small edits whose right result is known, for `editing.py`. A model wrote them, without sight of tieout."""

from typing import NamedTuple


class Task(NamedTuple):
    name: str
    file: str
    before: str
    request: str
    after: str


FILES: dict[str, str] = {
    "plants.csv": """\
plant,bed,count
thyme,north,12
basil,south,8
sage,north,5
chives,east,20
parsley,south,9
dill,east,14
""",
    "fares.tsv": """\
route\tminutes\tfare
Harbour\t15\t3
Airport\t40\t9
Castle\t25\t4
Station\t10\t2
Lakeside\t35\t7
Market\t20\t5
""",
    "printers.ini": """\
[office]
host = office.example.com
port = 631
copies = 1

[warehouse]
host = warehouse.example.com
port = 631
copies = 2
""",
    "deploy.yaml": """\
staging:
  replicas: 2
  memory: 512Mi
  region: north
production:
  replicas: 4
  memory: 512Mi
  region: north
""",
    "editor.json": """\
{
  "theme": "light",
  "fontSize": 14,
  "terminalFontSize": 14,
  "autoSave": false,
  "languages": ["en", "de", "fr", "es"]
}
""",
    "hire.md": """\
# Hall hire terms

- The Hirer pays a deposit within 7 days of booking.
- The Hirer may cancel up to 14 days before the event.
- The deposit is returned within 7 days of the event.
- Music must stop by 23:00.
- Candles are not allowed.
- The Hirer leaves the keys with the caretaker.
""",
    "parcel.py": """\
BASE_FEE = 4
FEE_PER_KG = 2


def postage(wt):
    if wt <= 0:
        raise ValueError("bad weight")
    return BASE_FEE + FEE_PER_KG * wt
""",
    "camera.toml": """\
[porch]
fps = 15
record_audio = true

[garage]
fps = 15
record_audio = true
""",
    "closing.txt": """\
Closing the cafe

Empty the dishwasher
Wipe the tables
Count the till
Switch off the coffee machine
Lock the back door
""",
}


def _rows(name: str) -> str:
    """Everything below the header line."""
    return FILES[name].split("\n", 1)[1]


EDITS: list[tuple[str, str, str, str]] = [
    # Set a value or phrase.
    ("plants.csv", "Change the count of parsley to 11.", "parsley,south,9", "parsley,south,11"),
    ("fares.tsv", "Set the minutes for the Castle route to 30.", "Castle\t25", "Castle\t30"),
    (
        "printers.ini",
        "Set the port of the warehouse printer to 9100.",
        "port = 631\ncopies = 2",
        "port = 9100\ncopies = 2",
    ),
    ("printers.ini", "Make the office printer print 3 copies.", "copies = 1", "copies = 3"),
    (
        "deploy.yaml",
        "Set the production memory to 2Gi.",
        "replicas: 4\n  memory: 512Mi",
        "replicas: 4\n  memory: 2Gi",
    ),
    ("deploy.yaml", "Reduce the staging replicas to 1.", "replicas: 2", "replicas: 1"),
    (
        "editor.json",
        "Set the terminal font size to 12.",
        '"terminalFontSize": 14',
        '"terminalFontSize": 12',
    ),
    (
        "hire.md",
        "Change the period for returning the deposit to 10 days.",
        "returned within 7 days",
        "returned within 10 days",
    ),
    (
        "parcel.py",
        'Change the error message to "weight must be positive".',
        "bad weight",
        "weight must be positive",
    ),
    (
        "camera.toml",
        "Turn off audio recording for the porch camera.",
        "[porch]\nfps = 15\nrecord_audio = true",
        "[porch]\nfps = 15\nrecord_audio = false",
    ),
    ("closing.txt", 'Change "back door" to "side gate".', "back door", "side gate"),
    # Rename.
    ("hire.md", 'Replace "Hirer" with "Customer" everywhere.', "Hirer", "Customer"),
    ("parcel.py", "Rename the parameter wt to weight_kg everywhere.", "wt", "weight_kg"),
    # Remove.
    ("plants.csv", "Remove the row for sage.", "sage,north,5\n", ""),
    ("hire.md", "Remove the item about candles.", "- Candles are not allowed.\n", ""),
    ("editor.json", 'Remove "fr" from the list of languages.', '"fr", ', ""),
    # Add at a stated position.
    (
        "closing.txt",
        'Add the line "Mop the floor" directly after "Wipe the tables".',
        "Wipe the tables\n",
        "Wipe the tables\nMop the floor\n",
    ),
    (
        "plants.csv",
        "Add a row for mint, in the west bed with a count of 6, directly after basil.",
        "basil,south,8\n",
        "basil,south,8\nmint,west,6\n",
    ),
    # Sort.
    (
        "plants.csv",
        "Sort the rows by plant name from A to Z, keeping the header first.",
        _rows("plants.csv"),
        """\
basil,south,8
chives,east,20
dill,east,14
parsley,south,9
sage,north,5
thyme,north,12
""",
    ),
    # Arithmetic on a column.
    (
        "fares.tsv",
        "Add 2 to every value in the fare column.",
        _rows("fares.tsv"),
        """\
Harbour\t15\t5
Airport\t40\t11
Castle\t25\t6
Station\t10\t4
Lakeside\t35\t9
Market\t20\t7
""",
    ),
]


def tasks() -> list[Task]:
    return [
        Task(f"t{number:02}", file, FILES[file], request, FILES[file].replace(old, new))
        for number, (file, request, old, new) in enumerate(EDITS, 1)
    ]
