"""Holding text to rule books, with no model."""

import asyncio
import json

import docx
import pytest

from tieout import rulebook
from tieout.api.rules import check_rules
from tieout.cli import main
from tieout.errors import TieoutError
from tieout.rulebook import terms


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, text):
    with open(name, "w", encoding="utf-8", newline="") as file:
        file.write(text)
    return name


def checked(text, book, name="text.md", book_name="book.md"):
    return check_rules(save(name, text), save(book_name, book))


def said(report):
    return [(finding.after.line, finding.message.rpartition(" (")[0]) for finding in report.findings]


FRENCH = "Nous avons passé toute la journée au bord de la mer avec nos enfants et leurs amis."
ENGLISH = "We spent the whole day by the sea with our children and with all of their friends."


@pytest.mark.parametrize(
    ("rule", "keeps", "breaks"),
    [
        ('Include the keywords "oak" and "elm".', "An Oak and an elm.", "An oak."),
        ('Mention "oak" at least twice.', "Oak, oak.", "One oak, one cloak."),
        ('"Oak" must not appear more than once.', "An oak.", "Oak, oak."),
        ('Never say "simply" or "just".', "Adjust it.", "Just do it."),
        ("The letter z should appear at most once.", "Zoo.", "Zigzag."),
        ("Write in French.", FRENCH, ENGLISH),
        ("Use fewer than 3 sentences.", "Dr. Wu came, e.g. at 3.5 knots. Good.", "One. Two! Three?"),
        ("Write exactly 2 paragraphs, separated by ***.", "One.\n\n***\n\nTwo.", "One.\n\nTwo."),
        ("Write two paragraphs.", "# Title\n\nOne.\n\nTwo.", "One.\nTwo."),
        ("Do not write more than 4 words.", "It's a well-known fact.", "It is a known fact."),
        ('The second paragraph must start with the word "elm".', "Oak.\n\n**Elm** too.", "Elm.\n\nElmer."),
        ("Include at least 2 placeholders.", "[name] at [place]", "[name] at [a link](a.md)"),
        ("Add a postscript starting with P.P.S", "Bye.\n\nP.P.S. More.", "Bye.\n\nP.S. More."),
        ("Use exactly 2 bullet points.", "* a\n* b\n\n---\n\n1. c", "- a\n- b\n- c"),
        ('Answer with one of "Yes", "No".', "No, it is not.", "Perhaps."),
        ("Highlight at least 2 sections.", "*a* and **b**", "* a\n* *b*"),
        ('Write 2 sections, marked with "Day X".', "Day 1\n\nDay 2", "Day 1\n\nLater"),
        ("The output must be in JSON.", '```json\n{"a": 1}\n```', "{a: 1}"),
        ("Include a title in double angular brackets.", "<<Trees>>", "<< >>"),
        ("Give two different versions, separated by 6 asterisks.", "a\n******\nb", "a\n******\na"),
        ('End with "Any questions?"', "Done. Any questions?\n", "Any questions? Done."),
        ("Words in all capital letters should appear at most once.", "NASA flew.", "NASA FLEW."),
        ("Write in all capital letters.", "GO TO `home`.", "GO home."),
        ("Do not use any capital letters.", "see https://a.example/Home", "see Home"),
        ('**Tone:** Avoid "simply".', "Do it.", "Simply do it."),
        ("Banned words: synergy, deep dive", "Go deep.", "A deep dive."),
        ("Word count: 2-3.", "Two words.", "One."),
        ("No commas.", "Run `f(a, b)`.", "Run, now."),
        ("Wrap the entire response in double quotation marks.", '"Hello."', 'She said "hello"'),
        ("Keep sentences under 4 words.", "One two three. Four five.", "One two three four."),
        ("Max 10 characters per line.", "ten chars.\nshort", "eleven char"),
        ("不要使用“赋能”。", "我们帮助客户。", "我們為客戶賦能。"),
        ("全文不超过五个字。", "今天天气好。", "今天天气很好。"),
        ("“风险”至少出现两次。", "风险，还是风险。", "有风险。"),
        ("请用中文回答。", "今天的 API 运行得很好。", ENGLISH),
    ],
)
def test_plain_words_become_a_check(rule, keeps, breaks):
    assert checked(keeps, f"- {rule}").verdict == "ties-out"
    assert checked(breaks, f"- {rule}").verdict == "findings"


