"""Each rule finds one family of patterns in a `Diff`, claims it in the `Account`, and closes what it accounts for."""
