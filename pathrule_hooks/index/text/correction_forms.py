"""The set phrases of a correction, which settle what the weights of its words leave in doubt.

Each phrase is looked for in `Sentence.text`. In the tables, `|` ends a phrase and `,` stands at the
edge of a clause.
"""

import re

from pathrule_hooks.index.text.sentences import Sentence

# In characters: how much of a prompt counts as its opening.
_OPENING = 60

# These make a correction wherever they stand.
_PLAIN = (
    "from now on|from here on|going forward ,|, going forward|future reference|as a rule|"
    ", in future|, in the future ,|in the future please|in the future dont|in the future use|"
    "told you|i already said|as i said|like i said|, i said to|, i said no|, i said not|"
    "i said dont|i asked you|times do i|times have i|, you keep|do you keep|, you always|"
    ", you never|you should never|you should always|you must never|you must always|"
    "sure you always|sure to always|you shouldnt have|you should not have|you should have used|"
    "you were supposed|youre supposed|youre not supposed|, you forgot|, you ignored|"
    "you accidentally|like to avoid using|we dont want to|"
    "doing it again|did it again|, again with|, why did you|i didnt ask|i did not ask|"
    "i never asked|not what i asked|not what i meant|not what i said|not what i want|"
    "not how we|, not like that|, dont do that|dont ever|do not ever|, never ever|"
    ", thats wrong|, that is wrong|, thats incorrect|, thats not right|, youre wrong|"
    "our convention|our policy is|our standard is|, remember that|, remember ,|, remember we|"
    ", remember to|, keep in mind|, bear in mind|, whenever you|, every time you|, each time you|"
    ", any time you|, anytime you|, id rather|, i would rather|, i dont want you|, i hate|"
    ", i prefer|, id prefer|, i always want|, i never want|, we prefer|you to always|you to never|"
    "remember to always|for next time|for the last time|telling you|, i asked for|mind not|"
    "can you stop|could you stop|you please stop|you please avoid|, i dont like|"
    "a partir de ahora|de ahora en adelante|de ahora en mas|de aqui en adelante|en adelante ,|"
    "te dije|te lo dije|te he dicho|te lo he dicho|como ya dije|no te pedi|no te he pedido|"
    "veces tengo que|veces te|, no vuelvas a|, asi no ,|, eso esta mal|, eso no es asi|"
    "no es lo que te|no es lo que pedi|te equivocas|te equivocaste|, prefiero|, preferimos|"
    ", recuerda que|, recorda que|, ten en cuenta|, otra vez has|has vuelto a|"
    "volviste a|no deberias haber|, olvidaste|te olvidaste|, por que has|, no quiero que|"
    "nuestra convencion|, por norma|, como regla|, para la proxima|, acordate|, acuerdate|"
    ", te repito|te he pedido|, no es asi|, otra vez lo mismo|, me gusta mas que|no me gusta que|"
    "quiero que siempre|, por que usaste|, la proxima vez|, para de|te has olvidado|, en adelante|"
    "no se hace asi|, cuando hagas|, cuando escribas|, cuando crees|, otra vez te|, desde ahora|"
    "rule of thumb|house rule|team rule|, rule ,|, convention ,|stop with the|enough with the|"
    "youre not following|you didnt follow|, thats not where|, thats not the|other way round|"
    "other way around|, why are you|to always use|to never use|, no more|now or later"
)
# How the team works. As a question, it is only a question.
_CUSTOMS = (
    ", we use|, we only use|we dont use|we do not use|we no longer use|repo we|project we|"
    "codebase we|team we|, here we use|, usamos|no usamos|proyecto usamos|"
    ", utilizamos|no utilizamos|siempre usamos|nunca usamos|, our team uses|"
    ", se usa|repo se usa|proyecto se usa|, we avoid|, we write|, we keep|, we name|, we follow|"
    ", we put|, escribimos|, seguimos la"
)
# What the agent did. It is a correction when something better is named too.
_DEEDS = (
    ", you used|, you added|, you imported|, you put|, you changed|, you removed|, you wrote|"
    ", you broke|, you edited|, you deleted"
)
_BETTER = "instead|again|should|shouldnt|rather|dont|convention"
# An order must follow, and not a report of what the software does.
_BEFORE_ORDER = re.compile(r"(?:never|always|we never|we always|we dont|next time|siempre) (\S*)")
_NOT_ORDERS = """
, i it its the a an this that they we there mind seen been get got see saw had have on in
at true false null none empty zero end up before again same se me nos que el la lo los las un
una es esta hay da sale falla devuelve aparece muestra tengo veo ha he queda tarda pasa
know think understand need want seem really
""".split()
# Spanish forbids with the subjunctive, which ends in -as or -es.
_BEFORE_SUBJUNCTIVE = re.compile(r"(?:nunca|jamas|cada vez que|siempre que) (\S*)")
_NOT_SUBJUNCTIVES = "es las les mas tienes puedes sabes crees ves has estas quieres todas".split()
# After a bare "no", an English plural looks the same, so these are listed.
_FORBIDDING_VERBS = """
uses utilices pongas hagas toques agregues anadas cambies borres elimines modifiques edites
crees escribas metas subas instales dejes olvides inventes
""".split()
# After "don't", these forbid nothing.
_HARMLESS_VERBS = ", worry bother know think see understand care have mind need get disturb".split()
_FOR_NOW = "yet|for now|write code|write any code|todavia|aun"
_BEFORE_HABITS = ("when you ", "before you ")
_HABITS = ("write", "commit", "push", "add", "create", "change", "edit")
_CONTRASTS = ", no|instead of|rather than|en vez de|en lugar de"
_ADVICE = ("avoid", "prefer", "evita", "refrain")
_REFUSALS = (" , no , ", " , nope , ", " , nah ", " , que no , ")
_VERDICTS = (" , wrong , ", " , incorrect , ", " , mal , ", " , esta mal , ")
# After a refusal, these say what is right. Without one it answers a question or reports a fault.
_DIRECTIONS = (
    "we|use|not|dont|never|always|only|must|should|instead|go|goes|belong|belongs|lives|meant|"
    "keep|put|leave|owns|deja|pon|"
    "usa|usamos|siempre|nunca|solo|debe|deben|va|van|en vez|en lugar"
)
_REPORTS = "still|same|thanks|thank|fine|sure|know|work|working|sigue|igual|gracias"


