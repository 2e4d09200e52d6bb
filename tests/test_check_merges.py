"""Files that are merged, split or regrouped keep every value in its place."""

from checking import check, check_files, edit, only, quiet, without

DEFAULTS = """\
workers: 2
database:
  host: localhost
  port: 5432
  pool: 5
cache:
  # entries older than this are refetched
  ttl: 600
  enabled: false
log_level: debug
"""
LIVE = "workers: 8\ndatabase:\n  host: db.internal\ncache:\n  enabled: true\nlog_level: error\n"
MERGED = """\
workers: 8
database:
  host: db.internal
  port: 5432
  pool: 5
cache:
  # entries older than this are refetched
  ttl: 600
  enabled: true
log_level: error
"""


def overlay(merged):
    asked = "Fold the two into settings.yaml, with the live values taking precedence"
    return check_files({"defaults.yaml": DEFAULTS, "live.yaml": LIVE}, {"settings.yaml": merged}, asked)


def test_settings_laid_over_each_other_tie_out():
    report = overlay(MERGED)
    quiet(report, "merged")
    assert "live.yaml wins" in report.patterns[0].summary


def test_one_conflict_that_went_the_other_way_is_found():
    assert only(overlay(edit(MERGED, "error", "debug")), "debug", "changed").expected == "error"


def test_a_setting_or_comment_lost_in_an_overlay_is_found():
    only(overlay(without(MERGED, "pool")), "pool", "lost")
    only(overlay(without(MERGED, "# entries")), "entries older", "stripped")


def card(name, number):
    return f"BEGIN:VCARD\nVERSION:3.0\nFN:{name}\nTEL:+44 20 7946 0{number}\nEND:VCARD\n"


def test_a_repeat_that_survives_a_merge_is_found_only_if_repeats_were_to_go():
    ada, ben, cy = card("Ada Finch", 101), card("Ben Otter", 102), card("Cy Marten", 103)
    before, after = {"home.vcf": ada + ben, "work.vcf": ben + cy}, {"all.vcf": ada + ben + ben + cy}
    only(check_files(before, after, "Merge these into all.vcf without duplicates"), "Ben Otter", "duplicated")
    quiet(check_files(before, after, "Merge these into all.vcf"), "merged")


def test_a_record_just_over_the_edge_of_its_month_is_misfiled():
    days = [f"2025-0{month}-{day:02}" for month in (4, 5, 6) for day in (1, 9, 17, 28)]
    entries = [f"{day} Shop {n}\n  Expenses:Food  ${n + 11}.25\n  Assets:Cash\n" for n, day in enumerate(days)]

    def split(first, second):
        pieces = {"2025-04": entries[:first], "2025-05": entries[first:second], "2025-06": entries[second:]}
        after = {f"books 4 {name}.ledger": "\n".join(piece) for name, piece in pieces.items()}
        return check_files({"books.ledger": "\n".join(entries)}, after, "One file per month")

    quiet(split(4, 8), "split")
    only(split(4, 9), "2025-06-01", "misfiled")


def test_an_item_that_left_its_section_in_a_regrouping_is_misfiled():
    weeks = {
        "Week 1": [("Indoor", "paint the hall"), ("Garden", "prune the roses"), ("Indoor", "bleed the radiators")],
        "Week 2": [("Garden", "turn the compost"), ("Indoor", "descale the kettle"), ("Garden", "sow the beans")],
        "Week 3": [("Indoor", "oil the hinges"), ("Garden", "mend the fence"), ("Indoor", "wash the curtains")],
    }
    before = "\n".join(f"## {w}\n\n" + "".join(f"- {k}: {job}\n" for k, job in jobs) for w, jobs in weeks.items())

    def grouped():
        after = "".join(
            f"## {week}\n\n"
            + "".join(
                f"### {kind}\n\n" + "".join(f"- {job}\n" for k, job in jobs if k == kind) + "\n"
                for kind in ("Indoor", "Garden")
            )
            for week, jobs in weeks.items()
        )
        return check("jobs.md", before, after, "Group each week's jobs under Indoor and Garden and drop the prefixes")

    quiet(grouped(), "regrouped")
    weeks["Week 3"].append(weeks["Week 1"].pop())
    only(grouped(), "bleed the radiators", "misfiled")
