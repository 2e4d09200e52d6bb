"""Check the many pairs of a manifest, on this machine or on a cluster, and resume a run that was interrupted.

`audit` joins the parts. Nothing is imported here, so that `import tieout` does not pay for processes and databases.
"""

DEFAULT_TIMEOUT = 600.0  # seconds for one pair
