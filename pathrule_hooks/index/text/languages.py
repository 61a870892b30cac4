"""Stopwords, in lower case and without accents. They also tell languages apart."""

ENGLISH = "english"
RUSSIAN = "russian"

# Assent and courtesy in any language: a prompt made of these draws no memories.
_CHATTER = """
yes yeah yep yup ok okay sure thanks thank thx ty please pls hi hello hey great perfect nice cool
good fine awesome lgtm sounds looks ahead continue proceed nope done alright cheers carry sorry
gracias vale perfecto adelante continua sigue hola danke bitte weiter ja nein perfekt hallo si
да нет спасибо пожалуйста хорошо ок продолжай давай привет отлично
好的 谢谢 继续 可以 是的 好 对 はい
"""

_ENGLISH = """
a about above after again against all also am an and any anything are aren as at be because been
before being below between both but by can cannot could couldn d did didn do does doesn doing don
down during each else even ever every few for from further get gets getting got had hadn has hasn
have haven having he her here hers him his how i if in into is isn it its itself just keep keeps
kept let lets like ll m make makes may me might more most much must my myself need needs no nor
not now of off on once one only or other our ours out over own re really s same she should shouldn
so some something still such t than that the their theirs them then there these they thing things
this those through to too under until up us ve very want wants was wasn way we were weren what
when where which while who whom why will with won would wouldn you your yours
"""

_SPANISH = """
a al algo antes aqui asi cada como con cual cuando de debe deben del desde despues donde el ella
ellos en entre es esa ese eso esta estan estas este esto estos fue ha hace hacer han hasta hay haz
la las le les lo los mas me mi mis muy nada ni no nos nuestra nuestro nunca o otra otro para pero
por porque puede puedes que quiero se ser siempre sin sobre solo son su sus tambien te tengo tiene
toda todas todo todos tu un una unas uno unos y ya yo
"""

_GERMAN = """
aber alle allen alles als am an auch auf aus bei beim bin bis da damit dann darf das dass dem den
der des die diese diesem diesen dieser dieses doch du durch durfen ein eine einem einen einer
eines er es fur gibt hat habe haben hier ich ihr im immer in ist jede jeden jeder jedes kann
kannst kein keine konnen mal man mein meine mich mir mit muss mussen nach nicht nie noch nur oder
ohne schon sein sich sie sind so soll sollen uber um und uns unser unsere vom von vor war warum
was wenn wer werden wie wir wird wo wurde zu zum zur
"""

_RUSSIAN = """
а без бы был была были было быть в вам вас во вот все всегда всех вы где для до его ее если есть
еще же за и из или их к как какой когда ли мне может можно мы на надо нам нас наш не никогда но
нужно о об он она они от по под после почему при с со так там то только тут ты у уже чем через что
чтобы это этот я
"""

COMMON = frozenset((_CHATTER + _ENGLISH + _RUSSIAN).split())
# These can mean something in a task ("the Go service"), but not in a prompt that has nothing else.
ASSENT = frozenset("go try works worked right correct exactly agreed next job".split())
# English words that say nothing of a topic. Unlike stopwords, they are no part of a phrase's sense.
FILLER = frozenset(
    f"""{_CHATTER}
    a also am an and are be been can could d did do does had has have here i is it its just let
    lets like ll m me my need needs now our re really s should so that the then there these this
    those us ve very want wants was we were will would you your
    """.split()
)
# Languages in the Latin script. A word such as "die" or "sin" is a stopword only in its own.
STOPWORDS = {
    ENGLISH: frozenset(_ENGLISH.split()),
    "spanish": frozenset(_SPANISH.split()),
    "german": frozenset(_GERMAN.split()),
}

# Chinese and Korean, where they have to be cut out of longer runs.
UNSPACED_STOPWORDS = """
我们 你们 可以 一个 一下 这个 那个 这些 为什么 什么 怎么 如何 使用 需要 应该 没有 帮我
请 的 了 吗 呢 吧
해주세요 주세요 하세요 합니다 습니다 입니다 해야 해서 에서 으로 하는 있는 을 를 은 는 해
""".split()

# A prompt with one of these leans on the prompt before it.
FOLLOW_UP = frozenset(
    """
    it its that this those these them they there same also too instead again another
    eso esto ese esa mismo tambien ahi das dies dafur dazu auch dort это этого там тоже также
    """.split()
)
FOLLOW_UP_OPENERS = frozenset("and but now then so ok okay y pero und aber а и но".split())


def language_of(words: list[str]) -> str:
    """Return the Latin-script language that these folded words are in. English wins a tie."""
    distinct = set(words)
    best = max(STOPWORDS, key=lambda language: len(distinct & STOPWORDS[language]))
    # One `ls -la` does not make a page Spanish.
    return best if len(distinct & STOPWORDS[best]) >= min(len(distinct) / 20, 8) else ENGLISH
