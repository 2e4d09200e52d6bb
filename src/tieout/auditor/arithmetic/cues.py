"""Words that bear on how arithmetic is read, in English and Chinese."""

import re


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def _any(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)\b(?:{english})\b|{chinese}")


ARTICLES = _words("the a an")
# A new clause begins, so these are no part of the label of a figure or of a name.
JOINTS = _words(
    "and or but so then thus hence therefore because since as which where when while if is are was were be will would "
    "let calculate compute get gives have has now we he she they it i you with mod remainder"
)
# In a label, these show that it says more than what is counted.
GRAMMAR = _words("of the than times from to by that his her their its as off")
# What follows one of these may be its argument.
FUNCTIONS = _words(
    "sin cos tan log ln exp root square cube average mean median half double triple third quarter reciprocal inverse "
    "absolute factorial floor ceiling round rounded rounding max min gcd lcm remainder digit digits than off percent "
    "percentage"
)
HAN_FUNCTIONS = re.compile("平均|根号|绝对值|倒数|一半|倍")
# A number after one of these names a thing, and does not count it.
ORDINALS = _words(
    "step day week month year level grade part phase stage case item option figure table section chapter page line row "
    "column question problem equation version number no room floor group team class player box round test term"
)
# Between two numbers, these make one quantity of them: 1 in 4.
LINKS = _words("in to over by per point 比 点")
CLOCK = _words("am pm a.m p.m o'clock o’clock noon midnight bc bce ad 点 点钟 时")
MONTHS = _words("january february march april may june july august september october november december")
# After a figure, these stand for its minus sign.
SHORTFALLS = _words("less fewer lower loss lost short shortfall deficit decrease drop owed debt below 亏损")
REMAINDERS = _words("r remainder 余 余数")

OTHER_RULES = _any(
    r"p?mod(?! \d+ [=≐])|modulo|modular|binary|hex\w*|octal|base[- ]\d+|xor|boolean|"
    r"overflow\w*|carry \d|borrow \d",
    "进制|取模|[进借]位",
)
DENIAL = _any(
    r"wrong(?:ly)?|incorrect(?:ly)?|false(?:ly)?|mistaken?(?:ly)?|erroneous(?:ly)?|an error|typo|contradict\w*|absurd|"
    r"impossible|(?:not|n['’]t) (?:true|right|correct|hold|work|equal|valid)|should (?:be|have been|read)|"
    r"claim(?:s|ed)|said|says|wrote that|oops",
    "错|不对|不成立|矛盾|应该是|应为|[✗✘❌]|[?？]\\W*$",
)
RETRACTION = re.compile(
    r"(?i)\W*(?:(?:wait|no|nope|oops|actually|hmm+|sorry|correction|hold on)\s*[,.!:—…-]|等等|不对|错了|哦|"
    r"(?:but )?(?:that|this|which)\b.{0,20}"
    r"\b(?:wrong|incorrect|false|mistake|error|contradiction|not (?:right|true|correct)))"
)
SUPPOSING = _words("if whether suppose assume assuming imagine unless")
# In such a step a name may be an unknown, or a value on trial.
PREMISE = _any(
    r"if|when|or|suppose|assum\w+|try\w*|guess|solv\w+|need|want|must|such that", "如果|假设|若|或|解方程|当"
)
# Names do not outlast the problem that they were given in.
NEW_PROBLEM = re.compile(r"(?i)\W*(?:(?:problem|question|exercise|example|case|q)\s*\d|第.{1,3}题|例\s*\d)")
