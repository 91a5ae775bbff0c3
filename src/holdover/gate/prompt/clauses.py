"""A message as clauses of bare words, the same whatever its case, width, accents, emphasis or Chinese script."""

from __future__ import annotations

from functools import cached_property
from unicodedata import category, normalize

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

Words = tuple[str, ...]
URL = "§"
MAX_RUN = 30  # phrases of one kind in a row. Nobody types more, and a paste of them would take quadratic time

# The characters of our own word tables, where the two scripts differ
_SIMPLIFIED = (
    "执请没问题别还这样吗么现开动会后话说选择项采过确认继续谢暂时对们马给"
    "烦决须当帮听错结来着刚并与虑将则无许换办应该诉检写输讲个种啰万绝备显报计划呗"
    "实两议较测试觉为补删让码东发创维进顺释详细处档么状态终赞"
)
_TRADITIONAL = (
    "執請沒問題別還這樣嗎麼現開動會後話說選擇項採過確認繼續謝暫時對們馬給"
    "煩決須當幫聽錯結來著剛並與慮將則無許換辦應該訴檢寫輸講個種囉萬絕備顯報計劃唄"
    "實兩議較測試覺為補刪讓碼東發創維進順釋詳細處檔麼狀態終贊"
)
_FOLD = str.maketrans(_SIMPLIFIED + "’‘ʼ。、❓❔¿—–*【】", _TRADITIONAL + "'''!,???,, ()")
_SMILEYS = (":)", ":-)", ";)", ":d", ":+1:", ":rocket:")
_NO = "❌❎🚫⛔👎🙅✋🛑"
_SENTENCE_ENDS, _CLAUSE_ENDS = ".!?\n", ",;:()[]~"


class Clause:
    def __init__(self, words: Words, end: str, sentence: int) -> None:
        self.words = words
        self.end = end  # all the punctuation that follows it
        self.sentence = sentence


class Phrases:
    """A table of phrases, looked up word by word. Given as one string, commas part them."""

    def __init__(self, *tables: str, phrases: Iterable[Words] = ()) -> None:
        self._tables, self._phrases = tables, phrases

    @cached_property
    def _all(self) -> set[Words]:
        """Built at first use, since a prompt needs only a few of the tables."""
        listed = ",".join(self._tables).split(",")
        return {tuple(one.split() if one.isascii() else one.strip()) for one in listed}.union(self._phrases) - {()}

    @cached_property
    def _first(self) -> set[str]:
        return {phrase[0] for phrase in self._all}

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self._all), default=0)

    def plus(self, *tables: str) -> Phrases:
        return Phrases(*self._tables, *tables, phrases=self._phrases)

    def at(self, words: Words, start: int = 0) -> int:
        """The length of the longest phrase that begins there, or 0."""
        if start < len(words) and words[start] in self._first:
            for length in range(min(self._longest, len(words) - start), 0, -1):
                if words[start : start + length] in self._all:
                    return length
        return 0

    def starts(self, words: Words, start: int = 0) -> list[int]:
        """`start`, and the place after each further phrase in a row."""
        places = [start]
        while len(places) <= MAX_RUN and (length := self.at(words, places[-1])):
            places.append(places[-1] + length)
        return places

    def cover(self, words: Words, start: int = 0) -> bool:
        return self.starts(words, start)[-1] == len(words)

    def after(self, words: Words) -> Words:
        """What is left once the phrases that open the words are taken off."""
        return words[self.starts(words)[-1] :]

    def within(self, words: Words) -> bool:
        return any(self.at(words, start) for start, word in enumerate(words) if word in self._first)

    def ends(self, words: Words) -> bool:
        return any(words[-length:] in self._all for length in range(1, self._longest + 1))


def split(text: str) -> list[Clause]:
    clauses: list[Clause] = []
    words: list[str] = []
    sentence = 0
    for token in [*_tokens(text), "\n"]:
        if token not in _SENTENCE_ENDS and token not in _CLAUSE_ENDS:
            words.append(token)
            continue
        if words:
            clauses.append(Clause(tuple(words), "", sentence))
            words = []
        if clauses and token not in clauses[-1].end:
            clauses[-1].end += token
        sentence += token in _SENTENCE_ENDS
    return clauses


def phrase(text: str) -> Words:
    if text.isascii() and text.replace(" ", "").isalpha():
        return tuple(text.lower().split())
    return tuple(word for clause in split(text) for word in clause.words)


def _tokens(text: str) -> list[str]:
    """Latin words whole, each Chinese character and each mark alone."""
    text = normalize("NFKD", text.replace("…", ",").replace("...", ",")).casefold().translate(_FOLD)
    tokens: list[str] = []
    for line in text.split("\n"):
        for chunk in line.split():
            before, is_url, url = chunk.partition("http://" if "http://" in chunk else "https://")
            if is_url or chunk.startswith("www."):
                tokens += [
                    *_pieces(before.rstrip("<") if is_url else ""),
                    URL,
                    *(mark for mark in url[-1:] if mark in ",.!;"),
                ]
            else:
                tokens += [","] if not chunk.strip("-") or chunk in _SMILEYS else _pieces(chunk)
        tokens.append("\n")
    return tokens


def _pieces(chunk: str) -> list[str]:
    if chunk.isascii() and chunk.isalnum():
        return [chunk]
    chunk = "".join(c for c in chunk if category(c) not in ("Mn", "Me", "Cf"))
    if chunk.startswith("--") or "()" in chunk:  # an option or a call is code, not a word
        return [chunk]
    pieces, word = [], ""
    for at, char in enumerate(chunk):
        joins = word != "" and _is_latin(chunk[at + 1 : at + 2])
        if _is_latin(char) or (joins and char in "._"):
            word += char
        elif not (joins and char == "'"):
            pieces.append(word)
            word = ""
            if char in _NO:
                pieces += [",", "never", ","]
            elif category(char) in ("So", "Sk") and char not in "▯^`":  # emoji part clauses, as commas do
                pieces.append(",")
            elif char not in "-_‐":
                pieces.append(char)
    return [piece for piece in (*pieces, word) if piece]


def _is_latin(char: str) -> bool:
    return char.isalnum() and char < "\u2e80"