def has_correction_form(sentences: list[Sentence]) -> bool:
    """Return whether the sentences have one of the set forms in which people correct an agent."""
    said = "".join(sentence.text for sentence in sentences)
    stated = "".join(sentence.text for sentence in sentences if not sentence.is_question)
    return (
        _has(said, _PLAIN)
        or _has(stated, _CUSTOMS)
        or (_has(said, _DEEDS) and _has(said, _BETTER))
        or _opens_with_correction(said)
        or _forbids(stated)
        or any(map(_is_standing_order, stated.split(" , ")))
    )


def _has(text: str, phrases: str) -> bool:
    return any(f" {phrase} " in text for phrase in phrases.split("|"))


def _opens_with_correction(said: str) -> bool:
    """Return whether the first thing said is `no, we…`, `wrong, …` or `use this, not that`."""
    if said.startswith(_REFUSALS):
        return _has(said, _DIRECTIONS) and not _has(said, _REPORTS)
    if said.startswith(_VERDICTS):
        return not _has(said, _REPORTS)
    if said.startswith((" , use ", " , usa ", " , its ", " , we ", " , se ", " , it should be ")):
        return " , not " in said or _has(said[:_OPENING], _CONTRASTS)
    return False


def _forbids(stated: str) -> bool:
    """Return whether a prompt opens with a lasting `don't`.

    Far into a prompt, or with `yet`, a `don't` only limits the task in hand.
    """
    if _has(stated, _FOR_NOW):
        return False
    for negation in ("dont", "do not", "no"):
        before, found, after = stated.partition(f" , {negation} ")
        verb = after.partition(" ")[0]
        forbids = verb in _FORBIDDING_VERBS if negation == "no" else verb not in _HARMLESS_VERBS
        if found and len(before) < _OPENING and forbids:
            return True
    return False


def _is_standing_order(clause: str) -> bool:
    """Return whether a clause is an order such as `never push` or `stop adding comments`."""
    words = clause.split(" ")
    if len(words) < 2 or not words[1]:
        return False
    if words[0] in ("stop", "quit"):
        return words[1].endswith("ing") and words[1] not in ("everything", "anything")
    if words[0] in _ADVICE:
        return True
    if clause.startswith("deja de "):
        return not clause.startswith(("deja de funcionar", "deja de responder"))
    if clause.startswith(_BEFORE_HABITS):
        return words[2] in _HABITS
    if (order := _BEFORE_ORDER.match(clause)) and _is_imperative(order[1]):
        return True
    if order := _BEFORE_SUBJUNCTIVE.match(clause):
        return order[1].endswith(("as", "es", "mos")) and order[1] not in _NOT_SUBJUNCTIVES
    return False


def _is_imperative(verb: str) -> bool:
    is_inflected = verb.endswith(("s", "ed", "ing")) and not verb.endswith(("ss", "ring", "mos"))
    return not is_inflected and verb not in _NOT_ORDERS
