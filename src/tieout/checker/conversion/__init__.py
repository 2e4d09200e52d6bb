"""Documents in a new form: another format, a pivot, an export. Values are traced back to their sources."""
