"""Identifiers for a log's names, which may be any text."""

import keyword
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_LONGEST = 40  # characters, before a suffix
_JAVASCRIPT = """arguments await case catch const debugger default delete do enum eval export extends false
function implements instanceof interface let new null package private protected public static super switch
this throw true typeof undefined var void constructor Array Date Error Infinity Map Math NaN Number Object
String TypeError RangeError"""
_C = """alignas alignof and_eq asm auto bitand bitor bool char char8_t char16_t char32_t co_await co_return
co_yield compl concept const_cast consteval constexpr constinit decltype double dynamic_cast explicit extern
float friend goto inline int long mutable namespace noexcept not_eq nullptr operator or_eq register
reinterpret_cast requires restrict short signed sizeof static_assert static_cast struct template thread_local
typedef typeid typename typeof_unqual union unsigned using virtual volatile wchar_t xor xor_eq
atan cos exp fabs floor fmod isnan log pow rint sqrt memset strcmp size_t errno linux unix i386 stdin stdout
stderr main math_errhandling BUFSIZ EOF HUGE INFINITY MAXFLOAT NAN NULL"""
_OWN = """self math datetime typing abs all any dict getattr hasattr int isinstance len list max min
next range repr round
set str struct tuple vars zip ValueError observation time player done
item act correct reset restore state is_full unused zeros read objects comment note gap result"""
_RESERVED = frozenset([*keyword.kwlist, *_JAVASCRIPT.split(), *_C.split(), *_OWN.split()])
# Families of macros in C's headers.
_MACRO = re.compile(
    r"(M|FP|HUGE|MATH|SEEK|EXIT|U?INT\w*|DBL|FLT|RAND|L_tmpnam|FILENAME|FOPEN|TMP)_.*|SNAN\w*"
)


class Identifiers:
    """Gives out names that are valid in every language, and that differ from one another.

    Args:
        taken: names that the file's fixed parts use.
        prefix: begins the names of functions and constants, in a language whose files share one scope.

    Attributes:
        variables: the names that `new` has given out.
    """

    def __init__(self, taken: Iterable[str], is_ascii: bool, prefix: str = "") -> None:
        self.variables: list[str] = []
        self._prefix = prefix
        self._taken = {*_RESERVED, *taken}
        self._is_ascii = is_ascii
        self._uses: Counter[str] = Counter()

    def new(self, text: str, fallback: str = "value") -> str:
        """A name as near to a text as may be. The fallback begins it if no letter does."""
        self.variables.append(self._unique(self._stem(text, fallback)))
        return self.variables[-1]

    def function(self, text: str) -> str:
        return self._unique(self._prefix + self._stem(text, "value"))

    def constant(self, text: str) -> str:
        return self._unique(self._prefix.upper() + self._stem(text.upper(), "VALUE"))

    def _stem(self, text: str, fallback: str) -> str:
        stem = cleaned(text, self._is_ascii)
        return stem if stem[:1].isidentifier() else f"{fallback}_{stem}".rstrip("_")

    def _unique(self, stem: str) -> str:
        name = f"{stem}_" if stem in _RESERVED or _MACRO.fullmatch(stem) else stem
        while name in self._taken:
            self._uses[stem] += 1
            name = f"{stem}_{self._uses[stem] + 1}" + "_" * bool(_MACRO.fullmatch(f"{stem}_"))
        self._taken.add(name)
        return name


def cleaned(text: str, is_ascii: bool) -> str:
    """A text's letters and digits, with one underscore for whatever lies between them."""
    text = unicodedata.normalize("NFKD" if is_ascii else "NFKC", text)
    if is_ascii:
        text = "".join(each for each in text if not unicodedata.combining(each))
    kept = (each if _is_letter_or_digit(each, is_ascii) else " " for each in text[: 4 * _LONGEST])
    return "_".join("".join(kept).split())[:_LONGEST].rstrip("_")


def _is_letter_or_digit(character: str, is_ascii: bool) -> bool:
    # Older engines know only the letters of an older Unicode.
    is_known = unicodedata.ucd_3_2_0.category(character)[0] in "LMN"
    return is_known and f"a{character}".isidentifier() and (character.isascii() or not is_ascii)
