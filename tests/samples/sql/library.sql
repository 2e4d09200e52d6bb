-- Schema for a lending library
CREATE TABLE members (
    id INTEGER PRIMARY KEY,
    full_name VARCHAR(120) NOT NULL,
    joined DATE
);

CREATE TABLE loans (
    member_id INTEGER REFERENCES members (id),
    isbn CHAR(13) NOT NULL,
    fine NUMERIC(6, 2) DEFAULT 0 -- in pounds
);

CREATE INDEX loans_by_isbn ON loans (isbn);

CREATE VIEW debtors AS
SELECT member_id, SUM(fine) AS owed
FROM loans
GROUP BY member_id;

INSERT INTO members VALUES (101, 'Amara Okafor', '2021-03-14');
INSERT INTO members VALUES (102, 'Sean O''Neill', '2022-11-02');
INSERT INTO members VALUES (103, 'Lucia Ferraro', '2023-07-29');