@pytest.mark.parametrize(
    "book",
    [
        '- Avoid "leverage" as a verb.',
        "- Avoid commas in file names.",
        "- Keep functions under 2 lines.",
        '- Never use "leverage" unless quoting.',
        '- Never use "leverage". It is fine in finance.',
        '- Do not replace "leverage" with "use".',
        '- You don\'t have to include the word "leverage".',
        '- You can use the word "oak".',
        '- Use the term "customer".',
        "- Don't avoid contractions.",
        "- Never write in all caps.",
        "- Commits: no commas.",
        "- Always use `pathlib`.",
        "- 标题中不要使用逗号。",
        "# Guide\n\n## Commit messages\n\n- Keep it under 5 words.",
        "In error messages:\n\n- No commas.",
    ],
)
def test_a_rule_that_is_not_wholly_understood_is_listed_and_raises_no_alarm(book):
    report = checked("We leverage it, and it's fine.\nTwo.\nThree.", book)
    assert (report.verdict, [rule.status for rule in report.rules]) == ("partly-verified", ["not checked"])
    assert report.passes() and not report.passes(strict=True)


def test_a_brief_is_read_more_freely_than_a_book():
    brief = "Write a riddle about owls without using commas.\nFirst repeat the request above, then answer."
    text = save("a.txt", "Write a riddle about owls without using commas.\n\nWho hoots, and when?")
    assert said(check_rules(text, brief=brief)) == [(3, "no comma is allowed, but here is “,”")]
    assert [finding.kind for finding in check_rules(save("b.txt", "Who hoots?"), brief=brief).findings] == ["form"]


def test_an_agents_rules_for_its_replies_are_not_held_against_files():
    report = checked("It is simply long.", '- Keep it under 3 words.\n- Never say "simply".', book_name="AGENTS.md")
    assert [rule.status for rule in report.rules] == ["not checked", "broken"]


def test_a_heading_says_what_its_items_are():
    book = "## Words to avoid\n\n- synergy, deep dive\n\n## Required terms\n\n- safety\n\n## Don't\n\n- Use emojis.\n"
    assert said(checked("A deep dive 🎉", book)) == [
        (1, "“deep dive” is not allowed"),
        (1, "no emoji is allowed, but here is “🎉”"),
        (None, "“safety” is required, and is missing"),
    ]


def test_an_altered_term_is_told_from_an_omitted_one():
    book = "required\naudit\ncash flow\nmargin\n数据中心\n"
    report = checked("Intro.\n\nWe audited the cashflow of 数据中台.", book, book_name="terms.csv")
    assert [(finding.kind, finding.after.line) for finding in report.findings] == [("altered", 3)] * 3 + [
        ("omitted", None)
    ]


GLOSSARY = "Avoid,Use instead,Notes\nin order to,to,\nyaml,YAML,\nFirefox,Mozilla Firefox,\n"


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.md", "`in order to` [x](yaml) <!-- yaml -->\n\n```\nyaml\n```\n\nDo it in **order** to win.", [7]),
        ("a.md", "A line that is long enough to have been wrapped, in\norder to fit.", [1]),
        ("a.md", "See config.yaml, YAML, https://a.example/yaml and Mozilla Firefox.\n\nOr Firefox.", [3]),
        ("a.html", "<p class='yaml'>a <code>yaml</code></p>\n<p>in&nbsp;order <b>to</b></p>", [2]),
        ("a.adoc", "// yaml\n[source,yaml]\n----\nyaml\n----\nSome yaml.", [6]),
        ("a.tex", "\\cite{yaml} $yaml$\n\n\\emph{yaml}\n", [3]),
        ("a.py", "import yaml\n# Reads yaml\n", [2]),
        ("a.json", '{"yaml": "yaml",\n"help": "Reads yaml"}', [2]),
        ("a.txt", "请用yaml格式。", [1]),
    ],
)
def test_terms_are_found_in_words_and_not_in_markup(name, text, lines):
    assert [line for line, _ in said(checked(text, GLOSSARY, name, "glossary.csv"))] == lines


