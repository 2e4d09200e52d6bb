"""The one error that users are meant to see."""


class TieoutError(Exception):
    """tieout could not run. The message names the file or setting, and the cause."""


def missing_extra(feature: str, extra: str, *, anywhere: bool = False) -> TieoutError:
    """Names the command that installs it here, or under `anywhere` one that suits a report which others will read."""
    command = None if anywhere else _install_command(extra)
    how = f"run {command}" if command else f'in tieout\'s folder, run pip install ".[{extra}]"'
    return TieoutError(f"{feature} needs the '{extra}' extra: {how}")


def _install_command(extra: str) -> str | None:
    """It names the extra's own packages: tieout is in no index, and its wheel or folder may be long gone."""
    import re
    import sys
    from importlib import metadata

    try:
        installed = metadata.distribution("tieout")
    except metadata.PackageNotFoundError:
        return None
    requirements = (line.partition(";") for line in installed.requires or ())
    wanted = [f'"{name.strip()}"' for name, _, marker in requirements if re.search(f"extra == .{extra}.$", marker)]
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    # An environment that uv made has no pip.
    by_uv = (installed.read_text("INSTALLER") or "").strip() == "uv"
    installer = f"uv pip install --python {python}" if by_uv else f"{python} -m pip install"
    return " ".join((installer, *wanted)) if wanted else None
