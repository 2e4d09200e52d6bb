"""tieout's tools for any client of the Model Context Protocol. Only `server` imports the SDK."""
