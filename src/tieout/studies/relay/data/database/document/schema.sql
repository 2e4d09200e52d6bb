CREATE TABLE branch (
    id INTEGER PRIMARY KEY,
    name VARCHAR(80) NOT NULL UNIQUE,
    opens_on_sunday BOOLEAN NOT NULL DEFAULT FALSE
);

CREATE TABLE member (
    id INTEGER PRIMARY KEY,
    branch_id INTEGER NOT NULL REFERENCES branch (id),
    email VARCHAR(254) UNIQUE, -- children have none
    joined_at TIMESTAMP NOT NULL
);

CREATE TABLE author (
    id INTEGER PRIMARY KEY,
    sort_name VARCHAR(160) NOT NULL, -- family name first
    born SMALLINT,
    died SMALLINT CHECK (died >= born)
);

CREATE TABLE title (
    id INTEGER PRIMARY KEY,
    isbn CHAR(13) UNIQUE, -- missing for books from before 1970
    name VARCHAR(300) NOT NULL,
    language CHAR(2) NOT NULL DEFAULT 'en',
    published SMALLINT,
    shelf_mark VARCHAR(24) NOT NULL
);

CREATE TABLE credit (
    title_id INTEGER NOT NULL REFERENCES title (id),
    author_id INTEGER NOT NULL REFERENCES author (id),
    part VARCHAR(12) NOT NULL CHECK (part IN ('writer', 'editor', 'translator')),
    PRIMARY KEY (title_id, author_id, part)
);

CREATE TABLE item (
    id INTEGER PRIMARY KEY,
    title_id INTEGER NOT NULL REFERENCES title (id),
    branch_id INTEGER NOT NULL REFERENCES branch (id), -- where it belongs, not where it is
    barcode CHAR(14) NOT NULL UNIQUE,
    price NUMERIC(7, 2) CHECK (price >= 0),
    withdrawn_at TIMESTAMP
);

CREATE TABLE loan (
    id INTEGER PRIMARY KEY,
    item_id INTEGER NOT NULL REFERENCES item (id),
    member_id INTEGER REFERENCES member (id), -- cleared 90 days after the return
    lent_at TIMESTAMP NOT NULL,
    due_on DATE NOT NULL,
    returned_at TIMESTAMP,
    renewals SMALLINT NOT NULL DEFAULT 0 CHECK (renewals <= 3)
);

CREATE TABLE reservation (
    id INTEGER PRIMARY KEY,
    title_id INTEGER NOT NULL REFERENCES title (id),
    member_id INTEGER NOT NULL REFERENCES member (id),
    collect_from INTEGER NOT NULL REFERENCES branch (id),
    placed_at TIMESTAMP NOT NULL,
    state VARCHAR(10) NOT NULL DEFAULT 'waiting',
    UNIQUE (title_id, member_id)
);

CREATE TABLE fine (
    id INTEGER PRIMARY KEY,
    loan_id INTEGER NOT NULL REFERENCES loan (id),
    amount NUMERIC(6, 2) NOT NULL CHECK (amount > 0), -- never more than the price of the item
    reason VARCHAR(40) NOT NULL DEFAULT 'overdue',
    paid_at TIMESTAMP
);

CREATE TABLE transfer (
    id INTEGER PRIMARY KEY,
    item_id INTEGER NOT NULL REFERENCES item (id),
    to_branch INTEGER NOT NULL REFERENCES branch (id),
    sent_at TIMESTAMP NOT NULL,
    arrived_at TIMESTAMP -- empty while it is in the van
);
