"""The library's functions, one for each command. `tieout` exports them."""
