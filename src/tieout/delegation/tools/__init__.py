"""What a tool call does, whoever asked for it. Nothing is run, and no file is opened."""
