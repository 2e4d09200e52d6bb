"""Put the words of a Chinese rule into the English ones that the grammar reads. What has no entry stays as it is."""

from __future__ import annotations

import re

from tieout.checker.tokens import simplified
from tieout.rulebook.grammar.clause import QUOTE

_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10_000}
_NUMERAL = re.compile(r"[零一二两三四五六七八九十百千万]+(?=个|字|次|句|段|行|条|到|至)")
_LIST = rf"{QUOTE}(?:(?:, ?|和|或者?|与|以?及)?{QUOTE})*"
_NOT = "不要|不得|不能|不可以?|不应该?|不准|不允许|不许|请勿|切勿|禁止|严禁|避免|别|勿"
_USE = "使用|采用|写作|写成|称为|用|写|说"
_LANGUAGES = {"中": "Chinese", "汉": "Chinese", "英": "English", "日": "Japanese", "韩": "Korean", "法": "French"}
_LANGUAGES |= {"德": "German", "俄": "Russian", "西班牙": "Spanish"}

# In order: first the turns of phrase whose words change places, then single words, the longer before the shorter.
_PHRASES = (
    (
        rf"(?:{_USE})({_LIST})(?:来)?(?:代替|替代|取代|,? ?而不是|,? ?而非|,? ?(?:{_NOT}|不)(?:{_USE}))({_LIST})",
        r" use \1 instead of \2 ",
    ),
    (
        rf"[将把]?({_LIST})(?:一律|统一|应该?|必须)*(?:改为|改成|替换为|替换成|换成|写作|写成)({_LIST})",
        r" replace \1 with \2 ",
    ),
    (rf"第(\d+)段(?:必须|应该?|要)?以({QUOTE})开[头始]", r" paragraph \1 must start with \2 "),
    (rf"以({QUOTE})(?:作为)?开[头始]", r", start with \1 "),
    (rf"以({QUOTE})(?:作为)?结[尾束]", r" end with \1 "),
    (r"(至少|最多|至多)(出现|使用|包含|包括|有|写)", r"\2\1"),
    (rf"(?:{_NOT}|不)(?:超过|多于)|最多|至多", " at most "),
    (rf"(?:{_NOT}|不)(?:少于|低于)|至少", " at least "),
    (r"(\d+) ?[到至~～] ?(\d+)", r"\1 to \2"),
    *((rf"(?:使用|用|以)(?:简体|繁体)?{name}[文语]", f" use {english} ") for name, english in _LANGUAGES.items()),
)
_WORDS = {
    "全文|正文|文章|文档|文中|回答|回复|答案|内容|字数|篇幅|总共": "text",
    "每个句子|每一?句话?": "each sentence",
    "每个段落|每一?段": "each paragraph",
    "每一?行": "each line",
    "个?字符": "characters",
    "个?(?:单词|汉字|字)|(?<=\\d)个?词": "words",
    "个?句子|句话?": "sentences",
    "个?段落|段": "paragraphs",
    "[个条]?(?:要点|项目符号)": "bullets",
    "(?<=\\d)行": "lines",
    "次": "times",
    "以内|之内|以下|或更少": "or fewer",
    "以上|或更多": "or more",
    "超过|多于": "more than",
    "少于": "fewer than",
    "恰好|正好": "exactly",
    "大约|约": "about",
    "关键词|词语|术语|短语": "the words",
    "逗号": "commas",
    "分号": "semicolons",
    "感叹号|叹号": "exclamation marks",
    "问号": "question marks",
    "破折号": "em dashes",
    "表情符号": "emojis",
    "小写(?:字母)?": "in lowercase",
    "大写(?:字母)?": "capital letters",
    "禁用": "do not use",
    _NOT: "do not",
    "包含|包括|含有|提到|提及|出现": "include",
    "使用|采用|用": "use",
    "必须|务必|应该|应当|需要|应|须|要": "must",
    "全部|所有": "all",
    "任何": "any",
    "或者?": "or",
    "和|与|以及|及|并且?|且": "and",
    "请|一律|一词|这个词|等词|控制在|分为|撰写|书写|输出|格式|[的中在有写为]|之间": "",
}


def _value(numeral: str) -> int:
    total = digit = 0
    for character in numeral:
        if character in _DIGITS:
            digit = _DIGITS[character]
        else:
            total, digit = total + (digit or 1) * _SCALES[character], 0
    return total + digit


def in_english(masked_rule: str) -> str:
    text = simplified(masked_rule).translate(str.maketrans("，、：（）", ",,:()"))
    text = _NUMERAL.sub(lambda match: str(_value(match[0])), text)
    text = re.sub(r" ?(\d+) ?(?=[^\x00-\x7f⟧])", r" \1", text).replace("⟧⟦", "⟧, ⟦")
    for source, english in _PHRASES:
        text = re.sub(source, english, text)
    for source, english in _WORDS.items():
        text = re.sub(source, f" {english} ", text)
    return re.sub(r" +", " ", re.sub(r"(?<=\w)(?=⟦)", " ", text)).replace(" ,", ",")
