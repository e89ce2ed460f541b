"""Random damage for bytes, for lines of text and for JSON. Each function takes a `random.Random`."""

import copy
import re

NUMBERS = [0, 1, -1, 2, 3, 7, 16, 127, 128, 255, 256, 401, 511, 512, 32767, 32768, 65536, 2048000]
NUMBERS += [-2, -129, -40000, 2**31 - 1, -(2**31) + 1, 2**31, 2**63, 10**25]
TEXTS = [
    "",
    " ",
    "x",
    "None",
    "0",
    "-1",
    "1.5",
    "²",
    "٣",
    "é" * 200,
    "x" * 201,
    "a\nb",
    "a\0b",
    "=1+1",
    "?a:",
    "𐍈",
]
TEXTS += ['"', "\\", "$", "<b>&", "{0}", "%s", "..", "nan", "inf", "1e400", "9" * 5000, "\u202e", "\ufeff"]
VALUES = [*NUMBERS, *TEXTS, None, True, False, 0.5, -1e300, float("nan"), float("inf"), "\ud800"]
VALUES += [[], {}, [[]], [0], [0, 0], [[0, 0]], [""], [None], {"": 0}]
_MARKS = [*(bytes([mark]) for mark in b"\"'\\,;=#{}[]*$\n\r\t\0\xff\xc3 "), b"_(", b"TRUE", b"FALSE", b'""']
_TOKEN = re.compile(rb'"[^"\n]*"|-?\d+|[A-Za-z_]+')


def damaged_bytes(content, chance):
    start = chance.randrange(len(content) + 1)
    stop = start + chance.choice([0, 1, 1, 2, 9, 200])
    other = chance.randrange(len(content) + 1)
    filling = chance.choice([b"", chance.randbytes(1), chance.choice(_MARKS), content[other : other + 20]])
    return content[:start] + filling + (content[stop:] if chance.random() < 0.95 else b"")


def _other_token(token, content, chance):
    """Mostly of the same kind, which gets past the syntax to the code behind it."""
    is_number = token[-1:].isdigit()
    if chance.random() < 0.4:
        alike = [each for each in _TOKEN.findall(content) if each[-1:].isdigit() == is_number]
        return chance.choice(alike or [token])
    if is_number != (chance.random() < 0.15):
        return str(chance.choice(NUMBERS)).encode()
    text = chance.choice(TEXTS).encode()
    return b'"%b"' % text if token.startswith(b'"') else text


def damaged_text(content, chance):
    lines = content.split(b"\n")
    for _ in range(chance.choice([1, 1, 2, 4])):
        at, kind = chance.randrange(len(lines)), chance.random()
        if kind < 0.65 and (tokens := list(_TOKEN.finditer(lines[at]))):
            token = chance.choice(tokens[1:] or tokens)
            other = _other_token(token[0], content, chance)
            lines[at] = lines[at][: token.start()] + other + lines[at][token.end() :]
        elif kind < 0.8:
            lines[at : at + chance.choice([1, 1, 4])] = [b""]
        elif kind < 0.88:
            lines.insert(at, chance.choice(lines))
        else:
            lines[at] = damaged_bytes(lines[at], chance)
    return b"\n".join(lines)


def _places(data, path=""):
    """Each container with each of its keys, under a path that leaves out list indexes."""
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        inner = f"{path}.{key if isinstance(data, dict) else ''}"
        yield inner, data, key
        yield from _places(data[key], inner)


def damaged_json(data, chance):
    """A key that occurs once is as likely to be hit as one that occurs a thousand times."""
    data = copy.deepcopy(data)
    for _ in range(chance.choice([1, 1, 2])):
        kinds = {}
        for path, holder, key in _places(data):
            kinds.setdefault(path, []).append((holder, key))
        if not kinds:
            break
        alike = chance.choice(list(kinds.values()))
        (holder, key), (other, other_key), kind = chance.choice(alike), chance.choice(alike), chance.random()
        if kind < 0.12:
            del holder[key]
        elif kind < 0.25:
            holder[key] = copy.deepcopy(other[other_key])
        else:
            same_type = [each for each in VALUES if type(each) is type(holder[key])]
            holder[key] = copy.deepcopy(chance.choice(same_type if kind < 0.85 and same_type else VALUES))
    return data