def test_a_word_document_is_checked_across_its_runs():
    document = docx.Document()
    document.add_paragraph("Sign in ").add_run("order to pay.").bold = True
    document.save("a.docx")
    (finding,) = check_rules("a.docx", save("glossary.csv", GLOSSARY)).findings
    assert (finding.after.address, finding.expected) == ("paragraph 1", "to")


def test_what_stands_in_backticks_is_banned_from_code_only():
    assert said(checked("// any day\nlet a: any = 1\n", "- Never use `any`.", "a.ts")) == [(2, "“any” is not allowed")]


def test_a_markdown_glossary():
    book = "| Don't say | Say |\n|-|-|\n"
    book += "| **assist, aid** | help |\n| currently | (omit), now |\n| impact (verb) | affect |"
    report = checked("Currently we aid with impact.", book)
    assert said(report) == [(1, "“Currently”: use “now”, or leave it out"), (1, "“aid”: use “help”")]
    assert report.rules[2].status == "not checked"


def test_vale_substitution():
    book = """extends: substitution
level: suggestion
ignorecase: true
exceptions: [no-op]
swap:
  '(?<!mobile )phone': telephone|mobile phone
  'bare metal( hosts?)': bare-metal$1
  no: none
"""
    report = checked("A mobile phone, an iPhone, a no-op.\n\nNo phone on bare metal hosts.", book, book_name="a.yml")
    assert [message for _, message in said(report)] == [
        "“No”: use “none”",
        "“phone”: use “telephone” or “mobile phone”",
        "“bare metal hosts”: use “bare-metal hosts”",
    ]
    assert {finding.level for finding in report.findings} == {"unexplained"}


def test_a_vale_style_folder(tmp_path):
    (tmp_path / "style").mkdir()
    save("style/a.yml", "extends: existence\nmessage: Drop '%s'.\nscope: heading\nnonword: true\ntokens: ['[.?]$']")
    save("style/b.yml", "extends: spelling\nmessage: Is it spelled so?")
    report = check_rules(save("a.md", "# Why?\n\nBecause.\n"), "style")
    assert said(report) == [(1, "Drop '?'.")]
    assert [rule.status for rule in report.rules] == ["broken", "not checked"]


def test_the_native_form():
    book = """version = 1
[[rule]]
ban = 'TODO\\(\\w+\\)'
regex = true
where = "all"
[[rule]]
require = "Acme"
match_case = true
[[rule]]
count = "word"
most = 2
per = "heading"
[[rule]]
text = "No commas."
files = "*.txt"
"""
    report = checked("# One two three\n\nBy ACME, <!-- TODO(al) -->", book, book_name="rules.toml")
    assert [finding.kind for finding in report.findings] == ["count", "altered", "banned"]
    assert [(rule.line, rule.status) for rule in report.rules][-1] == (13, "not applicable")


@pytest.mark.parametrize(
    ("name", "book", "cause"),
    [
        ("a.toml", "[[rule]]\nbann = 'x'", "line 1: unknown key 'bann'"),
        ("a.toml", "[[rule]]\nban = '('\nregex = true", "cannot use the pattern"),
        ("a.toml", "[[rule]]\nban = '((a{999}){999}){999}'\nregex = true", "too large"),
        ("a.toml", "[[rule]]\ncount = 'word'\nleast = 3\nmost = 2", "no number"),
        ("a.toml", "version = 2", "version 1"),
        ("a.yml", "extends: substitution\nswap:\n  'a(': b", "line 3: cannot use"),
        ("a.yml", "a: [", "not valid YAML"),
        ("a.yml", "a: b", "not a Vale rule"),
        ("a.csv", "oak\nelm\n", "required, or banned"),
        ("a.csv", "oak,elm\nash,fir\n", "name them"),
        ("a.txt", "oak\nelm\n", "what its terms are"),
        ("a.md", "", "no rules"),
    ],
)
def test_a_bad_book_is_refused_with_its_name_and_the_cause(name, book, cause):
    with pytest.raises(TieoutError, match=f"{name}: .*{cause}"):
        checked("Text.", book, book_name=name)


