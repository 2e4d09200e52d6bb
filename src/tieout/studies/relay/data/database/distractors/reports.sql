-- Loans that are overdue, by the branch that owns the item.
SELECT branch.name, COUNT(*) AS overdue
FROM loan
JOIN item ON item.id = loan.item_id
JOIN branch ON branch.id = item.branch_id
WHERE loan.returned_at IS NULL AND loan.due_on < CURRENT_DATE
GROUP BY branch.name;

-- Titles with more than five people waiting.
SELECT title.name, COUNT(*) AS waiting
FROM reservation
JOIN title ON title.id = reservation.title_id
WHERE reservation.state = 'waiting'
GROUP BY title.name
HAVING COUNT(*) > 5;
