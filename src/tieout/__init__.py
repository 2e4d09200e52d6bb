"""Account for every record and value after a language model edits a document."""