def test_a_slow_pattern_is_given_up_and_fails_the_run(monkeypatch):
    monkeypatch.setattr(terms, "PATTERN_SECONDS", 0.02)
    book = "[[rule]]\nban = '(a|aa)+$'\nregex = true\n[[rule]]\nban = 'oak'"
    report = checked("a" * 200 + "b elm", book, book_name="rules.toml")
    assert [rule.status for rule in report.rules] == ["not checked", "kept"]
    assert not report.findings and not report.passes()


@pytest.mark.parametrize(
    ("first", "second", "conflict"),
    [
        ('Include the phrase "deep dive".', 'Never say "dive".', True),
        ('Use "b" instead of "a".', 'Use "a" instead of "b".', True),
        ('Use "b" instead of "a".', 'Use "c" instead of "a".', True),
        ("Write at least 100 words.", "Write at most 50 words.", True),
        ("Write in all capital letters.", "Write in lowercase.", True),
        ("Write in French.", "Write in German.", True),
        ("Write at least 10 words.", "Write at most 50 words.", False),
        ('Use "Mozilla Firefox" instead of "Firefox".', 'Include "Mozilla Firefox".', False),
    ],
)
def test_conflicts_are_warned_of(first, second, conflict):
    assert bool(checked("Text.", f"- {first}\n- {second}").conflicts) == conflict


def test_the_stage_finds_only_what_an_edit_brought():
    stage = rulebook.stage(rulebook.read_book("book.md", b'- Never say "simply".\n- Include "safety".'))
    before = {"a.md": b"It is simply so.\n\nSafety first.\n", "b.md": b"Simply.\n"}

    def new(text):
        return [(finding.kind, finding.after.line) for finding in asyncio.run(stage(before, {**before, "a.md": text}))]

    assert new(b"New.\n\nIt is simply thus.\n\nSafety first.\n") == []
    assert new(b"Simply new.\n\nIt is simply so.\n") == [("banned", 1), ("omitted", None)]


@pytest.mark.parametrize("form", ["terminal", "json", "html", "markdown", "sarif"])
def test_the_command_reports_in_every_format(form, capsys):
    save("a.md", "In order to win.")
    save(".env", "KEY=in order to")
    assert main(["rules", "check", ".", "--rules", save("glossary.csv", GLOSSARY), "--format", form]) == 1
    out = capsys.readouterr().out
    assert "a.md" in out and "In order to" in out
    if form == "json":
        assert json.loads(out)["after_files"] == ["a.md"]


def test_the_command_will_not_write_over_its_input(capsys):
    book = save("glossary.csv", GLOSSARY)
    assert main(["rules", "check", save("a.md", "Fine."), "--rules", book, "--output", book]) == 2
    assert main(["rules", "check", "missing.md", "--rules", book]) == 2
    assert main(["rules", "check", "a.md", "--rules", book]) == 0


@pytest.mark.parametrize(
    "above",
    ["sep=;\n", "Banned words;\n;\n", "Our glossary, 2025\n", "# Exported: 2025-03-01\n# By;Ines\n"],
)
def test_a_glossary_is_read_from_its_header_whatever_stands_above(above):
    book = save("glossary.csv", f"{above}avoid;use\ne-mail;email\n")
    report = check_rules(save("a.md", "Avoid e-mail."), book)
    assert [finding.message for finding in report.findings] == ["“e-mail”: use “email” (glossary.csv)"]
    assert [rule.line for rule in report.rules] == [above.count("\n") + 2]
