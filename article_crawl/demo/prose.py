"""Invents local news from stock phrases. Every person and place is made up."""

from random import Random


def _choices(text: str) -> list[str]:
    return [choice.strip() for choice in text.split("|")]


SUBJECTS = {
    "community": _choices("""library | youth club | community kitchen | repair café | village hall | playground
        | tool library | reading room | swimming pool | lunch club"""),
    "environment": _choices("""orchard | wildflower meadow | nature reserve | river path | tree nursery | duck pond
        | herb garden | bird hide | solar farm | reed bed"""),
    "transport": _choices("""footbridge | ferry landing | cycle lane | railway station | bus depot | canal lock
        | tram stop | harbour wall | towpath | signal box"""),
    "culture": _choices("""theatre | cinema | bandstand | museum | pottery studio | concert hall | sculpture trail
        | print workshop | observatory | dance school"""),
    "business": _choices("""bakery | covered market | bookshop | boatyard | cheese dairy | flour mill | post office
        | cider press | weaving shed | farm shop"""),
}

_TOWN_STARTS = _choices("""Alder | Bramble | Cinder | Dapple | Ember | Fallow | Gorse | Heron | Juniper | Kestrel
    | Linnet | Mallow | Nettle | Osier | Plover | Quill | Rowan | Sorrel | Teasel | Willow""")
_TOWN_ENDS = _choices("ford | wick | mere | bridge | haven | combe | stead | holme | gate | thorpe")
_FIRST_NAMES = _choices("""Amara | Bruno | Chloé | Dev | Elin | Farid | Greta | Hugo | Imani | Jonas | Keiko | Luis
    | Maren | Nikhil | Orla | Pavel | Rosa | Samir | Tove | Wen""")
_LAST_NAMES = _choices("""Ashgrove | Bellweather | Castellan | Dunmore | Eastlake | Fairbrook | Greenhalgh | Holloway
    | Ibarra | Jessop | Kowal | Lindqvist | Marlowe | Núñez | Okafor | Penrose | Quarrie | Rahimi | Stroud | Tanaka""")

_PHRASES = {
    "group": _choices("""volunteers | pupils | neighbours | apprentices | shopkeepers | retired engineers | students
        | gardeners | rowers | choir members | scouts | nurses"""),
    "role": _choices("""chairs the trust | leads the project | keeps the accounts | lives next door | drew the plans
        | teaches nearby | runs the rota | started the appeal | sits on the council | wrote its history"""),
    "work": _choices("""repainting the railings | laying new paths | mending the gates | replacing the lights
        | clearing the drains | building a ramp | restoring the old sign | planting a hedge | fitting benches
        | repointing the brickwork"""),
    "event": _choices("""quiz night | sponsored swim | plant sale | barn dance | lantern parade | cake auction
        | fun run | book fair | raft race | winter concert"""),
    "find": _choices("""a tin of marbles | a brass key | a bundle of postcards | a ship's bell | a painted clock face
        | a ledger | a wedding photograph | a carved owl | a box of glass slides | a hand-drawn map"""),
    "snag": _choices("""heavy rain | a shortage of timber | nesting swallows | a burst pipe | an early frost
        | a missing deed | rising prices | a late survey | high winds | a family of otters"""),
    "mood": _choices("delighted | relieved | proud | astonished | hopeful | grateful | cheerful | encouraged"),
    "day": _choices("Monday | Tuesday | Wednesday | Thursday | Friday | Saturday | Sunday"),
    "season": _choices("spring | summer | autumn | winter"),
}

_HEADLINES = _choices("""{town} {subject} reopens after {few} months of work
    | {group} raise £{money} for {town} {subject}
    | {town} backs plan to restore its {subject}
    | {event} draws {many} people to {town} {subject}
    | {town} {subject} wins regional award
    | {group} find {find} at {town} {subject}
    | {town} {subject} marks {some} years with {event}
    | new start for {town} {subject} despite {snag}""")

_OPENINGS = _choices("""The {subject} in {town} is set for its busiest {season} in {some} years, {group} said on {day}.
    | About {many} people gathered at the {subject} in {town} on {day} to see what {group} had achieved.
    | {town} has good news about its {subject}, thanks to {few} months of effort by local {group}.
    | A campaign by {group} has given the {subject} in {town} a future, a meeting heard on {day}.""")

_SENTENCES = _choices("""“We are {mood}, and so is most of {town},” said {person}, who {role}.
    | The {group} spent {few} weekends {work} before the {season} set in.
    | A {event} in {other_town} brought in £{money}, which went towards {work}.
    | Progress stopped for {some} days last {season} because of {snag}.
    | While {work}, {person} came across {find} that may date from {year}.
    | The {subject} first opened in {year}, when {town} had only {many} households.
    | According to {person}, who {role}, the next job is {work}.
    | Some {group} from {other_town} have asked for advice on a {subject} of their own.
    | “Nobody had planned for {snag}, but the {group} kept turning up,” {person} recalled.
    | Of {many} residents who answered a survey, {some} offered to help with {work}.
    | The council has promised £{money} over {few} years, provided that the {group} stay involved.
    | {person} remembers visiting as a child and once trading {find} for a ticket to the {event}.
    | Not everyone agrees, and {person} would rather see £{money} spent in {other_town}.
    | Organisers hope to hold a {event} on the first {day} of {season}.
    | Visitor numbers rose by {some} per cent after the {group} finished {work}.
    | A display about {find} will travel to {other_town} for {few} weeks.
    | “I came for one {day} morning and stayed {few} years,” said {person}, sounding {mood}.
    | Records from {year} show that {snag} once closed the {subject} for a whole {season}.
    | Running costs come to £{money} a year, and the annual {event} covers {some} per cent of them.
    | Anyone who can spare {few} hours on a {day} is asked to speak to {person}.
    | An inspector from {other_town} was {mood} to find the {group} already {work}.
    | Last year's {event} sold {many} tickets in spite of {snag}.
    | {person} has lent {find} to be shown at the entrance until the {season}.
    | A further {some} {group} have joined since the {event}, some from as far away as {other_town}.""")


def invent_person(random: Random) -> str:
    return f"{random.choice(_FIRST_NAMES)} {random.choice(_LAST_NAMES)}"


def invent_report(random: Random, section: str) -> tuple[str, str]:
    """A headline, and paragraphs with a blank line between them."""
    facts = _details(random) | {"town": _town(random), "subject": random.choice(SUBJECTS[section])}
    title = random.choice(_HEADLINES).format_map(facts)
    paragraphs = [random.choice(_OPENINGS).format_map(facts)]
    sentences = [
        template.format_map(facts | _details(random)) for template in random.sample(_SENTENCES, random.randint(12, 18))
    ]
    paragraphs += [" ".join(sentences[start : start + 3]) for start in range(0, len(sentences), 3)]
    return title[0].upper() + title[1:], "\n\n".join(paragraphs)


def _town(random: Random) -> str:
    return random.choice(_TOWN_STARTS) + random.choice(_TOWN_ENDS)


def _details(random: Random) -> dict[str, str]:
    return {slot: random.choice(phrases) for slot, phrases in _PHRASES.items()} | {
        "person": invent_person(random),
        "other_town": _town(random),
        "few": random.choice(("three", "four", "five", "six", "seven", "eight", "nine")),
        "some": str(random.randint(12, 90)),
        "many": str(random.randint(120, 900)),
        "money": f"{random.randint(11, 480) * 100:,}",
        "year": str(random.randint(1870, 1975)),
    }
