"""Documents with one thing wrong, as an editor, a locale or another producer might leave them."""

import copy

from lxml import etree

WORDS = (
    *("", " ", "NaN", "INF", "-INF", "0", "-1", "1", "2", "3", "0.5", "7.5", "100", "999", "20000"),
    *("1e-320", "1e-29", "1e9", "9e29", "3e38", "1e308", "-1e308", "9" * 30),
    *("62,5", "16 kHz", "1/0", "1/3", "1/16", "true", "é", "1 2"),
)
NAMES = ("asp", "mfcc", "nmfcc", "nmf-patches")
TIMES = ("PT0S", "-PT1S", "PT1N1000000000F", "PT3N1000F", "PT1S", "PT20S", "P999999999D")


def _word(random, old):
    if old.startswith(("PT", "P0")) and random.random() < 0.8:
        return random.choice(TIMES)
    if old in NAMES and random.random() < 0.8:
        return random.choice(NAMES)
    return random.choice(WORDS)


def _changed(random, text):
    words = text.split() or [""]
    place, how = random.randrange(len(words)), random.random()
    if how < 0.7:
        words[place] = _word(random, words[place])
    elif how < 0.85:
        words = [_word(random, words[0])] * len(words)
    else:
        del words[place]
    return " ".join(words)


class Mutator:
    """Each kind of place is as likely as another, so a setting is not lost among the states."""

    def __init__(self, path):
        self.tree = etree.parse(path)
        self.places = {}
        for number, element in enumerate(self.tree.iter(etree.Element)):
            kind = (etree.QName(element).localname, element.get("name", ""))
            parts = [*element.attrib, *(["text"] if (element.text or "").strip() else [])]
            for part in [*parts, "element"] if number else []:
                self.places.setdefault((*kind, part), []).append(number)

    def write(self, random, path):
        """Write the next mutant, and say what was changed."""
        tree = copy.deepcopy(self.tree)
        elements = list(tree.iter(etree.Element))
        place = random.choice(list(self.places))
        chosen, part = [elements[number] for number in self.places[place]], place[-1]
        # Changing every element of a kind keeps the classes of a model in agreement.
        if random.random() < 0.5:
            chosen = [random.choice(chosen)]
        removing, seed = random.random() < 0.2, random.random()
        for element in chosen:
            new = _change(element, part, type(random)(seed), removing)
        tree.write(path)
        return f"{place} of {len(chosen)}: {new:.60}"


def _change(element, part, random, removing):
    if part == "element" and random.random() < 0.7:
        element.getparent().remove(element)
        return "removed"
    if part == "element":
        element.addnext(copy.deepcopy(element))
        return "repeated"
    if part == "text":
        element.text = _changed(random, element.text)
        return element.text
    if removing:
        del element.attrib[part]
        return "removed"
    element.set(part, _changed(random, element.get(part)))
    return element.get(part)
