"""The languages, one entry each."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache

from tieout.formats.code.language import Language, Token, comment, quoted, remark, verbatim

_SHEBANG = verbatim(r"\A#![^\n]*")
_SLASHES = (remark(r"(?<!:)//"), comment(r"/\*", r"\*/"))
_DOUBLE = quoted('"')
_LONG = quoted('"', multiline=True)
_SINGLE = quoted("'", after=r"(?<!\w)")
_CHARACTER = verbatim(r"'(?:\\.[^'\n]{0,8}|[^'\\\n])'")
_TRIPLE = Token("string", '"""', '(?s:.*?)"""')
_HEREDOC = Token("string", r"""(?<!<)<<[-~]? ?['"]?([A-Z_][A-Z_0-9]*)\b""", r"(?s:.*?)^[ \t]*+\1$")
_BACKSLASH = r"\\$"

PYTHON = Language(
    tokens=(
        _SHEBANG,
        verbatim(r"^# ?(?:%%|-\*- coding)[^\n]*"),
        remark("#"),
        Token("docstring", r"(?:\b[rRuU])?('''|\"\"\")", r"""(?:[^\\'"]++|\\(?s:.)|(?!\1)['"])*+\1"""),
        _DOUBLE,
        quoted("'"),
    ),
    continues=_BACKSLASH,
    indented=True,
    decorator="@",
    definitions=(("function", r"(?:async\s+)?def\s+(\w+)"), ("class", r"class\s+(\w+)")),
)

MAKEFILE = Language(
    # A recipe is the shell's business: its "#" and its keywords are not make's.
    tokens=(_SHEBANG, verbatim(r"(?<=^\t)(?![ \t]*#)[^\n]+?(?=\\?$)"), remark(r"(?<![\\$])#")),
    brackets="",
    begin=r"^(?:(?:export |override )?define|ifn?eq|ifn?def)\b",
    end=r"^(?:endef|endif)\b",
    continues=_BACKSLASH,
    indented=True,
    recipes=True,
    definitions=(
        ("function", r"define\s+(\S+)"),
        ("target", r"(?!\.[A-Z_]+\s*:|ifn?eq\b)((?:\$\([^()]*\)|[^\t:=$]|\$(?!\())++):(?!:*=)"),
    ),
    unordered=("file",),
)

DOCKERFILE = Language(
    tokens=(verbatim(r"^# ?(?:syntax|escape|check) ?=[^\n]*"), remark(r"^[ \t]*#"), _HEREDOC),
    brackets="",
    continues=_BACKSLASH,
    section=r"(?i:FROM)\s",
    definitions=(("stage", r"(?i)FROM\s.*\sAS\s+(\S+)"), ("stage", r"(?i)FROM\s+(?:--\S+\s+)*(\S+)")),
)

TERRAFORM = Language(
    tokens=(
        remark("#"),
        *_SLASHES,
        _HEREDOC,
        Token("string", '"', r'(?:\$\{(?:[^{}\n]|\{[^{}\n]*\})*+\}|[^"\\\n]|\\.)*+"'),
    ),
    definitions=(
        ("resource", r'(?:resource|(data))\s+"?([\w-]+)"?\s+"?([\w-]+)"?\s*\{'),
        ("block", r'([\w-]+)(?:\s+"([^"]*)")?(?:\s+"([^"]*)")?\s*\{'),
    ),
    unordered=("file", "resource", "block"),
)

_LEAN_PREFIX = r"(?:@\[[^\]]*\]\s*)?(?:(?:private|protected|noncomputable|partial|unsafe|nonrec)\s+)*"
LEAN = Language(
    tokens=(comment("/-", "-/"), remark("--"), _LONG, _CHARACTER),
    brackets="()[]{}⟨⟩",
    begin=r"^(?:namespace|section|mutual)\b",
    end=r"^end\b",
    resumes=r"\||(?:deriving|where|termination_by|decreasing_by)\b",
    indented=True,
    decorator=r"@\[[^\]]*\]$",
    definitions=(
        ("theorem", _LEAN_PREFIX + r"(?:(?:theorem|lemma|axiom)\s+([^\s:({\[]+)|example\b)"),
        ("definition", _LEAN_PREFIX + r"(?:def|abbrev|structure|class|inductive|instance)\b\s*([^\s:({\[]*)"),
        ("namespace", r"(?:namespace|section)\b\s*(\S*)"),
    ),
)

_SQL_CREATE = r"(?i)CREATE\s+(?:\w+\s+){0,3}?"
_SQL_NAME = r"""\s+(?:IF\s+NOT\s+EXISTS\s+)?(?:[`"\[]?(\w+)[`"\]]?\.)?[`"\[]?(\w+)"""
SQL = Language(
    tokens=(
        remark("--"),
        remark(r"^#(?= )"),
        Token("string", r"/\*[!+]", r"(?s:.*?)\*/"),
        comment(r"/\*", r"\*/"),
        # Dialects disagree on whether a backslash escapes a quote. Before a delimiter it does not.
        Token("string", "'", r"(?:[^'\\]++|\\(?!'[\s,);])(?s:.)|\\)*+'"),
        Token("string", r"(\$\w*\$)", r"(?s:.*?)\1"),
        quoted('"', escapes=False),
        quoted("`", escapes=False),
    ),
    brackets="()",
    closer="(?i:END)",
    statement=r"(?i:CREATE|ALTER\s+TABLE|INSERT|DROP\s+TABLE|GRANT|GO)\b",
    definitions=(
        ("table", _SQL_CREATE + "TABLE" + _SQL_NAME),
        ("view", _SQL_CREATE + "VIEW" + _SQL_NAME),
        ("index", _SQL_CREATE + "INDEX" + _SQL_NAME),
        ("function", _SQL_CREATE + "(?:FUNCTION|PROCEDURE|TRIGGER)" + _SQL_NAME),
    ),
)

DOT = Language(
    tokens=(*_SLASHES, remark("^#"), _LONG, Token("string", r"= ?<", r"(?:[^<>]++|<[^<>]*+>)*+>")),
    definitions=(("graph", r'(?:strict\s+)?(?:di|sub)?graph\b\s*+"?([^"{\[]*+)"?\s*+\{'),),
    unordered=("graph", "block"),
)

MERMAID = Language(
    tokens=(remark(r"%%(?![{\n])(?<!\}%%)"), _LONG),
    brackets="[]",
    loose="]",
    begin=r"^(?:subgraph|loop|alt|opt|par|critical|break|rect|box)(?: (?![-=])|$)|^note [^:]*$|\{$",
    end=r"^end(?: note)?;?$|^\}",
    definitions=(("graph", r'subgraph\s+"?([^"\[]*)'), ("class", r"(?:class|state)\s+(\w+).*\{")),
)

D2 = Language(
    tokens=(
        comment('"""', '"""'),
        remark("#"),
        _DOUBLE,
        _SINGLE,
        Token("string", r"(?<=: )(\|++)", r"(?s:.*?)\1"),
    ),
    brackets="[]{}",
    definitions=(("block", r"([^:{]+)(?::[^{]*)?\{"),),
)

SPICE = Language(
    tokens=(remark(r"^[ \t]*\*"), remark(r";|//|(?<!\S)\$(?= )")),
    brackets="(){}",
    begin=r"^\.(?i:subckt|control|if)\b",
    end=r"^\.(?i:ends|endc|endif)\b",
    resumes=r"[ \t]*\+",
    definitions=(("subcircuit", r"(?i)\.subckt\s+(\S+)"), ("model", r"(?i)\.model\s+([^\s(]+)")),
)

CSOUND = Language(
    tokens=(remark(";"), *_SLASHES, _DOUBLE, Token("string", r"\{\{", r"(?s:.*?)\}\}")),
    begin=r"^(?:instr|opcode)\b|^if\b.*\b[ik]?then$|^(?:while|until)\b.*\bdo$|<Cs\w++[^<>]*+>",
    end=r"^(?:endin|endop|endif|fi|od|enduntil)\b|</Cs\w+>",
    continues=r"[\\,]$",
    definitions=(("instrument", r"instr\s+(\w+)"), ("function", r"opcode\s+(\w+)"), ("section", r"<(Cs\w+)")),
)

_REGEX_BODY = r"(?:\\.|\[(?:\\.|[^\]\\\n])*+\]|[^/\\\n\[])*+/"
_REGEX = Token("string", r"(?:(?<=[=(,])|(?<=[=(,:] )|(?<=matches )|(?<=return ))/(?![/*\s>])", _REGEX_BODY)

YARA = Language(
    tokens=(*_SLASHES, _DOUBLE, _REGEX),
    section=r"(?:meta|strings|condition)\s*:",
    definitions=(
        ("rule", r"(?:(?:private|global)\s+)*rule\s+(\w+)"),
        ("section", r"(meta|strings|condition)\s*:"),
    ),
)

FEA = Language(
    tokens=(remark("#"), _LONG),
    definitions=(
        ("feature", r"feature\s+(\w+)[^;]*\{"),
        ("lookup", r"lookup\s+([\w.]+)[^;]*\{"),
        ("table", r"table\s+(\S+)\s*\{"),
        ("class", r"(@[\w.-]+)\s*="),
    ),
)

QASM = Language(
    tokens=(*_SLASHES, _DOUBLE),
    definitions=(("function", r"(?:def|defcal)\s+(\w+)"), ("gate", r"gate\s+(\w+)")),
)

LILYPOND = Language(
    tokens=(comment(r"%\{", r"%\}"), remark(r"(?<!\\)%"), _LONG),
    brackets="{}",
    begin=r"(?<![\\<])<<",
    end=r"(?<![\\_^-])>>",
    definitions=(("block", r"([A-Za-z][\w-]*)\s*=.*(?:\{|<<)"), ("block", r"\\(header|score|book|paper|layout)\b")),
)

_COMMAND = r"(?:^|(?<=[;&|()])|(?<=\bthen)|(?<=\belse)|(?<=\bdo))\s*+\b"
SHELL = Language(
    tokens=(
        _SHEBANG,
        verbatim(r"\\[^\n]"),
        remark(r"(?<![^\s;])#"),
        _HEREDOC,
        Token("string", '"', r'(?:\$\((?:[^()\n]|\([^()\n]*\))*+\)|[^"\\]|\\(?s:.))*+"'),
        quoted("'", multiline=True, escapes=False),
    ),
    brackets="(){}",
    loose=")",
    begin=_COMMAND + r"(?:if|case|for|while|until|select)(?=[\s(])",
    end=_COMMAND + r"(?:fi|esac|done)(?![\w=-])",
    continues=r"(?:\\|&&|\|)$",
    definitions=(("function", r"function\s+([\w:.-]+)"), ("function", r"([\w:.-]+)\s*\(\)")),
)

_MODIFIERS = r"(?:[a-z]+(?:\(\w+\))?\s+){0,4}?"
C = Language(
    tokens=(_SHEBANG, *_SLASHES, _TRIPLE, _DOUBLE, _CHARACTER),
    continues=_BACKSLASH,
    decorator=r"@\w|#\[|\[\w.*\]$|template\s*<.*>$",
    definitions=(
        ("function", _MODIFIERS + r"(?:function\*?|func|fn|fun)\s+(?:\([^()]*\)\s*)?([\w$]+)"),
        ("class", _MODIFIERS + r"(?:class|struct|enum|interface|trait|union|message|service)\s+(\w+)[^;=]*\{"),
        ("class", r"type\s+(\w+)[^;]*\{"),
        ("function", _MODIFIERS + r"(?:const|let|var)\s+([\w$]+)\s*=[^{]*(?:=>|\bfunction\b)"),
        (
            "function",
            r"(?!(?:if|for|foreach|while|switch|catch|else|do|return|try|using|lock|match|when|new)\b)"
            r"[^=(){}.]*?(?<![\w:~$])([\w:~$]++)\s*\((?:[^(){};]|\([^()]*\))*+\)[^(){};=]*\{",
        ),
    ),
)
GO = replace(C, tokens=(verbatim(r"^//go:[^\n]*"), *C.tokens, quoted("`", multiline=True, escapes=False)))
RUST = replace(C, tokens=(*_SLASHES, Token("string", r'\bb?r(#*)"', r'(?s:.*?)"\1'), _LONG, _CHARACTER))
JAVASCRIPT = replace(C, tokens=(_SHEBANG, *_SLASHES, _DOUBLE, _SINGLE, quoted("`", multiline=True), _REGEX))
CSS = Language(
    tokens=(comment(r"/\*", r"\*/"), remark(r"(?<!\S)//"), _DOUBLE, _SINGLE),
    definitions=(("rule", r"([^{};]+)\{"),),
)

BY_FORMAT = {
    "python": PYTHON,
    "makefile": MAKEFILE,
    "dockerfile": DOCKERFILE,
    "terraform": TERRAFORM,
    "lean": LEAN,
    "sql": SQL,
    "dot": DOT,
    "mermaid": MERMAID,
    "d2": D2,
    "spice": SPICE,
    "csound": CSOUND,
    "yara": YARA,
    "fea": FEA,
    "qasm": QASM,
    "lilypond": LILYPOND,
    "shell": SHELL,
    "c": C,
    "go": GO,
    "rust": RUST,
    "javascript": JAVASCRIPT,
    "css": CSS,
}


def infer(text: str) -> Language:
    """A language for a program of unknown kind, whose comment marker is the one that most often starts a line."""
    markers = Counter(re.findall(r"(?m)^[ \t]*+(//|#|--|;|%|!)[/#;%!-]*+ ", text))
    return _with_marker(markers.most_common(1)[0][0] if markers else "#")


@cache
def _with_marker(marker: str) -> Language:
    comments = _SLASHES if marker == "//" else (remark(rf"(?<!\S){marker}"),)
    return Language(
        tokens=(_SHEBANG, *comments, _TRIPLE, _DOUBLE, verbatim(r"(?<!\w)'[^'\n]{0,200}'(?!\w)")),
        continues=_BACKSLASH,
        indented=True,
        closer="(?i:end)",
        definitions=(
            ("function", _MODIFIERS + r"(?:defp?|function|sub|subroutine|proc|procedure|fn|func?)\s+([\w.:!?]+)"),
            ("function", r"\((?:defun|defn|define|defmacro)\s+\(?([^\s()]+)"),
            ("class", _MODIFIERS + r"(?:class|module|defmodule|struct)\s+([\w.:]+)"),
        ),
    )
