"""Queries that both sensetag and CQP accept, for any treebank."""

import re
from itertools import product

_POSIX_CLASS_NAMES = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit"
_CLASS_ESCAPES = r"\w \W \d \D \s \S \h \H \v \V \pL \p{Lu} \P{Ll} \p{^P} \p{L&} \p{Xan}"
_OTHER_REGEXES = r"""
    \N+  \X{2}  .*\b.\b.*  \b\w+\b  .\B.+  (.)\1.*  .*(?<x>.)\k<x>  (.).*\g1  (?!t).*e  .*(?<=e)r  (?=.*a).*e.*
    (?i)the|der  (?i:d)ie  t(?i)HE  (?i)T(?-i)he  (?x) t h e  (?#comment)a  \Q...\E  \Q(\E|\Q)\E
    \x41.*  \x{e4}.*|.*\x{df}.*  \101.*  \o{101}.*  \Aa.*\z  ^d.*$  a{,2}  .{2,3}?  .++  (?>a|ab).+
    [^\W\d_]+  [\W\d]+  [^[:^alpha:]a-m]+  []()[]  [a\-z]+  [\w-]+  [^a-z]+  [.-9]+  [ä-ü].*|.*[ä-ü]
    \p{Han}{2}  \p{Hebrew}+  \p{Latin}{12,}  [\p{Lu}\d]+  \$|\?|\*|\+  \"  ''  [[:<:]]a.*[[:>:]]  über|café
"""
"""Separated by two or more spaces."""

_TOKENS = ['[pos="NOUN"]', '[pos="VERB|AUX"]', '[pos!="PUNCT" & word="..?"]', "[]", '[deprel="nsubj.*"]']
_ONE_TOKEN_TEMPLATES = [
    "<s> {0}",
    "{0} </s>",
    "<s> []? {0}",
    "<s> []{{0,3}} {0}",
    "{0} []{{0,2}} </s>",
    "{0} []* </s>",
    "<s> []* {0} []* </s>",
    "<s> {0} []{{1,6}} </s>",
    "<s> {0}+ </s>",
    "{0} [] </s> <s> []",
    "[] <s> {0}",
    '(<s> | [pos="PUNCT"]) {0}',
    '{0} ([] [] "," | </s>)',
    "<text> []{{0,4}} {0}",
    "{0} []? </text>",
    '<text_genre="b"> []? {0}',
    '{0} [: pos="ADP" :]',
    '[: word!=".*e" :] {0}{{2}}',
    "{0} [rbound(s)]",
    "[lbound(s) & !rbound(s)] {0}",
    '{0} :: match.text_genre="a|c"',
    '{0} [_.text_genre="a" & pos="DET|ADP"]',
    '{0} []* [pos="NUM"] within s',
    '{0} []* [pos="NUM"] within text',
    '{0} []* [pos="NUM"] within 4',
    "a:{0} b:[] :: a.word = b.word",
    "a:{0} [] b:[] :: a.pos = b.pos & a.lemma != b.lemma",
    "a:{0} []{{1,4}} b:[] :: a.lemma = b.lemma within s",
    "a:{0} []* [lemma = a.lemma] within s",
    "a:{0} b:[] :: a.word = b.lemma | b.word = a.lemma",
    '{0} []{{2}} :: match.pos = matchend.pos & matchend.word = ".*[se]"',
    'a:[pos="DET"]? {0} :: a',
    'a:[pos="DET"]? {0} :: !a',
    'a:[pos="DET"]? {0} :: a.word != "the|die"',
    'a:[pos="DET"]? {0} :: a -> a.word = "the|die"%c',
    '<s> a:{0} []* b:[] [pos="PUNCT"] </s> :: a.pos = b.pos',
    "{0} [word = lemma]",
    "{0} [word != lemma];",
]
_TWO_TOKEN_TEMPLATES = ["MU(meet {0} {1} -3 -1)", "MU(meet {0} {1} 2 2)", "MU(meet {0} {1} s)", "{0}+ {1}? </s>"]
_OTHER_QUERIES = [
    *("<s> []* </s>", "<s> [] </s>", "<s> []+ </s> <s> [] [] </s>", '"$"', '[xpos="PRP$"]', '[xpos="$."%l]'),
    *('"' * 4, "'the'", "'''s'", '"?"%l', '"cafe|uber"%d', '"UBER|CAFE"%cd'),
    *('[pos="NOUN" -> word=".*s"]', '[xpos="N.*" & pos!="NOUN"]'),
]


def list_cqp_queries():
    regexes = re.split(r"\s{2,}", _OTHER_REGEXES.strip())
    for escape in _CLASS_ESCAPES.split():
        regexes += [f"{escape}+", f".*[^{escape}].*"]
    for name in _POSIX_CLASS_NAMES.split():
        regexes += [f"[[:{name}:]]+", f".*[[:^{name}:]].*", f"[^[:{name}:]x].*"]
    queries = [f'"{regex}"{flags}' for regex, flags in product(regexes, ["", "%c"])]
    queries += [template.format(token) for template, token in product(_ONE_TOKEN_TEMPLATES, _TOKENS)]
    queries += [
        template.format(*pair) for template in _TWO_TOKEN_TEMPLATES for pair in product(_TOKENS[:2], _TOKENS[1:3])
    ]
    return queries + _OTHER_QUERIES
